"""Checks that the loops over pixels compile to NEON, and divide at most once or twice a call."""

import re

import numba

from edge.vision import contrast, histogram, mask, sampling
from edge.vision.jit import FRAME, OPTIONS
from edge.vision.networks import LOCATOR
from edge.vision.outline import Outline
from edge.vision.workspace import WORK

SHORTS, WORDS, NUMBER = numba.int16[::1], numba.uint64[::1], numba.int64
RECORD = numba.from_dtype(WORK)
OUTLINE, LEVELS = numba.typeof(Outline(0, 0, 0, 0, 0)), numba.typeof(histogram.Levels(0, 0, 0))

for stage, arguments, instruction, divisions in (
    (sampling.sample, (FRAME, OUTLINE, SHORTS, RECORD, SHORTS), "mla", 0),
    (contrast.normalise, (SHORTS, NUMBER, NUMBER, SHORTS, NUMBER, NUMBER), "smin", 2),
    (histogram.fill_histogram, (SHORTS, SHORTS, LEVELS, RECORD), "mul", 1),
    (mask.threshold, (SHORTS, NUMBER, NUMBER, NUMBER, SHORTS, WORDS), "cmgt", 0),
    (LOCATOR.run, (SHORTS, SHORTS), "smlal2", 0),
):
    code = numba.njit(arguments, **OPTIONS)(stage.__wrapped__).inspect_asm(arguments)
    assert re.search(rf"\b{instruction}\s+v\d+\.4s", code), (
        f"{stage.__name__} has no NEON {instruction}"
    )
    assert len(re.findall(r"\b[su]div\b", code)) <= divisions, f"{stage.__name__} divides"
    print(f"{stage.__module__}: NEON {instruction}, at most {divisions} divisions")
