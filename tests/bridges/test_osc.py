"""`pupiledge bridge osc`, between a scripted device and a loopback receiver."""

import errno
import signal
import struct
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import pytest
from pythonosc.udp_client import SimpleUDPClient

from pupilwire import CalibrationState
from tests.bridges.running import osc_bridge
from tests.bridges.scripted import (
    CLOSED_EYE,
    DEAD_CAMERA,
    LOST_EYE,
    UNCALIBRATED_EYE,
    ScriptedDevice,
    late,
    looking,
)
from tests.commands.shell import failure, pupiledge
from tests.firmware.ptys import PATIENCE_S
from tools.bridges.osc import Sender
from tools.bridges.vrchat import EYELIDS, eye_messages

CENTRE, BOTH, LIDS = "CenterPitchYaw", "LeftRightPitchYaw", "EyesClosedAmount"


@pytest.fixture
def device():
    with ScriptedDevice() as device:
        yield device


@pytest.fixture
def receiver(device):
    with osc_bridge(device.port) as (bridge, receiver):
        receiver.bridge = bridge
        yield receiver


def test_up_and_right_has_the_bytes_of_vrchats_example(device, receiver):
    device.eyes = (looking(20.13, 15.25),)
    receiver.until_exactly(CENTRE, [-15.25, 20.13])
    expected = b"/tracking/eye/CenterPitchYaw\0\0\0\0,ff\0" + struct.pack(">2f", -15.25, 20.13)
    assert receiver.datagrams[-1] == expected
    receiver.until_exactly(LIDS, [0.2])
    assert receiver.datagrams[-1][:-4] == b"/tracking/eye/EyesClosedAmount\0\0,f\0\0"


def test_two_eyes_go_left_first_and_one_failing_leaves_the_other(device, receiver):
    right, left = looking(16.5, 15.56), looking(23.59, 14.9)
    survivor = looking(1, 2)
    for eyes in [(survivor, DEAD_CAMERA), (LOST_EYE, survivor), (None, survivor)]:
        device.eyes = right, left
        receiver.until_exactly(BOTH, [-14.9, 23.59, -15.56, 16.5])
        device.eyes = eyes
        receiver.until_exactly(CENTRE, [-2, 1])
        assert BOTH not in dict(receiver.take(10))


def test_before_calibration_only_the_lids_move_and_it_says_why(device, receiver):
    device.calibration, device.eyes = CalibrationState.UNCALIBRATED, (UNCALIBRATED_EYE,)
    receiver.bridge.says("not calibrated")
    device.eyes = (CLOSED_EYE,)
    assert {name for name, _ in receiver.until_exactly(LIDS, [1.0])} == {LIDS}


def test_a_late_sample_is_never_sent(device, receiver):
    device.eyes = (looking(1, 2),)
    receiver.until_exactly(CENTRE, [-2, 1])
    device.eyes = looking(3, 4, openness=None), late(looking(30, 30, openness=1.0), 0.5)
    assert BOTH not in dict(receiver.until_exactly(CENTRE, [-4, 3]))
    assert receiver.take(20) == [(CENTRE, [-4, 3])] * 20


@pytest.mark.parametrize("eye", [LOST_EYE, DEAD_CAMERA, None])
def test_nothing_is_sent_for_an_eye_that_is_not_seen(eye):
    assert eye_messages(eye, eye) == []


def test_a_wink_does_not_shut_both_lids():
    assert eye_messages(CLOSED_EYE, looking(0, 0, openness=1.0))[-1] == (EYELIDS, [0.0])
    assert eye_messages(CLOSED_EYE, DEAD_CAMERA) == [(EYELIDS, [1.0])]


def test_a_sample_goes_once_and_a_network_failure_is_survived(monkeypatch):
    sent, outcomes = [], [OSError(errno.ENETUNREACH, "Network is unreachable"), None]

    def send_message(self, address, values):
        sent.append(values)
        if error := outcomes.pop(0):
            raise error

    def holding(sample):
        return SimpleNamespace(latest=lambda eye: None if eye else sample)

    monkeypatch.setattr(SimpleUDPClient, "send_message", send_message)
    sender = Sender("127.0.0.1", 1)
    sender.send_news(holding(looking(1, 2, openness=None)))
    assert sender.failure.errno == errno.ENETUNREACH
    for _ in range(3):
        sender.send_news(holding(looking(3, 4, openness=None)))
    assert (sent, sender.failure) == ([[-2, 1], [-4, 3]], None)


def test_it_resumes_when_the_adapter_is_plugged_in_again(tmp_path):
    port = tmp_path / "ttyUSB0"
    with ExitStack() as running, ScriptedDevice() as second:
        with ScriptedDevice() as first:
            first.eyes = (looking(1, 2),)
            port.symlink_to(first.port)
            bridge, receiver = running.enter_context(osc_bridge(port))
            receiver.until_exactly(CENTRE, [-2, 1])
            port.unlink()
        bridge.says("The port has gone")
        second.boot_id, second.eyes = 2, (looking(3, 4),)
        port.symlink_to(second.port)
        receiver.until_exactly(CENTRE, [-4, 3])


def test_it_ends_cleanly(device):
    with osc_bridge(device.port, "--seconds=0.1") as (bridge, _):
        assert bridge.child.wait(PATIENCE_S) == 0
    # A test run in the background would pass on its own deafness to Ctrl-C.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with osc_bridge(device.port, preexec_fn=interruptible) as (bridge, _):
        bridge.says("sending")
        bridge.child.send_signal(signal.SIGINT)
        assert bridge.child.wait(PATIENCE_S) == 0
    assert not any("Traceback" in line for line in bridge.lines)


def test_mistakes_are_named():
    assert "cannot open port /no/port" in failure("bridge", "osc", "/no/port")
    assert "--host 'é..b' has no IPv4" in failure("bridge", "osc", "/no/port", "--host=é..b")
    assert "'midi' is not" in pupiledge("bridge", "midi", "/no/port").stderr
