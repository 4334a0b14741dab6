"""A coarse picture of the face, which tells a closing lid from other ways to lose a pupil.

A lid changes the middle of the picture. A headset that moves, a light that fails and glare change
all of it.
"""

from edge.gaze.geometry import share, towards
from edge.gaze.workspace import SCENE_SIDE
from edge.vision.fixed import GREY, WHITE, wide
from edge.vision.jit import Array, Record, inlined, kernel

CELLS = SCENE_SIDE**2
SAME_PERCENT = 10
NOISE = 2 * GREY
LIGHT_PERCENT = (72, 150)
"""Of the usual brightness. A lid is brighter than the eye that it covers."""
MIN_SAME_CELLS = CELLS * 3 // 10


@kernel
def look_at_scene(frame: Array, work: Record) -> None:
    for down in range(SCENE_SIDE):
        row = (2 * down + 1) * frame.shape[0] // (2 * SCENE_SIDE)
        for across in range(SCENE_SIDE):
            column = (2 * across + 1) * frame.shape[1] // (2 * SCENE_SIDE)
            total = 0
            for step in range(-2, 2):
                total += wide(frame[row, column + step])
            work.scene[down * SCENE_SIDE + across] = total * (GREY // 4)


@kernel
def is_familiar(work: Record) -> bool:
    same = light = usual_light = 0
    for cell in range(CELLS):
        grey, usual = wide(work.scene[cell]), wide(work.usual_scene[cell])
        same += abs(grey - usual) * 100 <= usual * SAME_PERCENT + NOISE * 100
        light, usual_light = light + grey, usual_light + usual
    least, most = LIGHT_PERCENT
    return same >= MIN_SAME_CELLS and usual_light * least <= light * 100 <= usual_light * most


@inlined
def glare_grey(work: Record) -> int:
    """From which a point is glare and not a lid; out of reach if skin may be as bright."""
    light = 0
    for cell in range(CELLS):
        light += work.usual_scene[cell]
    return WHITE - 8 * GREY if light < CELLS * WHITE * 5 // 8 else WHITE + 1


@inlined
def get_used_to_scene(elapsed_us: int, time_constant_us: int, work: Record) -> None:
    part = share(elapsed_us, time_constant_us)
    for cell in range(CELLS):
        work.usual_scene[cell] = towards(work.usual_scene[cell], work.scene[cell], part)
