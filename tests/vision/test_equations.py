"""Each kernel against a plain float version of its equations, at ordinary and extreme inputs."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from edge.vision import conic, enhance, fcm, gmm, histogram, mask, sampling
from edge.vision.convolution import MAX_ACTIVATION, WEIGHT_BITS
from edge.vision.fixed import GREY, GRID, NET, ONE, PX, WHITE
from edge.vision.networks import NETWORKS, RAYS
from edge.vision.outline import MAX_AXIS, UNCHANGED, Outline
from edge.vision.rays import MAX_REACH, TURNS
from edge.vision.workspace import new_work, shipped_model

FULL = mask.MAX_SIDE**2 * histogram.WEIGHT
"""The most that a histogram can hold."""


@pytest.fixture
def work():
    return new_work()[0]


def humps(bins, *parts):
    levels = (np.arange(bins) + 0.5) / bins
    shape = sum(
        mass * np.exp(-0.5 * ((levels - mean) / sigma) ** 2) / sigma for mass, mean, sigma in parts
    )
    return np.round(shape / shape.sum() * FULL)


HISTOGRAMS = {
    "eye": humps(16, (4, 0.1, 0.04), (4, 0.5, 0.08), (1, 0.85, 0.1)),
    "fine": humps(128, (1, 0.08, 0.02), (4, 0.4, 0.07), (3, 0.8, 0.1)),
    "faint": np.ceil(humps(16, (4, 0.1, 0.04), (4, 0.5, 0.08), (2, 0.85, 0.1)) / 2000),
    "flat": np.full(128, FULL // 128),
    "ends": np.array([FULL // 3, *[0] * 6, FULL // 3, *[0] * 7, FULL // 3]),
}
START = np.array([0.0625, 0.4375, 0.8125])


def load(work, counts, centres):
    work["counts"][: len(counts)] = counts
    work["centres"][: len(centres)] = centres * ONE
    return (np.arange(len(counts)) + 0.5) / len(counts)


@pytest.mark.parametrize("name", HISTOGRAMS)
@pytest.mark.parametrize("centres", [START, np.linspace(0.05, 0.9, 5)], ids=["three", "five"])
def test_fcm(work, name, centres):
    counts = HISTOGRAMS[name]
    levels = load(work, counts, centres)
    for _ in range(fcm.cluster_fuzzily(len(counts), len(centres), 6, work)):
        nearness = 1 / ((levels - centres[:, None]) ** 2 + 1e-12)
        pull = counts * (nearness / nearness.sum(axis=0)) ** 2
        centres = pull @ levels / pull.sum(axis=1)
    held = pull.sum(axis=1) > 0.01 * counts.sum()  # an empty cluster may lie anywhere
    assert (work["centres"][: len(centres)] / ONE)[held] == pytest.approx(centres[held], abs=0.004)


@pytest.mark.parametrize("name", HISTOGRAMS)
def test_gmm(work, name):
    counts, means = HISTOGRAMS[name], START
    levels = load(work, counts, means)
    masses, variances = np.ones(3), np.full(3, 0.01)

    def log_density(at):
        return (np.log(masses) - 0.5 * np.log(variances))[:, None] - (at - means[:, None]) ** 2 / (
            2 * variances[:, None]
        )

    for _ in range(8):
        shares = np.exp(log_density(levels) - log_density(levels).max(axis=0))
        pull = counts * shares / shares.sum(axis=0)
        masses = pull.sum(axis=1)
        means = pull @ levels / masses
        variances = np.maximum(pull @ levels**2 / masses - means**2, 0.5 / len(counts) ** 2)
    between = np.linspace(means[0], means[1], 2000)
    crossing = between[np.argmax(log_density(between)[1] > log_density(between)[0])]

    gmm.fit_mixture(len(counts), 8, work)
    assert work["centres"][:3] / ONE == pytest.approx(means, abs=0.003)
    assert np.sqrt(work["variances"][:3]) / ONE == pytest.approx(np.sqrt(variances), abs=0.003)
    threshold = gmm.least_error_threshold(len(counts), work)[1] / ONE
    assert threshold == pytest.approx(crossing, abs=0.003 + 0.5 / len(counts))


@pytest.mark.parametrize("index", [0, 15])
def test_clusterings_of_a_single_bin_stay_in_range(work, index):
    for cluster in (
        lambda: fcm.cluster_fuzzily(16, 3, 50, work),
        lambda: gmm.fit_mixture(16, 50, work),
    ):
        levels = load(work, np.eye(16)[index] * FULL, START)
        cluster()
        centres = work["centres"][:3] / ONE
        assert ((centres >= 0) & (centres <= 1)).all()
        assert abs(centres - levels[index]).min() < 0.002


def test_crossover_is_where_the_weighted_memberships_meet():
    radii, sigma = np.array([0, 1, 1.5, 2.5]), 0.7
    share = fcm.crossover_shares(radii, sigma) / ONE
    weight = np.exp((radii**2 - 1) / (2 * sigma**2))
    assert np.sqrt(weight) * share == pytest.approx(1 - share, abs=0.003)


@pytest.mark.parametrize("brightest", [1, WHITE])
def test_histogram(work, brightest):
    rng = np.random.default_rng(0)
    samples = rng.integers(0, brightest + 1, 64 * 64).astype(np.int16)
    weights = rng.integers(0, histogram.WEIGHT + 1, 64 * 64).astype(np.int16)
    levels = histogram.own_range(samples, len(samples), 16)
    histogram.fill_histogram(samples, weights, levels, work)
    expected, _ = np.histogram(
        np.minimum(samples, levels.span - 1), 16, (0, levels.span), weights=weights.astype(int)
    )
    assert work["counts"][:16].sum() == weights.sum()
    assert np.cumsum(work["counts"][:16]) == pytest.approx(
        np.cumsum(expected), abs=0.005 * weights.sum()
    )


@pytest.mark.parametrize("terms", [conic.CIRCLE, conic.ELLIPSE])
@pytest.mark.parametrize("case", ["noisy", "lid", "outermost", "innermost", "jagged"])
def test_conic_fit(work, terms, case):
    rng = np.random.default_rng(1)
    reach = 0.15 * np.cos(TURNS + 1) + 0.08 * np.cos(2 * TURNS + 2) + rng.normal(0, 0.01, RAYS)
    doubt = rng.uniform(0.005, 0.03, RAYS)
    if case == "lid":
        reach[:9], doubt[:9] = -0.3, 0.2
    elif case != "noisy":
        sign = {"outermost": 1, "innermost": -1, "jagged": (-1) ** np.arange(RAYS)}[case]
        reach[:], doubt[:] = sign * MAX_REACH / ONE, 0
    work["reach"], work["doubt"] = np.round(reach * ONE), np.round(doubt * ONE)
    rounds = 1 if case == "jagged" else 3
    fitted = conic.fit_conic(terms, rounds, conic.Prior(UNCHANGED, 0, 0), work)

    x, y = (1 + reach) * np.cos(TURNS), (1 + reach) * np.sin(TURNS)
    basis = np.column_stack([np.ones(RAYS), x, y, x * x - y * y, 2 * x * y])[:, :terms]
    target, misses = x * x + y * y - 1, np.zeros(RAYS)
    for _ in range(rounds):
        root = (
            (doubt + conic.SHARED_DOUBT * doubt**2) ** 2 + misses**2 / 2 + (conic.FINEST / ONE) ** 2
        ) ** -0.5
        solved = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        misses = (target - basis @ solved) / 2
    a, b, c, d, e = np.pad(solved, (0, conic.ELLIPSE - terms))
    form = np.array([[1 - d, -e], [-e, 1 + d]])
    centre = np.linalg.solve(form, [b / 2, c / 2])
    values, vectors = np.linalg.eigh(form / (1 + a + centre @ form @ centre))
    shape = vectors @ np.diag(values**-0.5) @ vectors.T
    assert np.array(fitted) / ONE == pytest.approx([*centre, *shape[0], shape[1, 1]], abs=0.003)


@pytest.mark.parametrize(
    ("side", "outline"),
    [
        (64, Outline(30 * PX + 77, 20 * PX + 3, 9 * PX, 2 * PX, 7 * PX)),
        (32, Outline(-5 * PX, 40 * PX, 9 * PX, 0, 9 * PX)),
        (2048, Outline(2047 * PX, 2047 * PX, MAX_AXIS, MAX_AXIS * 7 // 8, MAX_AXIS)),
    ],
)
def test_sampling_is_bilinear_and_clamped(work, side, outline):
    frame = np.random.default_rng(0).choice([0, 255], (side, side)).astype(np.uint8)
    points = sampling.square_grid(32, 3.0)
    sampling.sample(frame, outline, points, work, work["samples"])
    u, v = points.reshape(2, -1) / GRID
    x, y = (
        np.clip(np.floor(centre + along * u + across * v) / PX, 0, side - 1 - 1 / PX)
        for centre, along, across in (
            (outline.x, outline.xx, outline.xy),
            (outline.y, outline.xy, outline.yy),
        )
    )
    column, row = x.astype(int), y.astype(int)
    expected = sum(
        frame[row + down, column + right]
        * (1 - abs(x - column - right))
        * (1 - abs(y - row - down))
        for down in (0, 1)
        for right in (0, 1)
    )
    assert work["samples"][: len(u)] / GREY == pytest.approx(expected, abs=1 / GREY)


PATCHES = {
    "noise": np.random.default_rng(0).integers(0, 256, (64, 64)),
    "extremes": np.random.default_rng(1).choice([0, 255], (64, 64)),
    "ramp": np.add.outer(np.arange(64), np.arange(64))
    + np.random.default_rng(2).integers(0, 9, (64, 64)),
    "flat": np.full((64, 64), 255),
}


@pytest.mark.parametrize("name", PATCHES)
def test_adaptive_filter(work, name):
    work["patch"] = PATCHES[name].ravel() * GREY
    enhance.filter_reliably(work["patch"], 64, work)
    windows = sliding_window_view(np.pad(PATCHES[name], 2, "edge"), (5, 5)).reshape(-1, 25)
    squares = (windows - (np.median(windows, axis=1) + windows.mean(axis=1))[:, None] / 2) ** 2
    reliable = squares <= squares.mean(axis=1, keepdims=True) + 1e-9
    variance = (squares * reliable).sum(axis=1, keepdims=True) / reliable.sum(axis=1, keepdims=True)
    closeness = np.exp(-np.hypot(*np.mgrid[-2:3, -2:3])).ravel()
    weights = reliable * closeness * np.exp(-squares / (3 * variance + 1e-12))
    expected = (weights * windows).sum(axis=1) / weights.sum(axis=1)
    assert work["patch"] / GREY == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("name", ["noise", "ramp"])
def test_clahe_matches_opencv(work, name):
    work["patch"] = PATCHES[name].ravel() * GREY
    enhance.equalise(work["patch"], 64, work)
    clahe = cv2.createCLAHE(enhance.CLIP_LIMIT, (enhance.TILES, enhance.TILES))
    # OpenCV spreads the clipped excess in whole counts, and puts tiles' middles half a pixel later.
    difference = work["patch"] / GREY - clahe.apply(PATCHES[name].astype(np.uint8)).ravel()
    assert abs(difference).mean() < 4


def to_bits(image):
    return (
        np.packbits(np.pad(image, (0, 64 - len(image))), axis=1, bitorder="little")
        .view(np.uint64)
        .ravel()
    )


@settings(max_examples=60)
@given(st.sampled_from([16, 64]), st.sampled_from([0.0, 0.3, 0.6, 0.9, 1.0]), st.integers(0, 999))
def test_morphology_and_components_match_opencv(side, density, seed):
    image = (np.random.default_rng(seed).random((side, side)) < density).astype(np.uint8)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    for ours, theirs in ((mask.erode, cv2.erode), (mask.dilate, cv2.dilate)):
        bits = to_bits(image)
        ours(bits, side)
        assert (bits == to_bits(theirs(image, cross, borderValue=0))).all()
    bits = to_bits(image)
    area = mask.keep_largest(bits, side, bits * 0, bits * 0)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(image, connectivity=4)
    assert area == stats[1:, cv2.CC_STAT_AREA].max(initial=0)
    assert count == 1 or any((bits == to_bits(labels == label)).all() for label in range(1, count))


@pytest.mark.parametrize("axes", [(20, 9), (90, 90)], ids=["ellipse", "everything"])
def test_moments_fill_holes_and_give_the_ellipse(axes):
    whole = cv2.ellipse(np.zeros((64, 64), np.uint8), (35, 28), axes, 30, 0, 360, 1, -1)
    holed = cv2.circle(whole.copy(), (35, 28), 4, 0, -1)
    found, area = mask.moments_outline(to_bits(holed), 64, ONE // 8)
    points = (np.argwhere(whole)[:, ::-1] - 31.5) / 8
    shape = np.array([[found.xx, found.xy], [found.xy, found.yy]]) / ONE
    assert area == len(points)
    assert np.array(found[:2]) / ONE == pytest.approx(points.mean(axis=0), abs=0.001)
    assert shape @ shape == pytest.approx(4 * np.cov(points.T, bias=True), abs=0.02)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("extreme", [False, True])
def test_each_layer_of_the_shipped_networks(work, name, extreme):
    network, weights, values = NETWORKS[name], shipped_model()[0][name], work[name]

    def padded(plane):
        return values[plane.start : plane.end].reshape(
            plane.height + 2 * plane.border, -1, plane.channels
        )

    def inner(plane):
        return padded(plane)[plane.border :, plane.border :][: plane.height, : plane.width]

    rng, image = np.random.default_rng(0), inner(network.input)
    image[:] = (
        rng.choice([-1, 1], image.shape) * MAX_ACTIVATION
        if extreme
        else rng.normal(0, NET, image.shape)
    )
    network.run(weights, values)
    for layer in network.layers:
        channels = layer.result.channels
        biases, paired = np.split(weights[layer.start : layer.end].astype(float), [channels])
        matrix = paired.reshape(-1, channels, 2).transpose(0, 2, 1).reshape(-1, channels)
        assert abs(matrix).sum(axis=0).max() * MAX_ACTIVATION < 2**31  # so no input can overflow
        windows = sliding_window_view(padded(layer.source), (layer.rows, layer.columns), (0, 1))
        windows = windows[:: layer.stride, :: layer.stride].transpose(0, 1, 3, 4, 2)
        expected = windows.reshape(*windows.shape[:2], -1) @ matrix / 2**WEIGHT_BITS + biases
        expected = np.clip(expected, 0 if layer.rectified else -MAX_ACTIVATION, MAX_ACTIVATION)
        assert abs(inner(layer.result) - expected).max() <= 0.5
