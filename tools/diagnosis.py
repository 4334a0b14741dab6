"""Says what a link's recent traffic means, and what to do about it."""

from typing import NamedTuple

from pupilwire import Counters, Fault, Sample, State, Status

_NOISY_SHARE = 0.02
"""More than the one message that is cut short when a port is opened mid-stream."""
_FEW_BYTES = 8
"""Plugging in a cable can make this many."""


class Diagnosis(NamedTuple):
    healthy: bool
    text: str


class Traffic(NamedTuple):
    """What arrived in the last couple of seconds."""

    counts: Counters
    pupils: int
    sample: Sample | None
    status: Status | None


def diagnose(traffic: Traffic, connected: bool, baud: int) -> Diagnosis:
    problem = _link_problem(traffic.counts, connected, baud) or _device_problem(traffic)
    return Diagnosis(problem is None, problem or "Tracking.")


def _link_problem(counts: Counters, connected: bool, baud: int) -> str | None:
    if not connected:
        return "The port has gone; waiting for it to return."
    if counts.text_lines:
        return 'The device is in text mode: use a serial terminal, or set link.format = "binary".'
    if not counts.messages and counts.bytes <= _FEW_BYTES:
        return (
            "Silence: no data is arriving. Check that the device is running, that this is its "
            "port, that its TX goes to your RX, and that the grounds are joined."
        )
    if not counts.messages:
        return (
            f"Bytes arrive but no message is valid: probably the wrong baud rate (reading at "
            f"{baud}; try --baud), or another program's output."
        )
    if counts.rejected > max(1, _NOISY_SHARE * counts.messages):
        return (
            f"Noisy link: {counts.rejected} damaged messages beside {counts.messages} good ones. "
            "Check the wiring, and that nothing else reads this port."
        )
    return None


def _device_problem(traffic: Traffic) -> str | None:
    sample, status = traffic.sample, traffic.status
    faults = status.faults if status else Fault(0)
    if (sample and sample.state is State.FAULT) or (
        not sample and faults & (Fault.CAMERA_STALLED | Fault.CAMERA_FAILED)
    ):
        return "The link is good, but the device's camera gives no frames. Check its cable."
    if not sample and status and not status.streaming:
        return "The link is good, but the stream is stopped: `pupiledge send PORT start`."
    if not sample:
        return "The link is good, but no samples are arriving."
    if not traffic.pupils:
        return (
            "The link is good, but the device sees no eye. Check the camera's aim and focus, "
            "the lighting and the ROI."
        )
    if faults & Fault.LINK_TOO_SLOW:
        return "Tracking, but the device's baud rate cannot carry every sample."
    return None
