"""The tracker's compiled entry point: one call a frame, with one signature, cached on disk."""

from edge.vision.cache import compile_cached
from edge.vision.examine import NO_METHOD
from edge.vision.jit import Array
from edge.vision.report import ARGUMENTS, report
from edge.vision.track import REPORTED, track


def find(frame: Array, models: Array, works: Array) -> tuple[int, ...]:
    outline, logit, method, _ = track(frame, models[0], works[0])
    return report(outline, logit, method if logit >= REPORTED else NO_METHOD)


update = compile_cached(find, ARGUMENTS)
