"""Runs a trial for each of many simulated wearers, and reports the means."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import fmean
from typing import Any

import cv2
import msgspec

from edge.settings import Settings
from tools.evaluation.report import aligned
from tools.evaluation.trials import Figures, events_trial, gaze_trial
from tools.options import Geometry
from tools.progress import with_progress
from tools.simulator.renderer import Renderer, prepare_kernels

MAX_PROCESSES = 4
_COUNTS = ("refused", "blinks_in_")
"""Figures that start so are summed."""


def run_trials(
    name: str, seeds: range, settings: Settings, geometry: Geometry
) -> dict[int, Figures]:
    trial = (
        partial(events_trial, settings=settings)
        if name == "events"
        else partial(gaze_trial, settings=settings, geometry=geometry, slips=name == "slip")
    )
    prepare_kernels(Renderer())
    processes = min(os.cpu_count() or 1, MAX_PROCESSES, len(seeds))
    if processes == 1:
        return {seed: trial(seed) for seed in with_progress(seeds, name, len(seeds))}
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The children have a core each.
    pool = ProcessPoolExecutor(processes, get_context("spawn"), cv2.setNumThreads, (0,))
    try:
        return dict(
            zip(seeds, with_progress(pool.map(trial, seeds), name, len(seeds)), strict=True)
        )
    finally:
        pool.shutdown(cancel_futures=True)


def overall(trials: dict[int, Figures]) -> Figures:
    names = dict.fromkeys(name for figures in trials.values() for name in figures)
    columns = {name: [each[name] for each in trials.values() if name in each] for name in names}
    means = {
        name: (sum if name.startswith(_COUNTS) else fmean)(its) for name, its in columns.items()
    }
    if "gaze_error_deg" in columns:
        means["worst_wearer_error_deg"] = max(columns["gaze_error_deg"])
    return means


def _rounded(figures: Figures) -> Figures:
    return {name: round(float(value), 3) for name, value in figures.items()}


def as_json(name: str, trials: dict[int, Figures]) -> str:
    report: dict[str, Any] = {"name": name, "wearers": len(trials), **_rounded(overall(trials))}
    report["each"] = [{"seed": seed, **_rounded(figures)} for seed, figures in trials.items()]
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def as_table(name: str, trials: dict[int, Figures]) -> str:
    rows = [[figure, f"{value:g}"] for figure, value in _rounded(overall(trials)).items()]
    return aligned([[f"{name}: simulated wearers", str(len(trials))], *rows])
