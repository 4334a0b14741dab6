"""One layer of a network: 16-bit weights and activations, summed in 32 bits.

Activations are stored row by row with channels innermost, so each row of a window is contiguous.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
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
_SUMS_IN_REGISTERS = 12 if "+avx512bw" in _FEATURES else 6 if "+avx2" in _FEATURES else 3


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


def _add_pairs(builder: Any, products: Any) -> Any:
    even, odd = (pick(builder, products, list(range(first, 2 * LANES, 2))) for first in (0, 1))
    return builder.add(even, odd)


def _tile(layer: Layer, pixels: int, groups: int) -> Any:
    """An intrinsic for `pixels` neighbouring outputs of `groups` times 16 channels, in registers.

    x86 multiplies and adds pairs in one instruction; NEON is faster adding pairs up at the end.
    """
    source, channels = layer.source, layer.result.channels
    pairs_a_row = layer.columns * source.channels // 2
    outputs = list(product(range(pixels), range(groups)))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        weights, values, window, output, channel = args

        def at(array: Any, item: Any, base: Any, constant: int, *terms: tuple[Any, int]) -> Any:
            index = builder.add(base, base.type(constant))
            for counter, step in terms:
                index = builder.add(index, builder.mul(counter, base.type(step)))
            return address(context, builder, signature.args[array is values], array, index, item)

        sums = {
            key: cgutils.alloca_once_value(builder, (_PRODUCTS if _ARM else VECTOR)(None))
            for key in outputs
        }
        with (
            cgutils.for_range(builder, window.type(layer.rows)) as row,
            cgutils.for_range(builder, window.type(pairs_a_row)) as pair,
        ):
            to_weights = (
                (channel, 1),
                (row.index, 2 * channels * pairs_a_row),
                (pair.index, 2 * channels),
            )
            to_values = (row.index, source.pitch), (pair.index, 2)
            for pixel, group in outputs:
                factors = at(
                    weights,
                    _PAIRS,
                    channel,
                    layer.start + channels + 2 * LANES * group,
                    *to_weights,
                )
                inputs = at(
                    values, _PAIR, window, pixel * layer.stride * source.channels, *to_values
                )
                both = repeat(
                    builder, builder.load(builder.bitcast(inputs, WORD.as_pointer()), align=2)
                )
                products = builder.mul(
                    builder.sext(builder.load(factors, align=2), _PRODUCTS),
                    builder.sext(builder.bitcast(both, _PAIRS), _PRODUCTS),
                )
                summed = sums[pixel, group]
                builder.store(
                    builder.add(
                        builder.load(summed), products if _ARM else _add_pairs(builder, products)
                    ),
                    summed,
                )
        for pixel, group in outputs:
            summed = builder.load(sums[pixel, group])
            summed = builder.add(
                _add_pairs(builder, summed) if _ARM else summed, VECTOR(1 << WEIGHT_BITS - 1)
            )
            bias = builder.load(
                at(weights, _OUTPUTS, channel, layer.start + LANES * group), align=2
            )
            value = builder.add(
                builder.ashr(summed, VECTOR(WEIGHT_BITS)), builder.sext(bias, VECTOR)
            )
            value = choose(
                builder, ">", choose(builder, "<", value, VECTOR(2**15 - 1)), VECTOR(-(2**15))
            )
            value = builder.trunc(value, _OUTPUTS)  # saturating to 16 bits first is one instruction
            value = choose(builder, "<", value, _OUTPUTS(MAX_ACTIVATION))
            value = choose(builder, ">", value, _OUTPUTS(0 if layer.rectified else -MAX_ACTIVATION))
            builder.store(
                value,
                at(values, _OUTPUTS, output, pixel * channels + LANES * group, (channel, 1)),
                align=2,
            )

    def tile(
        _typing: Any, weights: Any, values: Any, _window: Any, _output: Any, _channel: Any
    ) -> Any:
        return types.void(weights, values, types.intp, types.intp, types.intp), build

    return intrinsic(tile)


def convolution(layer: Layer) -> Callable[[Array, Array], None]:
    """The kernel that computes this layer, given the weights and the activations."""
    source, result = layer.source, layer.result
    height, width, channels = result.height, result.width, result.channels
    groups = max(
        count
        for count in (1, 2, 4)
        if count <= _SUMS_IN_REGISTERS and channels % (count * LANES) == 0
    )
    tiles_a_row = -(-width // (_SUMS_IN_REGISTERS // groups))
    pixels = -(-width // tiles_a_row)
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
