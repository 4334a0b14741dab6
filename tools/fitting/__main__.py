"""`python -m tools.fitting`: refit the tracker's weights, and check how well they hold."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import cv2
import numpy as np
import typer

from edge.tracker import Tracker
from edge.vision.workspace import new_model
from hw.errors import InputError
from tools.evaluation.labels import LabelledSet, find_sets, read_set
from tools.evaluation.scoring import Score, score_set
from tools.fitting import checks

if TYPE_CHECKING:
    from tools.fitting.recipe import Workshop

Eyes = Annotated[Path, typer.Argument(help="A folder of labelled sets, as for `pupiledge eval`.")]
Work = Annotated[Path, typer.Option(help="Keeps finished steps (5 GB). Empty it after any edit.")]
Effort = Annotated[float, typer.Option(min=0.001, help="Scales the scenes and steps, for a trial.")]

app = typer.Typer(add_completion=False, no_args_is_help=True)


def _sets(folder: Path) -> list[LabelledSet]:
    return [read_set(path) for path in find_sets(folder)]


def _workshop(folder: Path, effort: float) -> "Workshop":
    try:
        import torch
    except ImportError as error:
        raise InputError(f"fitting needs PyTorch: pip install '.[fit]' ({error})") from error
    from tools.fitting.recipe import Workshop

    # The networks are too small to gain from threads, and denormals slow them tenfold.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    return Workshop(folder, effort)


@app.command()
def fit(
    eyes: Eyes,
    out: Annotated[Path, typer.Option(help="To ship it, copy it to edge/vision.")] = Path(
        "build/weights.npz"
    ),
    work: Work = Path("build/fitting"),
    effort: Effort = 1.0,
) -> None:
    """Fit the weights on painted eyes, then on these sets. Takes about an hour."""
    sets = _sets(eyes)
    out.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(out, **_workshop(work, effort).weights(sets))  # type: ignore[arg-type]
    print(f"wrote {out}")


@app.command()
def hold_out(eyes: Eyes, work: Work = Path("build/fitting"), effort: Effort = 1.0) -> None:
    """Score each set with weights that never saw it, and with weights that saw no real eye."""
    sets, workshop = _sets(eyes), _workshop(work, effort)

    def score(one: LabelledSet, seen: list[LabelledSet]) -> Score:
        return score_set(one, partial(Tracker, model=new_model(workshop.weights(seen))))

    rows = {
        "fitted on painted eyes alone": [score(one, []) for one in sets],
        "fitted without the set scored": [
            score(one, [other for other in sets if other is not one]) for one in sets
        ],
    }
    print(checks.markdown(rows))


@app.command()
def stress(eyes: Eyes) -> None:
    """Score the shipped weights on rotated, mirrored, rescaled and degraded copies."""
    print(checks.markdown(checks.on_altered_copies(_sets(eyes))))


@app.command()
def ablate(eyes: Eyes) -> None:
    """Score the tracker with one stage switched at a time."""
    sets = _sets(eyes)
    print(checks.markdown(checks.ablations(sets)), checks.fallback_use(sets), sep="\n\n")


if __name__ == "__main__":
    try:
        app()
    except InputError as error:
        raise SystemExit(str(error)) from error
