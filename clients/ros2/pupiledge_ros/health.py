"""Why the topics are silent, when they are, as a diagnostic status."""

from collections import Counter
from enum import StrEnum

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from pupilwire import CalibrationState, Device, Fault, Sample, State


class Fate(StrEnum):
    """What became of a sample."""

    PUBLISHED = "published"
    STALE = "stale"
    UNSYNCHRONISED = "unsynchronised"


class Health:
    def __init__(self, device: Device, name: str, port: str) -> None:
        self._device = device
        self._name = name
        self._port = port
        self._totals: Counter[Fate] = Counter()
        self._recent: Counter[Fate] = Counter()
        self._states: dict[int, set[State]] = {}

    def count(self, sample: Sample, fate: Fate) -> None:
        self._recent[fate] += 1
        self._states.setdefault(sample.eye, set()).add(sample.state)

    def report(self) -> DiagnosticStatus:
        """Covers the time since the last report."""
        level, message = self._verdict()
        self._totals += self._recent
        self._recent.clear()
        for states in self._states.values():
            states.clear()
        counters = self._device.counters
        values = {fate.value: self._totals[fate] for fate in Fate} | {
            "overflowed": counters.overflowed,
            "damaged": counters.rejected,
            "reboots": counters.reboots,
        }
        return DiagnosticStatus(
            level=level,
            name=self._name,
            message=message,
            hardware_id=self._port,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )

    def _verdict(self) -> tuple[bytes, str]:
        error, warning = DiagnosticStatus.ERROR, DiagnosticStatus.WARN
        status = self._device.status
        if not self._device.connected:
            return error, "The port has gone; waiting for it to return"
        if not self._recent:
            return error, "No samples arrive; `pupiledge monitor` says why"
        if not self._recent[Fate.PUBLISHED]:
            if self._recent[Fate.STALE]:
                return error, "Every sample is older than max_age_s"
            return warning, "Synchronising clocks; if this lasts, check the wire to the device's RX"
        for eye, states in sorted(self._states.items()):
            if states <= {State.FAULT}:
                return error, f"The camera of eye {eye} gives no frames"
        for eye, states in sorted(self._states.items()):
            if State.TRACKING not in states:
                return warning, f"No pupil in eye {eye}"
        if status and (faults := [str(fault.name) for fault in Fault if fault in status.faults]):
            return warning, f"The device reports {', '.join(faults)}"
        if status and status.calibration_state == CalibrationState.UNCALIBRATED:
            return warning, "No gaze: the device is not calibrated"
        return DiagnosticStatus.OK, "Tracking"
