from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hw.errors import PupiledgeError
from tools.options import TrackingMethod
from tools.simulator import options


def eval(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="A labelled folder, or a folder of them."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Score a simulated scenario instead.")
    ] = None,
    method: Annotated[
        TrackingMethod,
        typer.Option(case_sensitive=False, help="The tracker, or one paper's own pipeline."),
    ] = TrackingMethod.DEFAULT,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    seed: options.SeedOption = None,
    size: options.SizeOption = None,
) -> None:
    """Score the tracker against labels, or against the simulator's truth."""
    from tools.detectors import load_detector
    from tools.evaluation import labels, report, scoring
    from tools.progress import with_progress

    if folder and scenario is None:
        if seed is not None or size:
            raise PupiledgeError("--seed and --size go with --scenario")
        sets = [labels.read_set(path) for path in labels.find_sets(folder)]
        scores = [
            scoring.score_set(
                each,
                partial(load_detector, method),
                with_progress(each.frames(), each.name, len(each.entries)),
            )
            for each in sets
        ]
    elif scenario and not folder:
        from tools.evaluation.scenarios import score_scenario

        played = options.chosen_scenario(scenario, seed)
        settings = options.chosen_settings(None, size)
        scores = [score_scenario(Path(scenario).stem, played, settings, load_detector(method))]
    else:
        raise PupiledgeError("give either a labelled FOLDER or --scenario NAME")
    print(report.as_json(scores, method) if json else report.as_tables(scores))
