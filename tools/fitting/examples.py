"""Training examples, cut from scenes by the very kernels that feed the networks in the tracker."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from edge.vision import examine, judge, locate, rays, search, segment, track
from edge.vision.convolution import Plane
from edge.vision.fixed import PX
from edge.vision.jit import Array
from edge.vision.networks import EDGER, FINDER, JUDGE, LOCATOR, RAYS
from edge.vision.outline import UNCHANGED, Outline, circle, place
from edge.vision.workspace import new_work
from tools.fitting.scene import Dice, Scene, ellipse_shape, rotation

Cutter = Callable[[Scene, Dice], Iterator[tuple[Array, Array]]]
_work = new_work()[0]


def _input_of(name: str, plane: Plane) -> Array:
    border = plane.border
    padded = _work[name][plane.start : plane.end].reshape(
        plane.height + 2 * border, -1, plane.channels
    )
    return np.array(padded[border : border + plane.height, border : border + plane.width])


def fixed_outline(centre: Array, shape: Array) -> Outline:
    (x, y), ((xx, xy), (_, yy)) = centre.tolist(), shape.tolist()
    return Outline(
        round(x * PX),
        round(y * PX),
        max(round(xx * PX), PX),
        round(xy * PX),
        max(round(yy * PX), PX),
    )


def _frozen(frame: Array) -> Array:
    view = frame.view()
    view.flags.writeable = False
    return view


def thumbnails(scene: Scene, dice: Dice) -> Iterator[tuple[Array, Array]]:
    """Targets: presence, the centre in cells from the middle, and log2 of the size."""
    height, width = scene.frame.shape
    left, right, top, bottom = (
        round(dice.between(0, 0.15) * side) for side in (width, width, height, height)
    )
    x, y = scene.centre
    if min(x - left, width - right - x, y - top, height - bottom - y) < scene.radius:
        left = right = top = bottom = 0
    frame = np.ascontiguousarray(scene.frame[top : height - bottom, left : width - right])
    search.shrink(_frozen(frame), _work)
    height, width = frame.shape
    along, across = x - left - (width - 1) / 2, y - top - (height - 1) / 2
    if width < height:
        along, across = across, along
    long, short = (
        max(width, height) / search.COLUMNS,
        max(min(width, height), max(width, height) / 2) / search.ROWS,
    )
    size = np.log2(scene.radius / (0.5 * (long * short) ** 0.5))
    yield (
        _input_of("finder", FINDER.input),
        np.array([scene.presence, along / long, across / short, size]),
    )


def _misplaced_circle(scene: Scene, dice: Dice) -> tuple[Array, float]:
    """Near the pupil, as tracking and searching leave it; on the iris; or on any dark place."""
    kind = dice.between(0, 1)
    if kind < 0.42:
        return scene.centre + dice.offset(0.12 * scene.radius), scene.radius * np.exp(
            dice.spread(0.1)
        )
    if kind < 0.75:
        return scene.centre + dice.offset(0.5 * scene.radius), scene.radius * np.exp(
            dice.spread(0.3)
        )
    if kind < 0.81:
        return scene.centre + dice.offset(0.5 * scene.radius), scene.radius * dice.scale(1.5, 4.5)
    height, width = scene.frame.shape
    places = dice.rng.uniform(0, 1, (12, 2)) * (width - 1, height - 1)
    if dice.chance(0.6):
        places = np.clip(
            scene.centre + dice.rng.normal(0, 4 * scene.radius, (12, 2)), 0, (width - 1, height - 1)
        )
    darkest = scene.frame[tuple(places.astype(int).T[::-1])].argmin()
    return places[darkest], scene.radius * dice.scale(0.35, 2)


def views(scene: Scene, dice: Dice) -> Iterator[tuple[Array, Array]]:
    """Targets: the locator's first six outputs, and whether the centre and the shape count."""
    centre, radius = _misplaced_circle(scene, dice)
    radius = max(radius, 1.5)
    locate.look(_frozen(scene.frame), fixed_outline(centre, np.eye(2) * radius), _work)
    right, down = (scene.centre - centre) / radius
    (xx, xy), (_, yy) = scene.shape.tolist()
    mean = (xx + yy) / 2
    size, distance = np.log2(mean / radius), np.hypot(right, down)
    near = min(max(min((2.2 - distance) / 0.8, (1.7 - abs(size)) / 0.6), 0), 1)
    placed = float(distance < 2 and abs(size) < 2 and scene.presence > 0)
    targets = [
        scene.presence * near,
        right,
        down,
        size,
        (xx - yy) / 2 / mean,
        xy / mean,
        placed,
        placed * scene.exact,
    ]
    yield _input_of("locator", LOCATOR.input), np.array(targets)


_DIRECTIONS = np.stack([np.cos(rays.TURNS), np.sin(rays.TURNS)])


def _jostled(centre: Array, shape: Array, amount: float, dice: Dice) -> tuple[Array, Array]:
    turn = rotation(dice.angle())
    root = turn @ np.diag(np.exp(dice.offset(0.4 * amount) + dice.spread(0.3 * amount))) @ turn.T
    return centre + shape @ dice.offset(amount), root @ shape @ root


def strips(scene: Scene, dice: Dice) -> Iterator[tuple[Array, Array]]:
    """Targets for each ray: the edge's distance beyond the outline, and whether it has one."""
    frame, pupil = _frozen(scene.frame), scene.presence > 0
    if pupil and not scene.exact:
        return
    centre, shape = scene.centre, scene.shape
    if not pupil or dice.chance(0.06):
        centre, radius = _misplaced_circle(scene, dice)
        shape = ellipse_shape(
            radius * dice.scale(1, 1.3), radius * dice.scale(0.7, 1), dice.angle()
        )
    likely = fixed_outline(*_jostled(centre, shape, dice.scale(0.03, 0.25), dice))
    segment.crop(frame, likely, _work)
    found = segment.segment(segment.GMM if dice.chance(0.15) else segment.FCM, _work)
    if dice.chance(0.4):  # an outline that hugs a lid, whose edge then looks like the pupil's
        x, y, xx, xy, yy = np.array(place(likely, found.outline)) / PX
        share = min(dice.between(0.4, 1.3), 1)
        centre = centre + share * ((x, y) - centre)
        shape = shape + share * (np.array([[xx, xy], [xy, yy]]) - shape)
    # Seldom spot on, or the edger would learn to favour the outline that it is given.
    centre, shape = _jostled(centre, shape, dice.scale(0.035, 0.16), dice)
    rays.cast_rays(frame, fixed_outline(centre, shape), found.pupil_grey, found.iris_grey, _work)
    inverse = np.linalg.inv(scene.shape)
    start, steps = inverse @ (centre - scene.centre), inverse @ shape @ _DIRECTIONS
    reach = np.ones(RAYS)
    if pupil and start @ start < 1:
        along, length = start @ steps, (steps * steps).sum(axis=0)
        reach = (np.sqrt(along * along + length * (1 - start @ start)) - along) / length - 1
    yield _input_of("edger", EDGER.input), np.stack([reach, abs(reach) < 0.5])


def collect(cutter: Cutter, scenes: Iterable[Scene], each: int, dice: Dice) -> tuple[Array, Array]:
    inputs, targets = zip(
        *(example for scene in scenes for _ in range(each) for example in cutter(scene, dice)),
        strict=True,
    )
    return np.stack(inputs), np.array(targets, np.float32)


def verdicts(model: Array) -> Cutter:
    """Evidence from every way that the tracker comes to look at a place. Target: was it right?"""
    weights = model[0]

    def leads(scene: Scene, frame: Array, dice: Dice) -> Iterator[judge.Lead]:
        search.search(frame, weights, _work)
        guesses = [search.next_candidate(frame, _work) for _ in range(track.LOOKS - 1)]
        best, best_logit = guesses[0]
        for guess, logit in [*guesses, (circle(best.x, best.y, 2 * best.xx), best_logit)]:
            if logit >= track.PROMISING:
                yield examine.follow_up(frame, guess, judge.SEARCHED, logit, weights, _work)
        centre, radius = _misplaced_circle(scene, dice)
        yield examine.follow_up(
            frame, fixed_outline(centre, np.eye(2) * radius), judge.LOCATED, 0, weights, _work
        )
        centre, shape = _jostled(scene.centre, scene.shape, 0.04, dice)
        centre = centre + dice.offset(scene.radius * dice.scale(0.02, 1.5))
        _work["last_blob"] = UNCHANGED
        yield judge.Lead(fixed_outline(centre, shape), judge.CARRIED, 0, 0)

    def cut(scene: Scene, dice: Dice) -> Iterator[tuple[Array, Array]]:
        frame = _frozen(scene.frame)
        for lead in leads(scene, frame, dice):
            if (
                lead.source != judge.CARRIED
                and _work["locator"][locate.OUTPUT + locate.PRESENCE] < examine.ABSENT
            ):
                continue
            segment.crop(frame, lead.likely, _work)
            for method in (segment.FCM, segment.GMM):
                finding = examine.measure(frame, lead, method, weights, _work)
                if finding.method:
                    yield (
                        _input_of("judge", JUDGE.input),
                        np.array([_rightness(finding.outline, scene)]),
                    )
                if finding.logit >= examine.GOOD or lead.source == judge.CARRIED:
                    break

    return cut


def _rightness(outline: Outline, scene: Scene) -> float:
    """Right is of about the size, and within the label's tolerance or a quarter radius."""
    distance = np.hypot(outline.x / PX - scene.centre[0], outline.y / PX - scene.centre[1])
    size = (outline.xx * outline.yy - outline.xy**2) ** 0.5 / PX / scene.radius
    placed = distance <= (scene.tolerance_px or max(0.25 * scene.radius, 1.5))
    return float(scene.presence * placed * (abs(size - 1) <= 0.35))
