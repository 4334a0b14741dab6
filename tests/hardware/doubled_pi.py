"""python -m tests.hardware.doubled_pi ROOT ARGUMENTS: `pupiledge` with a doubled camera and PWM.

The camera raises, or never returns, once ROOT/raise or ROOT/hang exists. Given ROOT/pictures.npy,
it shows those in turn, as fast as they are taken.
"""

import sys
import threading
from pathlib import Path

import numpy as np

import hw.clock
from hw.clock import VirtualClock
from hw.pwm_led import PwmLed
from tests.hardware.fake_picamera2 import Bench
from tools.cli import main


def misbehave(root):
    if (root / "raise").exists():
        raise ZeroDivisionError
    if (root / "hang").exists():
        (root / "hung").touch()
        threading.Event().wait()


if __name__ == "__main__":
    root = Path(sys.argv.pop(1))
    if (root / "pictures.npy").exists():
        bench = Bench(VirtualClock())
        bench.pictures = list(np.load(root / "pictures.npy"))
        hw.clock.SystemClock = lambda: bench.clock
    else:
        bench = Bench(hw.clock.SystemClock())
        bench.before_frame = lambda: misbehave(root)
    sys.modules.update(bench.modules())
    PwmLed.__init__.__defaults__ = (root,)
    main()
