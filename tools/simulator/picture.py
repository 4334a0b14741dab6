"""Draws the documentation's picture: `python -m tools.simulator.picture FILE`."""

from pathlib import Path

import cv2
import numpy as np
import typer

from edge.pipeline import Pipeline
from hw.camera import Frame
from tools.detectors import load_detector
from tools.overlay import draw_fit
from tools.simulator.renderer import Renderer
from tools.simulator.rig import Rig
from tools.simulator.subject import EyeState, Subject

SIZE = (400, 300)
SCENES = (
    (Subject(), Rig(), EyeState(yaw_deg=4)),
    (
        Subject(seed=3, mascara=0.9, lash_droop=0.3),
        Rig(azimuth_deg=25, roll_deg=12, fov_deg=48),
        EyeState(yaw_deg=-12, pitch_deg=4, pupil_mm=5),
    ),
    (
        Subject(seed=5, eye="left", glasses=True),
        Rig(azimuth_deg=-10, fov_deg=42),
        EyeState(yaw_deg=10, pupil_mm=5.5, openness=0.75),
    ),
)


def draw(file: Path) -> None:
    pipeline, tiles = Pipeline(load_detector("default")), []
    for subject, rig, state in SCENES:
        image = Renderer(SIZE, subject, rig).render(state)
        pipeline.reset()
        tiles.append(draw_fit(image, pipeline.measure(Frame(image, 0))))
    file.write_bytes(cv2.imencode(file.suffix, np.hstack(tiles))[1].tobytes())


if __name__ == "__main__":
    typer.run(draw)
