"""The order and length of the fitting: painted eyes first, then a short spell with real ones."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch

from edge.tracker import Tracker
from edge.vision.jit import Array
from edge.vision.networks import NETWORKS
from edge.vision.workspace import new_model
from tools.evaluation.labels import LabelledSet
from tools.fitting import examples, losses, real
from tools.fitting.camera import photograph
from tools.fitting.learning import Examples, Loss, Twin, train
from tools.fitting.painter import paint_eye, paint_no_eye
from tools.fitting.scene import Dice, Scene

Result = TypeVar("Result")
Weights = dict[str, Array]
CHUNK = 5000
"""Scenes made and stored together."""
CLOSE_UP_CHUNKS = range(13, 17)


@dataclass(frozen=True)
class Course:
    loss: Loss
    cutter: examples.Cutter | None
    """None for the judge, whose examples depend on the other networks."""
    chunks: range
    examples_a_scene: int
    batch: int
    rate: float
    painted_steps: int
    real_steps: int


COURSES = {
    "finder": Course(
        losses.finder_loss, examples.thumbnails, range(16), 2, 32, 0.008, 40_000, 4000
    ),
    "locator": Course(losses.locator_loss, examples.views, range(16), 22, 128, 0.006, 60_000, 5000),
    "edger": Course(losses.edger_loss, examples.strips, range(8, 16), 10, 64, 0.01, 50_000, 0),
    # Scenes that no other network has seen, or the judge would learn to trust them too much.
    "judge": Course(losses.judge_loss, None, range(16, 19), 2, 512, 0.01, 6000, 0),
}
REHEARSED_CHUNKS = range(10, 15)
"""Painted scenes that make up half of each batch beside the real ones."""
REAL_SCENES = 4000
"""Variations made of each labelled set."""
REAL_RATE = 0.25
"""Of the first rate: enough to adapt, too little to forget the painted variety."""


def _paint(chunk: int, count: int) -> list[Scene]:
    dice, close_ups = Dice(chunk), chunk in CLOSE_UP_CHUNKS
    return [
        paint_no_eye(dice)
        if close_ups and dice.chance(0.12)
        else photograph(paint_eye(dice, close_ups), dice)
        for _ in range(count)
    ]


class Workshop:
    """Keeps each finished step in a folder, so that an interrupted fit goes on where it stopped."""

    def __init__(self, folder: Path, effort: float = 1.0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.effort = folder, effort
        self._pools: dict[tuple[str, str], Examples] = {}

    def kept(self, name: str, make: Callable[[], Result]) -> Result:
        path = self.folder / f"{name}.pickle"
        if not path.exists():
            path.with_suffix(".part").write_bytes(pickle.dumps(make()))
            path.with_suffix(".part").rename(path)
        return cast(Result, pickle.loads(path.read_bytes()))

    def scaled(self, count: int) -> int:
        return max(round(count * self.effort), 30)

    def _painted_scenes(self, chunks: range) -> Iterator[Scene]:
        for chunk in chunks:
            yield from self.kept(f"scenes-{chunk}", partial(_paint, chunk, self.scaled(CHUNK)))

    def _painted_examples(self, name: str, cutter: examples.Cutter, chunks: range) -> Examples:
        return examples.collect(
            cutter, self._painted_scenes(chunks), COURSES[name].examples_a_scene, Dice(0)
        )

    def _fit(
        self, name: str, title: str, start: Any, pools: Callable[[], Sequence[Examples]]
    ) -> tuple[Any, Array]:
        def fit() -> tuple[Any, Array]:
            torch.manual_seed(0)
            course, twin = COURSES[name], Twin(NETWORKS[name])
            steps, rate = course.painted_steps, course.rate
            if start:
                twin.load_state_dict(start)
                steps, rate = course.real_steps, rate * REAL_RATE
            loss = train(
                twin,
                course.loss,
                pools(),
                self.scaled(steps),
                course.batch,
                rate,
                f"{name}, {title}",
            )
            print(f"{name}, {title}: loss {loss:.3f}", flush=True)
            return twin.state_dict(), twin.integers()

        return self.kept(f"{name}-{title}", fit)

    def _fit_painted(self, name: str, earlier: Weights) -> tuple[Any, Array]:
        course = COURSES[name]
        cutter = course.cutter or examples.verdicts(new_model(earlier))
        return self._fit(
            name, "painted", None, lambda: [self._painted_examples(name, cutter, course.chunks)]
        )

    def painted_weights(self) -> Weights:
        """From no real eye at all."""
        weights: Weights = {}
        for name in COURSES:
            _, weights[name] = self._fit_painted(name, weights)
        return weights

    def _real_scenes(self, labelled: LabelledSet) -> list[Scene]:
        def vary() -> list[Scene]:
            scenes = real.labelled_scenes(
                labelled, Tracker(model=new_model(self.painted_weights()))
            )
            return list(real.varied(scenes, self.scaled(REAL_SCENES), Dice(0)))

        return self.kept(f"scenes-{labelled.name}", vary)

    def _mixed_examples(self, name: str, sets: Sequence[LabelledSet]) -> list[Examples]:
        course = COURSES[name]
        assert course.cutter
        if (name, "") not in self._pools:
            self._pools[name, ""] = self._painted_examples(name, course.cutter, REHEARSED_CHUNKS)
        for labelled in sets:
            if (name, labelled.name) not in self._pools:
                scenes = self._real_scenes(labelled)
                self._pools[name, labelled.name] = examples.collect(
                    course.cutter, scenes, course.examples_a_scene, Dice(0)
                )
        inputs, targets = zip(*(self._pools[name, labelled.name] for labelled in sets), strict=True)
        return [self._pools[name, ""], (np.concatenate(inputs), np.concatenate(targets))]

    def weights(self, sets: Sequence[LabelledSet]) -> Weights:
        """The painted weights, adapted to these sets."""
        weights, title = self.painted_weights(), "+".join(labelled.name for labelled in sets)
        for name, course in COURSES.items():
            if sets and course.real_steps:
                start, _ = self._fit_painted(name, weights)
                _, weights[name] = self._fit(
                    name, title, start, partial(self._mixed_examples, name, sets)
                )
        return weights
