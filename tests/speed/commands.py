"""python -m tests.speed.commands VIDEO...: `track` beside decoding alone, and start-up times.

The last video is also repeated into two longer ones, one ten times the other, to compare memory.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import cv2

from edge.settings import Settings
from pupilwire import Sample, State, encode
from tests.commands.shell import COMMAND
from tests.firmware.pictures import save_video
from tests.firmware.ptys import Pty
from tests.speed.budgets import memory_mb
from tests.speed.timed_loop import read_clip
from tools.batch import track_file

ROUNDS = 7
SHORT_FRAMES = 2000


def decode(video):
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG)
    while (colour := capture.read()[1]) is not None:
        cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    capture.release()


def track(video, folder):
    track_file(video, folder / "a.csv", None, settings=Settings(), stills=False, other_inputs=[])


def seconds(function, *arguments):
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start


def peak_mb(images, count, folder):
    video = save_video(folder / "repeated.avi", list(islice(cycle(images), count)), 200)
    command = [*COMMAND, "track", video, "--csv", folder / "a.csv"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(TypeError):  # It has just ended.
                peak = memory_mb(process, "VmHWM")
            sleep(0.01)
    return peak


def until_output(arguments, lines):
    """Returns once the command, with samples arriving on PORT, has printed that many lines."""
    with closing(Pty()) as pty:
        command = [*COMMAND, *(each.replace("PORT", pty.path) for each in arguments)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            os.set_blocking(process.stdout.fileno(), False)
            while lines > 0:
                os.write(pty.master, encode(Sample(0, 0, State.LOST)))
                sleep(0.005)
                lines -= (process.stdout.read() or b"").count(b"\n")
            process.kill()


def main(videos):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for video in videos:
            rounds = [
                (seconds(decode, video), seconds(track, video, folder)) for _ in range(ROUNDS)
            ]
            decode_s, track_s = map(min, zip(*rounds, strict=True))
            print(
                f"{video.parent.name + '/' + video.name:34}decoding {1000 * decode_s:6.1f} ms, "
                f"track {1000 * track_s:6.1f} ms: {track_s / decode_s:.2f}x"
            )
        images = read_clip(videos[-1])
        for count in (SHORT_FRAMES, 10 * SHORT_FRAMES):
            print(f"track, {count} frames: peak {peak_mb(images, count, folder):.1f} MB")
    for arguments, lines in ((["--help"], 1), (["monitor", "PORT", "--csv", "-"], 2)):
        start_s = median(seconds(until_output, arguments, lines) for _ in range(ROUNDS))
        print(f"{' '.join(arguments)}: {start_s:.2f} s")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
