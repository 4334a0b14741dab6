import random
import threading
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.schema import SettingsError
from edge.settings import Roi
from pupilwire import Reason, Sample, Status, encode
from pupilwire import messages as m
from pupilwire.framing import frame
from tests.firmware.rig import LED_CAP, Rig, only
from tests.fuzz import targets


@pytest.fixture
def rig():
    return Rig()


def test_info(rig):
    info = rig.ask(m.GetInfo(513))
    assert (info.id, info.protocol_version, info.boot_id) == (513, 1, rig.loop.boot_id)
    assert (info.eyes, info.width, info.height, info.frame_rate_hz) == (1, 160, 120, 200)


def test_config_reports_what_was_set(rig):
    assert rig.ask(m.GetConfig(1)) == m.Config(
        1, True, 0, 0, 0, 160, 120, 2000, 1, 0.1, LED_CAP, False
    )
    for command in (m.SetRate(2, 50), m.SetRoi(3, 8, 9, 40, 50), m.SetExposure(4, 900, 2.5)):
        rig.ask(command)
    assert rig.ask(m.SetLed(5, 0.2)) == m.Config(
        5, True, 50, 8, 9, 40, 50, 900, 2.5, 0.2, LED_CAP, False
    )
    assert (rig.camera.exposure, rig.led.level) == ((900, 2.5), 0.2)
    assert not rig.samples(0.1)[0].found
    assert rig.ask(m.ClearRoi(6)).roi_width == 160
    assert rig.samples(0.1)[0].found


def test_stopping_the_stream_leaves_the_status(rig):
    rig.ask(m.StopStream(1))
    assert [type(message) for message in rig.run(1)] == [Status]
    rig.ask(m.StartStream(2))
    assert len(rig.samples(1)) == 200


@pytest.mark.parametrize("rate_hz", [1, 30, 60, 150, 199, 200, 1000])
def test_rate(rig, rate_hz):
    rig.ask(m.SetRate(1, rate_hz))
    assert len(rig.samples(3)) == pytest.approx(3 * min(rate_hz, 200), abs=1)
    assert rig.status().link_drops == 0


def test_repeating_a_command_changes_nothing(rig):
    replies = [rig.ask(m.SetRoi(7, 80, 50, 40, 40)) for _ in range(3)]
    assert replies == replies[:1] * 3
    assert rig.detector.resets == 1


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (m.SetRoi(9, 0, 0, 0, 0), Reason.ROI_TOO_SMALL),
        (m.SetRoi(9, 0, 0, 31, 100), Reason.ROI_TOO_SMALL),
        (m.SetRoi(9, 129, 0, 32, 32), Reason.ROI_OUTSIDE_FRAME),
        (m.SetRoi(9, 0, 65535, 32, 32), Reason.ROI_OUTSIDE_FRAME),
        (m.SetRate(9, 1001), Reason.OUT_OF_RANGE),
        (m.SetExposure(9, 9, 1), Reason.OUT_OF_RANGE),
        (m.SetExposure(9, 5001, 1), Reason.OUT_OF_RANGE),
        (m.SetExposure(9, 1000, 0.5), Reason.OUT_OF_RANGE),
        (m.SetLed(9, LED_CAP + 0.0001), Reason.OVER_LED_CAP),
        (m.SetLed(9, 6.5), Reason.OVER_LED_CAP),
        (m.SaveSettings(9), Reason.UNSUPPORTED),
        (m.GetPreview(9, 1, 0, 0, 64), Reason.OUT_OF_RANGE),
        (m.GetPreview(9, 1, 80, 64, 64), Reason.NO_IMAGE),
        (frame(b"\xf0\x09\x00"), Reason.UNKNOWN_COMMAND),
        (frame(b"\x85\x09\x00\x01"), Reason.MALFORMED),
    ],
)
def test_a_refusal_is_named_and_changes_nothing(rig, command, reason):
    refusal = rig.ask(command)
    assert (refusal.id, refusal.reason) == (9, reason)
    assert rig.loop.settings == rig.settings


def test_a_camera_without_exposure_control_says_so(rig):
    rig.camera.set_exposure = lambda *_: False
    assert rig.ask(m.SetExposure(1, 1000, 1)).reason == Reason.UNSUPPORTED


def test_the_device_ignores_its_own_echo(rig):
    rig.ask(m.GetInfo(1), seconds=1.1)
    rig.link.incoming += rig.raw
    assert only(m.Reply, rig.run(1)) == []


def test_a_flood_of_commands_starves_neither_samples_nor_replies(rig):
    rig.link.incoming += b"".join(encode(m.GetConfig(index)) for index in range(1000))
    messages = rig.run(7)
    assert [reply.id for reply in only(m.Reply, messages)] == list(range(1000))
    assert len(only(Sample, messages)) > 0.75 * 7 * 200
    assert rig.loop.health.frames == 1401


@pytest.mark.parametrize(
    "junk",
    [b"\x01" * 1000, random.Random(1).randbytes(1000), encode(m.GetInfo(1)) * 125],
    ids=["unterminated", "noise", "unread flood"],
)
def test_junk_does_not_grow_memory(rig, junk):
    rig.link.write_limit = 0
    rig.link.read = lambda limit: junk
    tracemalloc.start()
    rig.run(5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000
    assert rig.loop.health.frames == 1001


def fetch_preview(rig, max_side):
    pixels, chunk = b"", None
    while chunk is None or len(pixels) < chunk.width * chunk.height:
        rig.link.incoming += encode(m.GetPreview(len(pixels), 3, max_side, len(pixels), 224))
        while not (chunks := only(m.Reply, rig.run(0.001))):
            pass
        (chunk,) = chunks
        pixels += chunk.pixels
        rig.camera.image[0] = 1
    return chunk.step, pixels


@pytest.mark.parametrize("link", [{}, {"format": "text"}, {"baud": 19200, "rate_hz": 20}])
def test_a_preview_is_one_frame_and_costs_no_sample(link):
    rig = Rig(**link)
    expected = rig.camera.image[::4, ::4].tobytes()
    assert fetch_preview(rig, max_side=50) == (4, expected)
    assert rig.loop.health.link_drops == 0


def test_a_full_link_has_no_room_for_a_preview():
    rig = Rig(baud=57600)
    assert rig.ask(m.GetPreview(1, 1, 80, 0, 64)).reason == Reason.NO_BANDWIDTH
    rig.ask(m.StopStream(2))
    assert len(rig.ask(m.GetPreview(3, 1, 80, 0, 64)).pixels) == 64
    assert rig.ask(m.GetPreview(4, 1, 80, 4800, 64)).reason == Reason.OUT_OF_RANGE


def test_a_silent_camera_has_no_preview(rig):
    rig.run(0.01)
    rig.camera.silent = True
    assert rig.ask(m.GetPreview(1, 1, 80, 0, 64), seconds=0.3).reason == Reason.NO_IMAGE


def await_reply(rig):
    for _ in range(10_000):
        if replies := only(m.Reply, rig.run(0.01)):
            return replies[0]
        threading.Event().wait(0.001)
    pytest.fail("no reply")


def test_a_slow_save_holds_up_nothing():
    saved, disk = [], threading.Event()
    rig = Rig(loop={"save": lambda settings: (disk.wait(30), saved.append(settings))})
    rig.ask(m.SetRoi(1, 8, 9, 40, 50))
    rig.link.incoming += encode(m.SaveSettings(2)) * 2
    assert [type(message) for message in rig.run(0.5)] == [Sample] * 100
    assert rig.ask(m.SaveSettings(3)).reason == Reason.BUSY
    assert saved == []
    disk.set()
    assert await_reply(rig).id == 2
    assert [settings.tracker.roi for settings in saved] == [Roi(8, 9, 40, 50)]


@pytest.mark.parametrize("error", [OSError("disk full"), SettingsError("disk full")])
def test_a_failed_save_is_refused_and_logged(error, caplog):
    def save(settings):
        raise error

    rig = Rig(loop={"save": save})
    rig.link.incoming += encode(m.SaveSettings(2))
    assert await_reply(rig).reason == Reason.SAVE_FAILED
    assert "disk full" in caplog.text


plausible_packets = st.builds(
    lambda kind, fields: bytes([len(fields) + 1, kind]) + fields,
    st.integers(0x7F, 0x8C),
    st.binary(max_size=12),
)


@settings(max_examples=60)
@given(st.lists(plausible_packets, max_size=12).map(b"".join))
def test_any_commands_are_answered_and_keep_the_cap(data):
    targets.commands(data)
