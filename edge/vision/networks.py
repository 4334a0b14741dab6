"""The shapes of the four small fitted models. `python -m tools.fitting` refits their weights."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from edge.vision.convolution import Layer, Plane, convolution
from edge.vision.jit import Array, inlined
from edge.vision.lanes import LANES

Run = Callable[[Array, Array], None]
_ALIGNMENT = 32  # activations in a cache line


class Step(NamedTuple):
    channels: int
    rows: int = 1
    columns: int = 1
    stride: int = 1
    border: int = 0
    """Zeros around its input."""


def _chain(first: Run, second: Run) -> Run:
    @inlined
    def both(weights: Array, values: Array) -> None:
        first(weights, values)
        second(weights, values)

    return both


def _aligned(index: int) -> int:
    return -(-index // _ALIGNMENT) * _ALIGNMENT


class Network:
    """Rectified convolutions, then a linear layer of 16 outputs, of which a few are used."""

    def __init__(self, height: int, width: int, channels: int, *steps: Step) -> None:
        steps = (*steps, Step(LANES))
        self.input = source = Plane(0, height, width, channels, steps[0].border)
        self.layers: list[Layer] = []
        self.weight_count = 0
        for step, following in zip(steps, (*steps[1:], None), strict=True):
            height = (height + 2 * step.border - step.rows) // step.stride + 1
            width = (width + 2 * step.border - step.columns) // step.stride + 1
            result = Plane(
                _aligned(source.end),
                height,
                width,
                step.channels,
                following.border if following else 0,
            )
            layer = Layer(
                source,
                result,
                step.rows,
                step.columns,
                step.stride,
                bool(following),
                self.weight_count,
            )
            self.layers.append(layer)
            source, self.weight_count = result, _aligned(layer.end)
        self.output = source
        self.value_count = _aligned(source.end)
        self.run = reduce(_chain, map(convolution, self.layers))


RAYS = 32
RAY_SAMPLES = 16
RAY_OVERLAP = 2
"""Rays repeated at each end of the strip, so that it closes into a ring."""

FINDER = Network(
    72, 96, 1,
    Step(16, 4, 4, stride=2, border=1),
    Step(16, 3, 3, stride=2, border=1),
    Step(32, 3, 3, stride=2, border=1),
    Step(16, 3, 3, border=1),
    Step(32, 3, 3, border=1),
)  # fmt: skip
LOCATOR = Network(
    32, 32, 1,
    Step(16, 4, 4, stride=2),
    Step(32, 3, 3, stride=2),
    Step(32, 3, 3, stride=2),
    Step(64, 3, 3),
    Step(64),
)  # fmt: skip
EDGER = Network(1, RAYS + 2 * RAY_OVERLAP, RAY_SAMPLES, Step(32, 1, 3), Step(16, 1, 3))
JUDGE = Network(1, 1, 32, Step(32), Step(16))

NETWORKS = {"finder": FINDER, "locator": LOCATOR, "edger": EDGER, "judge": JUDGE}
