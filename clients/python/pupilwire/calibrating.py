"""The client's calibration calls. Each waits until the device has finished, or raises Refused."""

from abc import ABC, abstractmethod
from typing import TypeVar

from pupilwire import calibration as messages
from pupilwire.calibration import Calibration, TargetError
from pupilwire.errors import Refused, WireError
from pupilwire.messages import Command, Reply

POLL_S = 0.05

R = TypeVar("R", bound=Reply)


def _bits(eye: int | None) -> int:
    if eye not in (None, 0, 1):
        raise ValueError(f"eye cannot be {eye}")
    return 0 if eye is None else 1 << eye


class CalibrationCalls(ABC):
    """Angles are the wearer's, in degrees: yaw positive right, pitch positive up."""

    @abstractmethod
    def _request(self, command: Command, expected: type[R]) -> R: ...

    @abstractmethod
    def pause(self, seconds: float) -> None:
        """Let this much of the device's time pass, which in a simulation may be virtual."""

    def calibration(self) -> Calibration:
        return self._request(messages.GetCalibration(0), Calibration)

    def begin_calibration(self, eye: int | None = None) -> Calibration:
        """Start collecting targets, for one eye or all. The calibration in force stays so."""
        return self._carry_out(messages.BeginCalibration(0, _bits(eye)))

    def add_target(self, yaw_deg: float, pitch_deg: float) -> Calibration:
        """Wait for a steady fixation on the target now shown. If refused, it can be tried again."""
        return self._carry_out(messages.AddTarget(0, yaw_deg, pitch_deg))

    def fit_calibration(self) -> Calibration:
        """Once this returns, samples have the new gaze, until a cancel or a restart."""
        return self._carry_out(messages.FitCalibration(0))

    def validate_target(self, yaw_deg: float, pitch_deg: float) -> Calibration:
        """Measure the gaze in force against the target now shown."""
        return self._carry_out(messages.ValidateTarget(0, yaw_deg, pitch_deg))

    def save_calibration(self, name: str = "") -> Calibration:
        """Store it as the profile to start with. With no name, it replaces the present one."""
        return self._carry_out(messages.SaveCalibration(0, name))

    def cancel_calibration(self) -> Calibration:
        """Stop, and go back to the calibration from before `begin_calibration`."""
        return self._carry_out(messages.CancelCalibration(0))

    def recentre(
        self, yaw_deg: float = 0.0, pitch_deg: float = 0.0, eye: int | None = None
    ) -> Calibration:
        """Correct for the headset's slip, from one fixation on the target now shown."""
        return self._carry_out(messages.Recentre(0, yaw_deg, pitch_deg, _bits(eye)))

    def load_profile(self, name: str) -> Calibration:
        return self._carry_out(messages.LoadProfile(0, name))

    def target_errors(self, eye: int = 0) -> list[TargetError]:
        """Those of the calibration in force, then those of its validation."""
        first = self._request(messages.GetTargetError(0, 0, eye), TargetError)
        others = (messages.GetTargetError(0, index, eye) for index in range(1, first.count))
        return [first, *(self._request(command, TargetError) for command in others)]

    def _carry_out(self, command: Command) -> Calibration:
        report = accepted = self._request(command, Calibration)
        while report.busy:  # The device sets a deadline on everything that it waits for.
            self.pause(POLL_S)
            report = self.calibration()
            if report.command_id != accepted.id:
                raise WireError("the device restarted, or another client took over its calibration")
        if report.failure:
            raise Refused(report.failure)
        return report
