"""An entry point that repeats one stage, so that `pupiledge bench` can time it without Python."""

import numba

from edge.vision.cache import compile_cached
from edge.vision.conic import ELLIPSE, Prior, fit_conic
from edge.vision.examine import CARRIED_PULL, FIT_ROUNDS
from edge.vision.jit import Array
from edge.vision.judge import CARRIED, Lead, judge
from edge.vision.locate import locate
from edge.vision.outline import UNCHANGED, restore
from edge.vision.rays import cast_rays, find_edges
from edge.vision.report import ARGUMENTS
from edge.vision.search import next_candidate, search
from edge.vision.segment import FCM, GMM, crop, segment

STAGES = ("search", "locate", "crop", "fcm", "gmm", "rays", "edges", "fit", "judge")
SEARCH, LOCATE, CROP, BY_FCM, BY_GMM, RAYS, EDGES, FIT, JUDGE = range(len(STAGES))


def repeat(frame: Array, models: Array, works: Array, stage: int, times: int) -> int:
    """At the pupil that `works` last tracked. The result only keeps the work from being dropped."""
    model, work = models[0], works[0]
    pupil, result = restore(work.last), 0
    crop(frame, pupil, work)
    blob = segment(FCM, work)
    for _ in range(times):
        if stage == SEARCH:
            search(frame, model, work)
            result += next_candidate(frame, work)[1]
        elif stage == LOCATE:
            result += locate(frame, pupil, model, work).x
        elif stage == CROP:
            crop(frame, pupil, work)
        elif stage in (BY_FCM, BY_GMM):
            result += segment(FCM if stage == BY_FCM else GMM, work).outline.xx
        elif stage == RAYS:
            cast_rays(frame, pupil, blob.pupil_grey, blob.iris_grey, work)
        elif stage == EDGES:
            find_edges(model, work)
        elif stage == FIT:
            result += fit_conic(ELLIPSE, FIT_ROUNDS, Prior(UNCHANGED, 1, CARRIED_PULL), work).xx
        else:
            result += judge(
                frame, Lead(pupil, CARRIED, 0, 0), blob, FCM, UNCHANGED, pupil, model, work
            )
    return result


repeat_stage = compile_cached(repeat, (*ARGUMENTS, numba.int64, numba.int64))
