import pytest


@pytest.fixture(scope="module", autouse=True)
def private_ros_logs(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros")))
        yield
