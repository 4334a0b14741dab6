"""`python -m tools.viewer.screenshot FILE.png` pictures the viewer on a calibrated simulator."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import typer
from playwright.sync_api import Page

from tools.viewer.headless import chromium

_TRACES_MS = 11_000
_PATIENCE_MS = 120_000
_COLOUR_MASK = 0xFC
"""Sensor noise does not compress, and its lowest bits cannot be seen."""


def photograph(file: Path) -> None:
    command = [sys.executable, "-m", "tools", "view", "--no-browser", "--http-port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stdout
            address = viewer.stdout.readline().strip()
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(address)
                _set_up(page)
                picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        finally:
            viewer.terminate()
    assert picture is not None
    png = cv2.imencode(
        ".png", np.bitwise_and(picture, _COLOUR_MASK), [cv2.IMWRITE_PNG_COMPRESSION, 9]
    )
    file.write_bytes(png[1].tobytes())


def _set_up(page: Page) -> None:
    page.set_default_timeout(_PATIENCE_MS)
    page.uncheck("#follow")
    for button in ("#calibrate", "#start", "#keep"):
        page.click(button)
    page.wait_for_selector("#calibration", state="hidden")
    page.drag_and_drop(
        "#overlay",
        "#overlay",
        source_position={"x": 130, "y": 60},
        target_position={"x": 480, "y": 310},
    )
    page.wait_for_timeout(_TRACES_MS)
    page.wait_for_selector("#marks ellipse")


if __name__ == "__main__":
    typer.run(photograph)
