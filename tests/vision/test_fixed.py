"""The integer stand-ins for real functions, and the arithmetic of outlines."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from edge.vision import fixed, outline
from edge.vision.fixed import DEGREE, NET, ONE, PX
from edge.vision.outline import Outline


@given(st.integers(0, 2**62))
@example(2**62)
@example(2**62 - 1)
@example(3)
def test_square_root_is_exact(value):
    assert fixed.square_root(value) == math.isqrt(value)


@given(st.integers(-(2**40), 2**40))
def test_exp2_saturates_and_is_otherwise_right(exponent):
    real = 2 ** max(min(exponent / NET, 20), -20)
    assert fixed.exp2(exponent) / ONE == pytest.approx(real, rel=2e-4, abs=1 / ONE)


@given(st.integers(1, 2**54 - 1))
def test_log2_is_within_two_steps(value):
    assert fixed.log2(value) / NET == pytest.approx(math.log2(value), abs=2 / NET)


@given(st.integers(-32 * NET, 32 * NET))
def test_logistic(logit):
    assert fixed.logistic(logit) / ONE == pytest.approx(1 / (1 + math.exp(-logit / NET)), abs=2e-3)


@given(st.integers(-(2**20), 2**20), st.integers(-(2**20), 2**20))
def test_direction(x, y):
    angle = fixed.direction(x, y) / DEGREE
    assert 0 <= angle < 360
    assert abs((angle - math.degrees(math.atan2(y, x)) + 180) % 360 - 180) < 0.12


def matrix(shape):
    return np.array([[shape.xx, shape.xy], [shape.xy, shape.yy]], float)


@given(
    st.sampled_from([4 * PX, 30 * PX, 500 * PX]),
    st.lists(st.floats(-0.2, 0.2), min_size=7, max_size=7),
)
def test_placing_an_outline_multiplies_the_matrices(radius, changes):
    stretch, skew, *inner = changes
    base = Outline(2047 * PX, PX, *(round(radius * k) for k in (1 + stretch, skew, 1 - stretch)))
    inner = Outline(
        *(round(ONE * (k + unit)) for k, unit in zip(inner, (0, 0, 1, 0, 1), strict=True))
    )
    placed = outline.place(base, inner)
    product = matrix(base) @ matrix(inner) / ONE
    major, minor, _ = outline.axes_of(placed)
    assert (major, minor) == pytest.approx(np.linalg.svd(product)[1], abs=4)
    assert placed[:2] == pytest.approx(base[:2] + matrix(base) @ inner[:2] / ONE, abs=1)
    assert outline.relative(base, placed) == pytest.approx(inner, abs=0.04 * ONE)
