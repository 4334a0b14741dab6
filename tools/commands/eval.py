from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hw.errors import PupiledgeError
from tools.options import Geometry, TrackingMethod
from tools.simulator import options

TRIALS = ("gaze", "slip", "events")
TRIAL_FPS = 100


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
    wearers: Annotated[int, typer.Option(min=1, max=1000, help="For gaze, slip and events.")] = 20,
    fps: Annotated[
        int | None, typer.Option(min=10, max=250, help="Default: 200, or 100 for many wearers.")
    ] = None,
    geometry: Annotated[
        Geometry, typer.Option(case_sensitive=False, help="For gaze and slip.")
    ] = Geometry.STATED,
) -> None:
    """Score the tracker against labels, or against the simulator's truth.

    The scenarios gaze, slip and events are trials of many wearers and mountings.
    """
    from msgspec.structs import replace

    from tools.detectors import load_detector
    from tools.evaluation import labels, report, scoring
    from tools.progress import with_progress

    if folder and scenario is None:
        if seed is not None or size or fps:
            raise PupiledgeError("--seed, --size and --fps go with --scenario")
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
        from tools.evaluation import wearers as many
        from tools.evaluation.scenarios import score_scenario

        name, settings = scenario.lower(), options.chosen_settings(None, size)
        rate = fps or (TRIAL_FPS if name in TRIALS else settings.camera.fps)
        settings = replace(
            settings,
            camera=replace(settings.camera, fps=rate),
            tracker=replace(settings.tracker, method=method.value),
        )
        if name in TRIALS:
            load_detector(method)  # Compiles once, for all the wearers' processes.
            seeds = range(seed or 0, (seed or 0) + wearers)
            trials = many.run_trials(name, seeds, settings, geometry)
            print((many.as_json if json else many.as_table)(name, trials))
            return
        played = options.chosen_scenario(scenario, seed)
        scores = [score_scenario(Path(scenario).stem, played, settings, load_detector(method))]
    else:
        raise PupiledgeError("give either a labelled FOLDER or --scenario NAME")
    print(report.as_json(scores, method) if json else report.as_tables(scores))
