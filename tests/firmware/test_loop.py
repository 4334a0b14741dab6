import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from edge import budget
from edge.channel import Channel
from edge.identity import FIRMWARE_VERSION, next_boot_id
from edge.pipeline import RoiError
from edge.settings import Roi
from hw.camera import EndOfFrames
from hw.clock import VirtualClock
from hw.errors import CameraError
from pupilwire import Decoder, Event, Fault, LedState, Method, Sample, State, Status, encode
from pupilwire import messages as m
from tests.firmware.rig import SPOT, Rig, Uart, only


def latencies_us(rig):
    return [at - each.capture_time_us for at, each in rig.arrivals if isinstance(each, Sample)]


def test_every_frame_gives_a_sample_at_the_default_rates():
    rig = Rig()
    samples = rig.samples(3)
    assert [sample.sequence for sample in samples] == list(range(601))
    assert [sample.capture_time_us for sample in samples] == list(range(0, 3_000_001, 5000))
    assert samples[-1] == Sample(
        600, 3_000_000, State.TRACKING, 0, 0, Method.FCM, 0.8, *SPOT, 10, 12.5, 8, 45,
        openness=samples[-1].openness, events=samples[-1].events, boot_epoch=rig.loop.boot_id % 16,
    )  # fmt: skip


def test_an_old_position_is_never_sent_again():
    rig = Rig()
    rig.run(0.1)
    rig.camera.image[:] = 9
    assert {(sample.state, sample.x_px) for sample in rig.samples(0.1)} == {(State.LOST, None)}


def test_status_comes_each_second():
    rig = Rig(loop={"boot_id": 77})
    statuses = only(Status, rig.run(3.1))
    assert [status.uptime_s for status in statuses] == [1, 2, 3]
    assert statuses[-1] == Status(77, 3, 160, 120, 200, 200, 0, 0, 0, 0, True, 1, 0.1, 0, None)


def test_sensor_drops_are_counted_apart_from_link_drops():
    rig = Rig()
    rig.run(0.1)
    rig.clock.sleep_us(20_000)
    status = rig.status()
    assert (status.camera_drops, status.link_drops) == (3, 0)


def test_an_roi_does_not_shift_coordinates():
    (sample,) = Rig(roi=Roi(80, 50, 40, 40)).samples(0.001)[:1]
    assert (sample.x_px, sample.y_px) == SPOT
    assert not Rig(roi=Roi(0, 0, 40, 40)).samples(0.001)[0].found


def test_an_roi_outside_the_frame_is_refused_at_the_start():
    with pytest.raises(RoiError, match="outside the 160x120 frame"):
        Rig(roi=Roi(130, 0, 40, 40))


def test_observers_come_after_the_write():
    seen = []
    rig = Rig(loop={"observers": [lambda frame, sample: seen.append(rig.link.sent[-1][1])]})
    sample = rig.loop.step()
    assert seen == [encode(sample)]


@pytest.mark.parametrize("fault", [Fault.CAMERA_STALLED, Fault.CAMERA_FAILED])
def test_a_silent_camera_darkens_the_led_and_commands_are_still_answered(fault):
    rig = Rig()
    rig.run(0.1)
    assert rig.led.level == 0.1
    rig.camera.silent = True
    rig.camera.error = CameraError("unplugged") if fault is Fault.CAMERA_FAILED else None
    assert {(each.state, each.found) for each in rig.samples(0.24)} == {(State.FAULT, False)}
    assert rig.ask(m.SetLed(1, 0.2)).led_level == 0.2
    assert rig.led.level == 0
    status = rig.status()
    assert (status.faults, status.led_state) == (fault, LedState.OFF_FOR_FAULT)

    rig.camera.silent, rig.camera.error = False, None
    assert rig.samples(0.01)[-1].found
    assert (rig.led.level, rig.detector.resets, rig.status().faults) == (0.2, 1, 0)


def test_a_slow_camera_is_not_a_stalled_one():
    assert {sample.state for sample in Rig(fps=2).samples(5)} == {State.TRACKING}


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt, SystemExit])
def test_the_led_goes_off_however_the_loop_ends(error):
    rig = Rig()
    rig.camera.error = error()
    with pytest.raises(error):
        rig.loop.run()
    assert (rig.led.highest, rig.led.level) == (0.1, 0)


def test_the_last_sample_of_a_file_is_sent():
    rig = Rig(baud=9600)
    while (last := rig.loop.step()) is None or last.sequence < 3:
        pass
    rig.camera.error = EndOfFrames()
    rig.loop.run()
    assert rig.samples(0)[-1].sequence == 3
    assert rig.led.level == 0


@pytest.mark.parametrize(("baud", "fps"), [(9600, 200), (57600, 200), (115200, 500)])
def test_on_a_slow_link_age_stays_bounded_and_replies_arrive(baud, fps, caplog):
    rig = Rig(fps=fps, baud=baud)
    assert f"{baud} baud carries" in caplog.text
    status = rig.status()
    assert status.sample_rate_hz > 0.9 * budget.max_rate_hz(baud, text=False)
    assert status.link_drops > 0
    assert status.faults == Fault.LINK_TOO_SLOW
    assert rig.ask(m.GetInfo(5), seconds=0.2).id == 5
    sample_us = 40 * 1e7 / baud
    assert max(latencies_us(rig)) <= sample_us + 1e6 / fps + 1e7 / baud + 2


def test_the_budget_says_what_would_do():
    assert budget.shortfall(115200, 200, text=False) is None
    assert budget.shortfall(115200, 200, text=True) is None
    advice = budget.shortfall(115200, 310, text=False)
    assert "link.baud = 230400 or link.rate_hz = 286" in advice
    assert Rig(fps=310, rate_hz=286).status().faults == 0


def test_short_writes_never_tear_or_repeat_a_message():
    rig = Rig()
    for index, limit in enumerate([1, 7, 0, 39, 3, 0, 41] * 20):
        rig.link.write_limit = limit
        if index % 10 == 0:
            rig.link.incoming += encode(m.GetInfo(index))
        rig.run(0.02)
    rig.link.write_limit = None
    rig.run(0.2)
    messages = [message for _, message in rig.arrivals]
    assert rig.decoder.rejected == 0
    assert [info.id for info in only(m.Info, messages)] == list(range(0, 140, 10))
    assert all(a.sequence < b.sequence for a, b in pairwise(only(Sample, messages)))


def test_an_unread_link_does_not_hold_up_tracking():
    rig = Rig()
    rig.link.write_limit = 0
    steps = 0
    while rig.clock.now_us() < 2_000_000:
        rig.loop.step()
        steps += 1
    assert steps == rig.loop.health.frames == 401
    rig.link.write_limit = None
    assert rig.samples(0.001)[0].sequence == 401
    assert rig.status().link_drops == 401


def test_eyes_take_turns_and_events_wait_to_be_sent():
    clock = VirtualClock()
    link = Uart(clock, 9600)
    channel = Channel(link, clock, [200, 200])
    for index in range(200):
        for eye in (0, 1):
            events = Event.BLINK if (index, eye) == (50, 1) else Event(0)
            channel.send(Sample(index, clock.now_us(), State.LOST, eye=eye, events=events))
        clock.sleep_us(5000)
    samples = Decoder().feed(b"".join(data for _, data in link.sent))
    assert all(a.eye != b.eye for a, b in pairwise(samples))
    assert [(each.eye, each.events) for each in samples if each.events] == [(1, Event.BLINK)]


def test_events_outlast_the_frames_that_a_lower_rate_skips():
    clock = VirtualClock()
    link = Uart(clock, 115200)
    channel = Channel(link, clock, [200, 200])
    channel.set_stream(True, 10)
    for index in range(60):
        channel.send(Sample(index, clock.now_us(), State.LOST, events=Event(index == 3)))
        clock.sleep_us(5000)
    samples = Decoder().feed(b"".join(data for _, data in link.sent))
    assert [(each.sequence, each.events) for each in samples] == [(0, 0), (20, 1), (40, 0)]


def test_text_mode_sends_lines_and_still_takes_commands():
    rig = Rig(format="text")
    rig.run(1.01)
    lines = rig.raw.decode("ascii").split("\r\n")
    assert lines[0].startswith("$PEYE,0,0,0,T,100.00,70.00,10.0,80,,,0*")
    assert sum(line.startswith("$PEYE") for line in lines) == 203
    assert sum(line.startswith("$PEST") for line in lines) == 1
    assert not rig.ask(m.StopStream(4)).streaming


def test_each_boot_has_another_epoch(tmp_path):
    record = tmp_path / "state/boot"
    epochs = [next_boot_id(record) % 16 for _ in range(40)]
    assert all(a != b for a, b in pairwise(epochs))
    record.write_bytes(b"\xff")
    assert next_boot_id(record) == int(record.read_text())


def test_the_firmware_reports_the_packages_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert ".".join(map(str, FIRMWARE_VERSION)) == project["version"]
