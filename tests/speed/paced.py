"""python -m tests.speed.paced CLIP: the loop at 200 frames a second, alone and with company."""

import sys
import tempfile
import time
from contextlib import ExitStack, closing
from multiprocessing import get_context
from pathlib import Path
from urllib.request import urlopen

import msgspec
import numpy as np

from hw.clock import SystemClock
from hw.local_socket import LocalListener
from tests.speed.timed_loop import FPS, Transplant, read_clip, timed_loop
from tests.viewer.running import Viewer
from tools.recording.writer import Recorder

SECONDS, WARM_SECONDS = 30, 3
LIVE_S, LIVES_PER_OVERVIEW = 0.036, 7


def be_the_page(address, pictures):
    """Ask what the viewer's page asks, as often, with no browser to share the machine with."""
    sample = 0
    while True:
        for _ in range(LIVES_PER_OVERVIEW):
            with urlopen(f"{address}live?sample={sample}&picture={pictures.value}") as response:
                live = msgspec.json.decode(response.read())
            sample = live["sample_number"]
            pictures.value = live["picture"]["number"] if live["picture"] else pictures.value
            time.sleep(LIVE_S)
        urlopen(f"{address}overview").close()


def measure(images, profile, with_viewer, with_recorder):
    def record(frame, sample):
        recorder.add(frame, sample, loop.settings)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        listener = stack.enter_context(closing(LocalListener(folder / "socket")))
        loop, play = stack.enter_context(
            timed_loop(images, profile, SystemClock(), [record] * with_recorder, listener)
        )
        recorder = Recorder((folder / "eye.mcap").open("xb"), loop.mode, roi_only=False)
        stack.callback(recorder.close)
        pictures = get_context("spawn").Value("q", 0)
        if with_viewer:
            viewer = stack.enter_context(Viewer(str(folder / "socket")))
            page = get_context("spawn").Process(target=be_the_page, args=(viewer.address, pictures))
            page.start()
            stack.callback(page.terminate)
        play(WARM_SECONDS * FPS)
        rows = play(SECONDS * FPS)
        return rows, pictures.value, recorder.dropped


def spread(us):
    return "".join(f"{value:8.0f}" for value in np.percentile(us, (50, 99, 100)))


def main(clip):
    images = read_clip(clip)
    profile = Transplant(images)
    print(f"{'us: median, p99, worst':24}{'woken to written':>24}{'frame due to written':>24}")
    for name in ("alone", "viewer", "recorder", "viewer and recorder"):
        rows, pictures, dropped = measure(images, profile, "viewer" in name, "recorder" in name)
        late_us, written_us, _ = rows.T
        print(
            f"{name:24}{spread(written_us)}{spread(late_us + written_us)}"
            f"   {pictures} pictures shown, {dropped} frames unrecorded"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
