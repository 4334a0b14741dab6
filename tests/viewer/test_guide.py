"""The page's turn-taking with the calibration procedure, against a double of the client."""

from math import atan, degrees

import pytest

from hw.errors import PupiledgeError
from pupilwire import Reason, Refused
from tests.firmware.ptys import wait_until
from tools.viewer import guide
from tools.viewer.guide import PageGuide, Screen

SCREEN = Screen(530, 300, 500)


class Device:
    def __init__(self, **refusals):
        self.calls = []
        self._refusals = refusals

    def __getattr__(self, name):
        def call(*arguments, **_):
            self.calls.append((name, *arguments))
            if reason := self._refusals.pop(name, None):
                raise Refused(reason)

        return call

    def names(self):
        return [name for name, *_ in self.calls]


def all_steps(page, first):
    return [first, *iter(page.advance, None)]


def test_each_target_is_measured_only_once_shown_and_at_its_true_angle():
    device = Device()
    page = PageGuide(device, None)
    first = page.calibrate(9, SCREEN)
    assert device.names() == ["begin_calibration"]
    steps = all_steps(page, first)
    assert [(step.number, step.total) for step in steps] == [(n, 13) for n in range(1, 14)]
    assert all(abs(step.right_mm) < 265 and abs(step.up_mm) < 150 for step in steps)
    measured = [call[1:] for call in device.calls if call[0].endswith("_target")]
    for step, (yaw, pitch) in zip(steps, measured, strict=True):
        level_mm = (step.right_mm**2 + 500**2) ** 0.5
        assert yaw == pytest.approx(degrees(atan(step.right_mm / 500)))
        assert pitch == pytest.approx(degrees(atan(step.up_mm / level_mm)))


def test_a_missed_target_is_shown_again_with_the_reason():
    page = PageGuide(Device(add_target=Reason.NO_PUPIL), None)
    steps = all_steps(page, page.calibrate(5, SCREEN))
    assert [step.number for step in steps[:3]] == [1, 1, 2]
    assert "NO_PUPIL" in steps[1].note and not steps[2].note


def test_a_poor_fit_reaches_the_page_and_is_cancelled():
    device = Device(fit_calibration=Reason.POOR_FIT)
    page = PageGuide(device, None)
    with pytest.raises(Refused, match="POOR_FIT"):
        all_steps(page, page.calibrate(5, SCREEN))
    assert device.names()[-1] == "cancel_calibration"


def test_a_page_that_goes_away_cancels(monkeypatch):
    monkeypatch.setattr(guide, "PAGE_WAIT_S", 0.01)
    device = Device()
    PageGuide(device, None).calibrate(5, SCREEN)
    wait_until(lambda: device.names() == ["begin_calibration", "cancel_calibration"])


def test_an_abandoned_recentre_is_cancelled():
    device = Device()
    page = PageGuide(device, None)
    assert page.recentre().right_mm == 0
    page.abandon()
    assert device.names() == ["cancel_calibration"]


def test_abandoning_undoes_only_what_is_unsaved():
    device = Device()
    page = PageGuide(device, None)
    page.calibrate(5, SCREEN)
    page.abandon()
    assert "add_target" not in device.names() and device.names()[-1] == "cancel_calibration"
    with pytest.raises(PupiledgeError, match="no calibration"):
        page.advance()
    all_steps(page, page.calibrate(5, SCREEN))
    page.save("mine")
    page.abandon()
    assert device.calls[-1] == ("save_calibration", "mine")
