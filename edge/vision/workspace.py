"""All the memory that the kernels use, allocated once for each tracker."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from edge.vision import conic, enhance, histogram, mask, rays, sampling
from edge.vision.jit import Array
from edge.vision.networks import FINDER, NETWORKS

CACHE_LINE = 64
WEIGHTS_FILE = files("edge.vision") / "weights.npz"


class Stages(NamedTuple):
    """Switches for measuring what each stage is worth. The defaults are those that pay."""

    spatial_weight: bool = True
    gmm_fallback: bool = True
    ellipse_fit: bool = True
    adaptive_filter: bool = False
    clahe: bool = False


DEFAULT_STAGES = Stages()
MODEL = np.dtype([(name, np.int16, network.weight_count) for name, network in NETWORKS.items()])
WORK = np.dtype(
    [
        *((name, np.int16, network.value_count) for name, network in NETWORKS.items()),
        ("samples", np.int16, FINDER.input.width * FINDER.input.height),
        ("patch", np.int16, mask.MAX_SIDE**2),
        *sampling.SCRATCH,
        *histogram.SCRATCH,
        *mask.SCRATCH,
        *rays.SCRATCH,
        *conic.SCRATCH,
        *enhance.SCRATCH,
        ("last", np.int64, 5),
        ("last_blob", np.int64, 5),
        ("predicted", np.int64, 5),
        *(
            (name, np.int64)
            for name in (
                "paper",
                "height",
                "width",
                "last_logit",
                "since_located",
                "since_searched",
                "since_sure",
                "sure_radius",
                "sure_threshold",
                "darkest",
                "span",
                "threshold",
            )
        ),
        *((name, np.bool_) for name in ("tracking", *Stages._fields)),
    ],
    align=True,
)


def allocate(layout: np.dtype) -> Array:
    """One zeroed record on a cache line's boundary, its pages touched so that no frame faults."""
    raw = np.full(layout.itemsize + CACHE_LINE, 0, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + layout.itemsize].view(layout)


def new_work(stages: Stages = DEFAULT_STAGES) -> Array:
    work = allocate(WORK)
    for name, on in stages._asdict().items():
        work[name] = on
    return work


def new_model(weights: Mapping[str, Array]) -> Array:
    model = allocate(MODEL)
    for name, values in weights.items():
        model[name] = values
    return model


@cache
def shipped_model() -> Array:
    with WEIGHTS_FILE.open("rb") as stream:
        return new_model(np.load(stream))
