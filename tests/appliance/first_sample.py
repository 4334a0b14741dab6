"""Starts the installed firmware as its own user on a picture, and expects a pupil on the wire."""

import os
import shutil
import subprocess
import tempfile
import tty

import cv2
import numpy as np

from pupilwire import Decoder, Sample

with tempfile.TemporaryDirectory() as folder:
    eye = np.full((240, 320), 170, np.uint8)
    cv2.circle(eye, (150, 110), 55, 95, -1)
    cv2.circle(eye, (150, 110), 22, 20, -1)
    cv2.imwrite(f"{folder}/eye.png", cv2.GaussianBlur(eye, (5, 5), 1))
    robot, device = os.openpty()
    tty.setraw(device)
    for path in (folder, os.ttyname(device)):
        shutil.chown(path, "pupiledge")
    options = ["--camera", f"{folder}/eye.png", "--port", os.ttyname(device)]
    command = ["runuser", "-u", "pupiledge", "--", "/usr/local/bin/pupiledge", "run", *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "Compiling" not in result.stderr, result.stderr
    (sample,) = [each for each in Decoder().feed(os.read(robot, 999)) if isinstance(each, Sample)]
    assert abs(sample.x_px - 150) < 1 and abs(sample.y_px - 110) < 1, sample
