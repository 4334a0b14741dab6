"""Tracks stored footage into a CSV file and an overlay."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from edge.pipeline import optics_of, pipelines_for
from edge.settings import Settings
from hw.camera import CameraMode, Frame
from hw.errors import PupiledgeError
from tools import sample_csv
from tools.detectors import load_detector
from tools.outputs import STANDARD_OUTPUT, refuse_to_overwrite, text_output
from tools.overlay import draw_fit, overlay_sink
from tools.progress import with_progress
from tools.sources import check_frame_size, open_input, stored_profile

log = logging.getLogger(__name__)


def track_file(
    source: Path,
    csv: Path,
    overlay: Path | None,
    *,
    settings: Settings,
    stills: bool,
    other_inputs: list[Path],
) -> None:
    footage = open_input(source, unpaced=True)
    tracker, profile = settings.tracker, stored_profile(source)
    for output in filter(None, (csv, overlay)):
        refuse_to_overwrite(output, [source, *footage.files, *other_inputs])
    if overlay and overlay.resolve() == csv.resolve():
        raise PupiledgeError(f"--csv and --overlay both name {csv}")

    with ExitStack() as stack:
        frames = stack.enter_context(closing(footage.frames))
        # A bad input is refused before the wait for the kernels.
        first_path, first = next(frames)
        check_frame_size(first.image.shape[1], first.image.shape[0], first_path)
        shown: Iterable[tuple[Path, Frame]] = chain([(first_path, first)], frames)
        table = stack.enter_context(text_output(csv))
        sink = overlay and stack.enter_context(
            overlay_sink(overlay, footage.fps, footage.frame_count)
        )
        detectors = [load_detector(tracker.method) for _ in range(2 if tracker.both_eyes else 1)]
        pipelines = pipelines_for(settings, detectors)
        table.write(sample_csv.TRACK_HEADER)
        if csv != STANDARD_OUTPUT:  # A bar would take over standard output.
            shown = with_progress(shown, "Tracking", footage.frame_count)
        count = found = 0
        checked_shape = None
        started = time.perf_counter()
        for path, frame in shown:
            if frame.image.shape != checked_shape:
                height, width = checked_shape = frame.image.shape
                check_frame_size(width, height, path)
                for pipeline in pipelines:
                    pipeline.check_size(width, height)
                if profile:
                    mode = CameraMode(width, height, footage.fps)
                    optics = [optics_of(settings.gaze, mode, each.eye) for each in pipelines]
                    for eye, calibrated in profile.at_start(None, optics)[1].items():
                        pipelines[eye].calibrate(calibrated.mapping)
            samples = []
            for pipeline in pipelines:
                if stills:
                    pipeline.reset()
                samples.append(pipeline.measure(frame))
                table.write(sample_csv.track_row(count, samples[-1], path.name))
            if sink:
                sink(draw_fit(frame.image, *samples))
            count += 1
            found += samples[0].found or samples[-1].found
        elapsed_s = time.perf_counter() - started
    log.info("found a pupil in %d of %d frames, at %.0f a second", found, count, count / elapsed_s)
