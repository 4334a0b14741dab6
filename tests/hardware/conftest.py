import os
import sys
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import pytest

from edge.settings_file import SettingsFile
from hw.clock import VirtualClock
from tests.hardware.fake_picamera2 import PI_ONLY_MODULES, Bench
from tests.hardware.fake_webcam import Webcam
from tools.appliance import SETTINGS


@pytest.fixture
def clock():
    return VirtualClock(10_000_000)


@pytest.fixture
def plug_in(monkeypatch, clock):
    def plug_in(autospecced=False):
        real = None
        if autospecced:
            for name in PI_ONLY_MODULES:
                monkeypatch.setitem(sys.modules, name, MagicMock())
            import picamera2 as real
        bench = Bench(clock, real=real)
        for name, module in bench.modules().items():
            monkeypatch.setitem(sys.modules, name, module)
        return bench

    return plug_in


@pytest.fixture(params=["fake", pytest.param("autospecced", marks=pytest.mark.picamera2)])
def bench(request, plug_in):
    return plug_in(request.param == "autospecced")


@pytest.fixture
def webcam(monkeypatch, clock, tmp_path):
    webcam = Webcam(clock)
    webcam.path = tmp_path / "video0"
    webcam.path.touch()
    monkeypatch.setattr(cv2, "VideoCapture", webcam)
    yield webcam
    webcam.unplugged = True


@pytest.fixture
def own_settings():
    """Those of the Pi on which the `pi` tests run."""
    return SettingsFile(Path(os.environ.get("PUPILEDGE_CONFIG", "/" / SETTINGS)))
