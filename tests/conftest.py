import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch, tmp_path_factory):
    """No test reads or changes the user's own settings and state."""
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("xdg")))


@pytest.fixture
def short_path():
    """A folder in which a socket's path is within the system's limit."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
