"""One layer of a network: 16-bit weights and activations, summed in 32 bits.

Activations are stored row by row with channels innermost, so each row of a window is contiguous.
"""

# numba's extension interface is largely untyped.
# mypy: disable-error-code="no-untyped-call"

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edge.vision.fixed import NET, table
from edge.vision.jit import Array, inlined, target
from edge.vision.lanes import LANES, VECTOR, WORD, address, choose, pick, repeat

WEIGHT_BITS = 10
MAX_ACTIVATION = 32 * NET
"""With the weights' sizes, which `Layer.pack` checks, this bounds every sum to 32 bits."""

_HALF = ir.IntType(16)
_PAIR, _OUTPUTS, _PAIRS = (ir.VectorType(_HALF, count) for count in (2, LANES, 2 * LANES))
_PRODUCTS = ir.VectorType(WORD, 2 * LANES)
_TRIPLE, _, _FEATURES = target()
_ARM = _TRIPLE.startswith(("aarch64", "arm64"))


@dataclass(frozen=True)
class Plane:
    """An image among the activations. Its border is never written, and so stays zero."""

    start: int
    height: int
    width: int
    channels: int
    border: int

    @property
    def pitch(self) -> int:
        return (self.width + 2 * self.border) * self.channels

    @property
    def first(self) -> int:
        return self.start + self.border * (self.pitch + self.channels)

    @property
    def end(self) -> int:
        return self.start + (self.height + 2 * self.border) * self.pitch


@dataclass(frozen=True)
class Layer:
    source: Plane
    result: Plane
    rows: int
    columns: int
    stride: int
    rectified: bool
    start: int
    """Of its biases, which its weights follow."""

    @property
    def end(self) -> int:
        return self.start + self.result.channels * (
            1 + self.rows * self.columns * self.source.channels
        )

    def pack(self, weights: Array, biases: Array) -> Array:
        """Real weights, indexed by output, row, column and input, in the order they are read."""
        paired = weights.reshape(len(biases), -1, 2).transpose(1, 0, 2)
        packed = np.concatenate(
            [table(biases, NET, np.int64), table(paired, 1 << WEIGHT_BITS, np.int64)]
        )
        largest_sum = abs(paired).sum(axis=(0, 2)) * MAX_ACTIVATION + abs(biases) * NET
        if abs(packed).max() >= 2**15 or largest_sum.max() >= 0.99 * 2 ** (31 - WEIGHT_BITS):
            raise OverflowError("a layer's weights are too large for its integer formats")
        return packed.astype(np.int16)


def _add_products(builder: Any, summed: Any, factors: Any, inputs: Any) -> Any:
    """IR that adds two inputs times their two weights to each lane.

    Each target has its own shape of this, for LLVM to recognise: smlal by element, or pmaddwd.
    """
    halves = [list(range(first, 2 * LANES, 2)) for first in (0, 1)]
    if _ARM:
        for index, half in enumerate(halves):
            weights = builder.sext(pick(builder, factors, half), VECTOR)
            value = builder.sext(pick(builder, inputs, [index] * LANES), VECTOR)
            summed = builder.add(summed, builder.mul(weights, value))
        return summed
    both = builder.bitcast(repeat(builder, builder.bitcast(inputs, WORD)), _PAIRS)
    products = builder.mul(builder.sext(factors, _PRODUCTS), builder.sext(both, _PRODUCTS))
    return builder.add(summed, builder.add(*(pick(builder, products, half) for half in halves)))


def _first_sum(builder: Any, bias: Any) -> Any:
    """IR for the bias, and the half that rounds the finished sum."""
    scaled = builder.shl(builder.sext(bias, VECTOR), VECTOR(WEIGHT_BITS))
    return builder.add(scaled, VECTOR(1 << WEIGHT_BITS - 1))


def _activate(builder: Any, summed: Any, rectified: bool) -> Any:
    """IR that scales and clamps the sums."""
    value = builder.ashr(summed, VECTOR(WEIGHT_BITS))
    value = choose(builder, "<", value, VECTOR(2**15 - 1))  # narrowing so is one instruction
    value = builder.trunc(choose(builder, ">", value, VECTOR(-(2**15))), _OUTPUTS)
    value = choose(builder, "<", value, _OUTPUTS(MAX_ACTIVATION))
    return choose(builder, ">", value, _OUTPUTS(0 if rectified else -MAX_ACTIVATION))


def _tile(layer: Layer, pixels: int, groups: int) -> Any:
    """An intrinsic for `pixels` neighbouring outputs of `groups` times 16 channels."""
    source, channels = layer.source, layer.result.channels
    pairs_a_row, pixel_step = layer.columns * source.channels // 2, layer.stride * source.channels
    outputs = list(product(range(pixels), range(0, groups * LANES, LANES)))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        weights, values, window, output, channel = args

        def at(array: Any, item: Any, constant: int, *terms: tuple[Any, int]) -> Any:
            index = window.type(constant)
            for counter, step in terms:
                index = builder.add(index, builder.mul(counter, window.type(step)))
            return address(context, builder, signature.args[array is values], array, index, item)

        def read(*place: Any) -> Any:
            return builder.load(at(*place), align=2)

        sums = {}
        for pixel, group in outputs:
            bias = read(weights, _OUTPUTS, layer.start + group, (channel, 1))
            sums[pixel, group] = cgutils.alloca_once_value(builder, _first_sum(builder, bias))
        with (
            cgutils.for_range(builder, window.type(layer.rows)) as row,
            cgutils.for_range(builder, window.type(pairs_a_row)) as pair,
        ):
            to_pair = (row.index, 2 * channels * pairs_a_row), (pair.index, 2 * channels)
            to_inputs = (window, 1), (row.index, source.pitch), (pair.index, 2)
            for (pixel, group), summed in sums.items():
                first = layer.start + channels + 2 * group
                factors = read(weights, _PAIRS, first, (channel, 2), *to_pair)
                inputs = read(values, _PAIR, pixel * pixel_step, *to_inputs)
                builder.store(_add_products(builder, builder.load(summed), factors, inputs), summed)
        for (pixel, group), summed in sums.items():
            place = at(values, _OUTPUTS, pixel * channels + group, (output, 1), (channel, 1))
            builder.store(_activate(builder, builder.load(summed), layer.rectified), place, 2)

    def tile(
        _typing: Any, weights: Any, values: Any, _window: Any, _output: Any, _channel: Any
    ) -> Any:
        return types.void(weights, values, types.intp, types.intp, types.intp), build

    return intrinsic(tile)


def _tile_shapes() -> list[tuple[int, int]]:
    """The most pixels and groups whose sums and weights stay in registers, the best shape first."""
    if _ARM:
        return [(1, 4), (2, 2), (4, 1)]
    if "+avx512bw" in _FEATURES:
        return [(3, 4), (6, 2), (12, 1)]
    if "+avx2" in _FEATURES:
        return [(6, 1), (1, 2)]
    return [(2, 1), (1, 2)]


def _tiling(result: Plane) -> tuple[int, int, int]:
    """Tiles in a row, and the pixels and groups of each: the shape that overlaps least."""
    tilings = []
    for most_pixels, groups in _tile_shapes():
        if result.channels % (groups * LANES) == 0:
            count = ceil(result.width / most_pixels)
            tilings.append((count, ceil(result.width / count), groups))
    return min(tilings, key=lambda tiling: tiling[0] * tiling[1])


def convolution(layer: Layer) -> Callable[[Array, Array], None]:
    """The kernel that computes this layer, given the weights and the activations."""
    source, result = layer.source, layer.result
    height, width, channels = result.height, result.width, result.channels
    tiles_a_row, pixels, groups = _tiling(result)
    tile = _tile(layer, pixels, groups)
    window, down, across = source.start, layer.stride * source.pitch, layer.stride * source.channels
    output, pitch = result.first, result.pitch

    @inlined
    def convolve(weights: Array, values: Array) -> None:
        for y in range(height):
            for index in range(tiles_a_row):
                x = min(index * pixels, width - pixels)  # the last tile overlaps its neighbour
                for channel in range(0, channels, groups * LANES):
                    tile(
                        weights,
                        values,
                        window + y * down + x * across,
                        output + y * pitch + x * channels,
                        channel,
                    )

    return convolve
