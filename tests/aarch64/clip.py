"""Saves frames that take the tracker down every path: tracking, blinks, searches, the fallback."""

import sys

import numpy as np

from tests.vision.drawing import draw_eye
from tools.fitting.camera import photograph
from tools.fitting.painter import paint_eye
from tools.fitting.scene import Dice

dice = Dice(99)
moving = [
    draw_eye(
        160 + 70 * np.sin(step / 9), 120, 20 + step / 20, lid=0.9 + 3 * np.cos(step / 14), seed=step
    )
    for step in range(150)
]
np.savez(sys.argv[1], *moving, *(photograph(paint_eye(dice), dice).frame for _ in range(350)))
