"""The renderer's per-pixel work.

All of it stays in this one file, because numba's cache notices an edit only to the file that
defines a kernel. Lengths are millimetres, in the head frame that `rig.py` describes.
"""

from collections.abc import Callable
from contextlib import suppress
from math import exp, hypot, sqrt
from typing import NamedTuple, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Image = NDArray[np.float32]

CORNEA_INDEX = 1.336
FACE_FRONT_MM = 24.0
"""No part of the face stands further forward."""
IRIS_TEXTURE_HOLE = 0.3
"""The pupil's share of the iris texture's radius; the rest stretches as the pupil dilates."""


Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy", forceinline=True)(
        function
    )
    with suppress(RuntimeError):  # nowhere to write a cache: compile on each start instead
        compiled.enable_caching()
    return cast(Callable[Arguments, Result], compiled)


class Pinhole(NamedTuple):
    """`rays @ (x_px, y_px, 1)` is the direction from `origin` through that pixel."""

    origin: Floats
    rays: Floats


class Globe(NamedTuple):
    """Two spheres and the iris plane, in the eye's own frame, whose z is the optical axis."""

    radius: float
    cornea_radius: float
    cornea_z: float
    limbus_radius: float
    iris_z: float
    pupil_x: float
    pupil_y: float
    pupil_radius: float
    pupil_albedo: float
    sclera_albedo: float


class Lids(NamedTuple):
    """Two arches that meet at the corners of the eye."""

    half_width: float
    corner_y: float
    slope: float
    skew: float
    lower: float
    gap: float
    liner: float
    liner_width: float


@kernel
def smoothstep(start: float, end: float, value: float) -> float:
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@kernel
def unit(x: float, y: float, z: float) -> tuple[float, float, float]:
    scale = 1 / sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@kernel
def ray_through(rays: Floats, x: float, y: float) -> tuple[float, float, float]:
    return unit(
        rays[0, 0] * x + rays[0, 1] * y + rays[0, 2],
        rays[1, 0] * x + rays[1, 1] * y + rays[1, 2],
        rays[2, 0] * x + rays[2, 1] * y + rays[2, 2],
    )


@kernel
def face_height(x: float, y: float, nose_side: float) -> float:
    """The lids' dome over the eyeball, blended into brow, cheek, nose and temple."""
    dome = 13.4 - x * x * (1 / 46) - y * y * (1 / 30)
    nasal = x * nose_side
    socket = (
        7.0
        + 6.5 * smoothstep(7.0, 24.0, y)
        + 4.0 * smoothstep(6.0, 26.0, -y)
        + 8.0 * smoothstep(12.0, 32.0, nasal)
        - 9.0 * smoothstep(8.0, 42.0, -nasal)
    )
    return 0.5 * (dome + socket + sqrt((dome - socket) ** 2 + 3.0))


@kernel
def lid_margins(lids: Lids, x: float) -> tuple[float, float]:
    """Heights of the lower and upper margins. They cross at the corners."""
    across = x / lids.half_width
    arch = 1 - across * across
    lower = lids.corner_y + lids.slope * x + lids.lower * max(arch, -0.2)
    return lower, lower + lids.gap * arch * max(1 + lids.skew * across, 0.2)


@kernel
def lid_clearance(face: Image, lids: Lids, pixels: Floats) -> Floats:
    clearance = np.full(len(pixels), -1.0)
    for point in range(len(pixels)):
        x, y = pixels[point, 0] + 0.5, pixels[point, 1] + 0.5
        if 0 <= x < face.shape[2] and 0 <= y < face.shape[1]:
            lower, upper = lid_margins(lids, face[0, int(y), int(x)])
            height = face[1, int(y), int(x)]
            clearance[point] = min(upper - height, height - lower)
    return clearance


@kernel
def light_face(
    x: float, y: float, z: float, nose_side: float, origin: Floats, leds: Floats
) -> tuple[float, float]:
    """Diffuse and glossy light per square millimetre, as the mean over the LEDs."""
    step = 0.05
    height = face_height(x, y, nose_side)
    nx, ny, nz = unit(
        height - face_height(x + step, y, nose_side),
        height - face_height(x, y + step, nose_side),
        step,
    )
    vx, vy, vz = unit(origin[0] - x, origin[1] - y, origin[2] - z)
    diffuse = gloss = 0.0
    for led in range(len(leds)):
        lx, ly, lz = leds[led, 0] - x, leds[led, 1] - y, leds[led, 2] - z
        falloff = 1 / (lx * lx + ly * ly + lz * lz)
        lx, ly, lz = unit(lx, ly, lz)
        # Infrared scatters far under the skin, so light wraps past the terminator.
        diffuse += falloff * max(0.3 + 0.7 * (nx * lx + ny * ly + nz * lz), 0.05)
        hx, hy, hz = unit(lx + vx, ly + vy, lz + vz)
        gloss += falloff * max(nx * hx + ny * hy + nz * hz, 0.0) ** 48
    return diffuse / len(leds), gloss / len(leds)


@kernel
def trace_face(
    camera: Pinhole, leds: Floats, nose_side: float, columns: Floats, rows: Floats
) -> Image:
    """Planes of face x, face y, diffuse light, glossy light and presence, on a grid of pixels."""
    planes = np.zeros((5, len(rows), len(columns)), np.float32)
    ox, oy, oz = camera.origin[0], camera.origin[1], camera.origin[2]
    for row in range(len(rows)):
        for column in range(len(columns)):
            dx, dy, dz = ray_through(camera.rays, columns[column], rows[row])
            reach = max(oz - FACE_FRONT_MM, 0.0) / max(-dz, 0.05)
            for _ in range(48):
                gap = oz + reach * dz - face_height(ox + reach * dx, oy + reach * dy, nose_side)
                reach += 0.8 * gap
                if abs(gap) < 0.004 or reach > 1000:
                    break
            x, y, z = ox + reach * dx, oy + reach * dy, oz + reach * dz
            presence = smoothstep(70.0, 45.0, hypot(x, y))
            diffuse, gloss = light_face(x, y, z, nose_side, camera.origin, leds)
            planes[0, row, column] = x
            planes[1, row, column] = y
            planes[2, row, column] = diffuse
            planes[3, row, column] = gloss
            planes[4, row, column] = presence
    return planes


@kernel
def sphere_reach(
    ox: float, oy: float, oz: float, dx: float, dy: float, dz: float, radius: float
) -> float:
    """How far a ray runs to a sphere about the origin; negative if it misses."""
    along = -(ox * dx + oy * dy + oz * dz)
    inside = along * along - (ox * ox + oy * oy + oz * oz) + radius * radius
    return along - sqrt(inside) if inside > 0 else -1.0


@kernel
def through_cornea(
    globe: Globe, origin: tuple[float, float, float], ray: tuple[float, float, float]
) -> tuple[float, float, float]:
    """Where a ray enters the cornea, off its axis, and lands on the iris, from the pupil."""
    ox, oy, oz = origin[0], origin[1], origin[2] - globe.cornea_z
    dx, dy, dz = ray
    reach = sphere_reach(ox, oy, oz, dx, dy, dz, globe.cornea_radius)
    x, y, z = ox + reach * dx, oy + reach * dy, oz + reach * dz
    if reach < 0 or z < 0:
        return globe.radius, globe.radius, globe.radius
    ratio, curvature = 1 / CORNEA_INDEX, 1 / globe.cornea_radius
    incidence = -(dx * x + dy * y + dz * z) * curvature
    bend = (ratio * incidence - sqrt(1 - ratio * ratio * (1 - incidence * incidence))) * curvature
    dx, dy, dz = ratio * dx + bend * x, ratio * dy + bend * y, ratio * dz + bend * z
    depth = (globe.iris_z - globe.cornea_z - z) / min(dz, -0.01)
    return sqrt(x * x + y * y), x + depth * dx - globe.pupil_x, y + depth * dy - globe.pupil_y


@kernel
def past_pupil(globe: Globe, ripples: NDArray[np.complex128], x: float, y: float) -> float:
    """How far outside the pupil's edge a point of the iris plane lies."""
    distance = sqrt(x * x + y * y) + 1e-9
    direction = complex(x / distance, y / distance)
    wave, radius = direction, 1.0
    for ripple in ripples:
        wave *= direction
        radius += (ripple * wave).real
    return distance - globe.pupil_radius * radius


@kernel
def bilinear(texture: Image, x: float, y: float) -> float:
    """`x` and `y` run from -1 to 1 across a square texture."""
    half = 0.5 * (len(texture) - 2)
    x, y = (min(max(x, -1.0), 1.0) + 1) * half, (min(max(y, -1.0), 1.0) + 1) * half
    column, row = int(x), int(y)
    x, y = x - column, y - row
    top = texture[row, column] * (1 - x) + texture[row, column + 1] * x
    bottom = texture[row + 1, column] * (1 - x) + texture[row + 1, column + 1] * x
    return float(top * (1 - y) + bottom * y)


@kernel
def pupil_cover(
    globe: Globe, ripples: NDArray[np.complex128], camera: Pinhole, x: float, y: float
) -> float:
    """The share of a pixel that the pupil fills, from the edge's distance in pixels."""
    origin = (camera.origin[0], camera.origin[1], camera.origin[2])
    _, ix, iy = through_cornea(globe, origin, ray_through(camera.rays, x, y))
    here = past_pupil(globe, ripples, ix, iy)
    _, ix, iy = through_cornea(globe, origin, ray_through(camera.rays, x + 0.01, y))
    right = past_pupil(globe, ripples, ix, iy)
    _, ix, iy = through_cornea(globe, origin, ray_through(camera.rays, x, y + 0.01))
    below = past_pupil(globe, ripples, ix, iy)
    per_pixel = 100 * hypot(right - here, below - here) + 1e-9
    return min(max(0.5 - here / per_pixel, 0.0), 1.0)


@kernel
def paint_eyeball(
    albedo: Image,
    opening: Image,
    camera: Pinhole,
    globe: Globe,
    ripples: NDArray[np.complex128],
    iris: Image,
    pixel_mm: float,
    weight: float,
) -> None:
    """Add one instant's view of the eyeball, wherever the lids are open."""
    origin = (camera.origin[0], camera.origin[1], camera.origin[2])
    rays = camera.rays
    edge_band = 1.5 * pixel_mm + 0.08 * globe.pupil_radius
    stretch = (1 - IRIS_TEXTURE_HOLE) / (globe.limbus_radius - globe.pupil_radius)
    for y in range(albedo.shape[0]):
        for x in range(albedo.shape[1]):
            if opening[y, x] == 0:
                continue
            entry, ix, iy = through_cornea(globe, origin, ray_through(rays, x, y))
            clear = smoothstep(globe.limbus_radius + 0.15, globe.limbus_radius - 0.55, entry)
            value = globe.sclera_albedo
            if clear > 0:
                distance = sqrt(ix * ix + iy * iy) + 1e-9
                outside = distance - globe.pupil_radius
                seen = globe.pupil_albedo
                if outside > -edge_band:
                    scale = (IRIS_TEXTURE_HOLE + max(outside, 0.0) * stretch) / distance
                    seen = bilinear(iris, ix * scale, iy * scale)
                if abs(outside) < edge_band:
                    seen += (globe.pupil_albedo - seen) * pupil_cover(globe, ripples, camera, x, y)
                value += (seen - value) * clear
            albedo[y, x] += value * weight * opening[y, x]


@kernel
def paint_lids(
    albedo: Image, opening: Image, skin: Image, face: Image, lids: Lids, edge_mm: float
) -> None:
    """Fill `albedo` with the skin's share of each pixel, and `opening` with the eyeball's."""
    for y in range(albedo.shape[0]):
        for x in range(albedo.shape[1]):
            across, height = face[0, y, x], face[1, y, x]
            lower, upper = lid_margins(lids, across)
            above, below = height - upper, lower - height
            outside = max(above, below)
            if outside > 2.5 * lids.liner_width + edge_mm:
                albedo[y, x], opening[y, x] = skin[y, x], 0
                continue
            corner = abs(across) / lids.half_width
            line = smoothstep(1.2, 0.8, corner) * lids.liner
            if above > below:
                line *= smoothstep(2.5 * lids.liner_width, 0.4 * lids.liner_width, above)
            else:
                # A pale wet rim lies between the eyeball and the lower lashes.
                line *= 0.6 * smoothstep(1.6 * lids.liner_width, 0.7 * lids.liner_width, below)
                line *= smoothstep(0.1, 0.6, below)
            is_open = min(max(0.5 - outside / edge_mm, 0.0), 1.0)
            if lids.gap < edge_mm:
                is_open *= lids.gap / edge_mm
            shadow = (
                (0.55 + 0.45 * smoothstep(-0.2, 1.8, -above))
                * (0.8 + 0.2 * smoothstep(-0.1, 0.6, -below))
                * (0.65 + 0.35 * smoothstep(1.0, 0.6, corner))
            )
            albedo[y, x] = skin[y, x] * (1 - line) * (1 - is_open)
            opening[y, x] = is_open * shadow


@kernel
def paint_lashes(
    shade: Image, origin: Floats, to_pixel: Floats, lashes: Floats, lids: Lids, nose_side: float
) -> None:
    """Add the optical depth of each lash, a parabola that leaves a lid's margin.

    A row of `lashes` holds: is it upper, root x, root offset, length, sideways lean, rise,
    curl and thickness.
    """
    height, width = shade.shape
    droop = 0.9 * smoothstep(9.0, 0.0, lids.gap)
    for lash in lashes:
        is_upper, root_x, offset, length, lean, rise, curl, thickness = lash
        lower, upper = lid_margins(lids, root_x)
        root_y = upper + offset if is_upper else lower - offset
        root_z = face_height(root_x, root_y, nose_side)
        rise -= droop * is_upper
        last_x = last_y = 0.0
        for joint in range(7):
            run = length * joint / 6
            x = root_x + run * lean * (0.6 + joint / 12) - origin[0]
            y = root_y + run * (rise + curl * joint / 6) - origin[1]
            z = root_z + run * (0.9 - joint / 24) - origin[2]
            depth = to_pixel[2, 0] * x + to_pixel[2, 1] * y + to_pixel[2, 2] * z
            if depth < 2:
                break
            px = (to_pixel[0, 0] * x + to_pixel[0, 1] * y + to_pixel[0, 2] * z) / depth
            py = (to_pixel[1, 0] * x + to_pixel[1, 1] * y + to_pixel[1, 2] * z) / depth
            span = hypot(px - last_x, py - last_y) if joint else 0.0
            dots = int(span) + 1
            ink = thickness * (1.15 - joint / 7) * span / (dots * depth)
            for dot in range(dots if joint else 0):
                at_x = last_x + (px - last_x) * dot / dots
                at_y = last_y + (py - last_y) * dot / dots
                if 0 <= at_x < width - 1 and 0 <= at_y < height - 1:
                    column, row = int(at_x), int(at_y)
                    right, down = at_x - column, at_y - row
                    shade[row, column] += ink * (1 - right) * (1 - down)
                    shade[row, column + 1] += ink * right * (1 - down)
                    shade[row + 1, column] += ink * (1 - right) * down
                    shade[row + 1, column + 1] += ink * right * down
            last_x, last_y = px, py


@kernel
def paint_spot(
    light: Image, x: float, y: float, sigma_x: float, sigma_y: float, peak: float
) -> None:
    """Add a Gaussian highlight."""
    left, right = max(int(x - 4.5 * sigma_x), 0), min(int(x + 4.5 * sigma_x) + 2, light.shape[1])
    top, bottom = max(int(y - 4.5 * sigma_y), 0), min(int(y + 4.5 * sigma_y) + 2, light.shape[0])
    profile = np.empty(max(right - left, 0), np.float32)
    for column in range(left, right):
        profile[column - left] = exp(-0.5 * ((column - x) / sigma_x) ** 2)
    for row in range(top, bottom):
        strength = peak * exp(-0.5 * ((row - y) / sigma_y) ** 2)
        for column in range(left, right):
            light[row, column] += strength * profile[column - left]


@kernel
def compose(
    out: Image,
    albedo: Image,
    opening: Image,
    highlights: Image,
    lash_shade: Image,
    lighting: Image,
    sheen: Image,
    lash_albedo: float,
) -> None:
    """Light the surfaces, add their reflections, and lay the lashes over both."""
    one, half, lash = np.float32(1), np.float32(0.5), np.float32(lash_albedo)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            dry = max(one - opening[y, x] * np.float32(3), np.float32(0))
            behind = albedo[y, x] * lighting[y, x] + highlights[y, x] + dry * sheen[y, x]
            depth = lash_shade[y, x]
            passed = one / (one + depth * (one + half * depth))
            out[y, x] = behind * passed + lash * lighting[y, x] * (one - passed)


@kernel
def digitise(
    radiance: Image,
    electrons_per_unit: float,
    stray_electrons: float,
    read_variance: float,
    steps_per_electron: float,
    noise: Image,
    row_starts: NDArray[np.int64],
    tone_curve: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    """Count electrons, with shot and read noise, and map the count to a grey level."""
    frame = np.empty(radiance.shape, np.uint8)
    steps = np.empty(radiance.shape[1], np.uint16)
    scale, stray = np.float32(electrons_per_unit), np.float32(stray_electrons)
    floor, gain = np.float32(read_variance), np.float32(steps_per_electron)
    top = np.float32(len(tone_curve) - 1)
    for y in range(radiance.shape[0]):
        draws = noise[row_starts[y] : row_starts[y] + radiance.shape[1]]
        for x in range(radiance.shape[1]):
            electrons = radiance[y, x] * scale + stray
            electrons += np.sqrt(electrons + floor) * draws[x]
            steps[x] = min(max(electrons * gain, np.float32(0)), top)
        for x in range(radiance.shape[1]):
            frame[y, x] = tone_curve[steps[x]]
    return frame
