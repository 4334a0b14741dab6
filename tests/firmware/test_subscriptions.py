import numpy as np
import pytest

from pupilwire import Config, Decoder, Diagnostics, Reason, Sample, encode
from pupilwire.inspection import Assembler, FrameChunk, Subscribe
from tests.firmware.rig import SPOT, Rig, only


class Client:
    """The far end of the local socket, and the listener that accepts it."""

    baud = None
    connected = True

    def __init__(self, command):
        self.received = bytearray()
        self.room = 5000
        self._incoming = encode(command)
        self._accepted = False

    def accept(self):
        waiting, self._accepted = not self._accepted, True
        return self if waiting else None

    def read(self, limit):
        data, self._incoming = self._incoming, b""
        return data

    def write(self, data):
        self.received += data[: self.room]
        return min(len(data), self.room)


def inspections(messages):
    assembler = Assembler()
    return [
        whole for each in only(Diagnostics | FrameChunk, messages) if (whole := assembler.add(each))
    ]


def subscribed(command, seconds, room=5000):
    client = Client(command)
    client.room = room
    rig = Rig(loop={"listener": client})
    samples = rig.samples(seconds)
    return rig, samples, Decoder().feed(bytes(client.received))


@pytest.mark.parametrize(("max_side", "step"), [(2048, 1), (80, 2)])
def test_a_subscriber_gets_whole_frames_with_their_samples(max_side, step):
    rig, _, messages = subscribed(Subscribe(1, 0, 20, max_side), 1.04)
    seen = inspections(messages)
    assert len(seen) == 20
    for sample, about, pixels in seen:
        picture = np.frombuffer(pixels, np.uint8).reshape(about.height, about.width)
        assert np.array_equal(picture, rig.camera.image[::step, ::step])
        assert (sample.x_px, sample.y_px, about.step) == (*SPOT, step)
        assert (about.dark_centre, about.threshold, about.middle_centre) == (5, 27.5, 50)
        assert list(about.histogram) == [255, 127, *[0] * 13, 63]
    assert len(only(Sample, messages)) >= 207


@pytest.mark.parametrize("room", [0, 30, 5000])
def test_a_subscriber_that_stalls_leaves_the_ports_cadence_alone(room):
    _, samples, _ = subscribed(Subscribe(1, 0, 60, 2048), 2, room)
    alone = Rig().samples(2)
    assert [(each.sequence, each.age_us) for each in samples] == [
        (each.sequence, each.age_us) for each in alone
    ]


def test_a_frame_with_a_piece_missing_is_dropped():
    _, _, messages = subscribed(Subscribe(1, 0, 10, 2048), 0.35)
    assert len(inspections(messages)) == 3
    messages.remove(only(FrameChunk, messages)[5])
    assert len(inspections(messages)) == 2


def test_a_serial_port_carries_diagnostics_at_no_cost_in_samples_until_the_lease_ends():
    rig = Rig()
    assert isinstance(rig.ask(Subscribe(1, 0, 10, 0)), Config)
    assert len(inspections(rig.run(6))) == pytest.approx(50, abs=1)
    assert rig.loop.health.link_drops == 0
    assert not inspections(rig.run(1))


@pytest.mark.parametrize(
    ("command", "baud", "reason"),
    [
        (Subscribe(1, 0, 5, 80), 115_200, Reason.UNSUPPORTED),
        (Subscribe(1, 0, 11, 0), 115_200, Reason.NO_BANDWIDTH),
        (Subscribe(1, 0, 5, 0), 57_600, Reason.NO_BANDWIDTH),
        (Subscribe(1, 0, 61, 0), 115_200, Reason.OUT_OF_RANGE),
        (Subscribe(1, 0, 5, 3), 115_200, Reason.OUT_OF_RANGE),
        (Subscribe(1, 1, 5, 0), 115_200, Reason.NO_SUCH_EYE),
    ],
)
def test_what_a_link_cannot_give_is_refused(command, baud, reason):
    assert Rig(baud=baud).ask(command).reason == reason
