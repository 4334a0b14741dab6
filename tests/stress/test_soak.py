import sys

import pytest

from tests.soak import Soak, resources


@pytest.mark.skipif(sys.platform != "linux", reason="the firmware needs Linux")
def test_dense_random_faults_leave_nothing_stale_and_nothing_open():
    before = resources()
    with Soak(seed=1, fault_interval_s=0.25, longest_fault_s=0.5) as soak:
        soak.run(15)
    after, counts = resources(), soak.counts
    assert counts["reboots"] and counts["with a pupil"] > 1000 and counts["with a gaze"]
    assert counts["stale"] == counts["of no frame"] == 0
    assert after["threads"] <= before["threads"]
    assert after["descriptors"] <= before["descriptors"]
