"""The order of a calibration's steps, and what is tried again."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from pupilwire import Calibration, Reason, Refused, WireError
from pupilwire.calibrating import CalibrationCalls
from tools.targets import Target

ATTEMPTS = 3
BLINK_S = 0.4
"""A recentring is refused at once in a blink, which could otherwise take every attempt."""
_WEARERS_DOING = (Reason.NO_PUPIL, Reason.NO_FIXATION, Reason.NO_GAZE)


class Guide(Protocol):
    def show(self, target: Target) -> Target:
        """Have the wearer look there, or as near as can be shown. Returns where that is."""

    def tell(self, text: str) -> None: ...


def calibrate(
    device: CalibrationCalls,
    guide: Guide,
    targets: Sequence[Target],
    checks: Sequence[Target] = (),
    *,
    eye: int | None = None,
    name: str | None = None,
) -> Calibration:
    """It is saved if it has a name, even "". Any failure leaves the calibration from before."""
    device.begin_calibration(eye)
    try:
        _visit(device, device.add_target, guide, targets)
        device.fit_calibration()
        _visit(device, device.validate_target, guide, checks)
        return device.calibration() if name is None else device.save_calibration(name)
    except BaseException:
        with suppress(WireError):
            device.cancel_calibration()
        raise


def recentre(device: CalibrationCalls, guide: Guide, eye: int | None = None) -> None:
    _visit(device, partial(device.recentre, eye=eye), guide, [(0.0, 0.0)])


def _visit(
    device: CalibrationCalls,
    call: Callable[[float, float], object],
    guide: Guide,
    targets: Sequence[Target],
) -> None:
    """A target that the camera cannot see the eye on is left out, but not half of them."""
    missed = 0
    for target in targets:
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                call(*guide.show(target))
                break
            except Refused as refused:
                missed += not attempts_left
                if refused.reason not in _WEARERS_DOING or 2 * missed > len(targets):
                    raise
                guide.tell(f"{refused}; {'once more' if attempts_left else 'leaving it out'}")
                device.pause(BLINK_S)
