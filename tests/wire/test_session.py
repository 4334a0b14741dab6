import pytest

from pupilwire import Sample, State, encode
from pupilwire.session import Session
from pupilwire.text import sample_line
from tests.wire.synced_host import WRAP_US, worst_sync_error_us


@pytest.mark.parametrize(
    ("drift_ppm", "jitter_us", "rig"),
    [
        (100, 2000, {}),
        (-100, 1000, {"fps": 30}),
        (50, 1000, {"fps": 400}),
        (-50, 1000, {"baud": 921_600}),
    ],
)
def test_capture_times_map_to_half_a_millisecond(drift_ppm, jitter_us, rig):
    assert worst_sync_error_us(drift_ppm, jitter_us, seed=1, seconds=25, **rig) < 500


def test_the_mapping_starts_again_when_the_hosts_clock_has_slept():
    session = Session()
    for index in range(200):
        session.clock.add(index * 1000, index * 1000, index * 1000, index * 1000)
    assert session.clock.host_time_us(50_000) == pytest.approx(50_000, abs=1)
    session.clock.add(200_000, 5_000_000, 5_000_000, 200_000)
    assert session.clock.host_time_us(5_000_000) is None


def lost(time_us, **fields):
    return encode(Sample(0, time_us, State.LOST, **fields))


def test_capture_time_runs_on_across_wraps_and_hours_of_silence():
    session = Session()
    times = [WRAP_US - 5000, WRAP_US, WRAP_US + 5000, 4 * WRAP_US + 9]
    got = [session.receive(lost(time), time + 777)[0].capture_time_us for time in times]
    assert got == times


def test_the_latest_sample_goes_stale():
    session = Session()
    session.receive(lost(1000, age_us=30_000), 500_000)
    assert session.latest(570_000, max_age_us=100_000) is not None
    assert session.latest(571_000, max_age_us=100_000) is None
    assert session.latest(500_000, max_age_us=100_000, eye=1) is None


def test_a_sample_that_sat_in_a_buffer_is_stale_on_arrival():
    session = Session()
    session.receive(lost(0), 0)
    session.receive(lost(5000), 60_000_000)
    assert session.latest(60_000_000, max_age_us=100_000) is None
    session.receive(lost(60_000_000), 60_000_100)
    assert session.latest(60_000_100, max_age_us=100_000) is not None


def test_text_mode_is_noticed_a_byte_at_a_time():
    session = Session()
    for byte in sample_line(Sample(0, 0, State.LOST)) * 3:
        session.receive(bytes([byte]), 0)
    assert session.text_lines_received == 3
