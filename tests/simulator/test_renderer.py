import subprocess
import sys
from math import dist

import numpy as np
import pytest
from msgspec.structs import replace

from tools.simulator.renderer import Renderer
from tools.simulator.rig import Rig
from tools.simulator.sensor import Exposure, Sensor
from tools.simulator.stills import render_still
from tools.simulator.subject import EyeState, Subject

CLEAN = Sensor(noise=0, gamma=1)


def bare(rig):
    """An even iris, with no lashes and no glints, so that darkness measures the pupil's area."""
    renderer = Renderer(rig=rig, sensor=CLEAN)
    renderer.anatomy.iris[:] = 0.6
    renderer.anatomy.lashes[:, -1] = 0
    return renderer


def pupil_share(renderer, state, sweep=None):
    flat = Exposure(led=0, ambient=2)
    dark = renderer.render(state, flat, sweep=sweep).astype(float)
    renderer.anatomy._globe = (globe := renderer.anatomy._globe)._replace(pupil_albedo=0.6)
    filled = renderer.render(state, flat, sweep=sweep).astype(float)
    renderer.anatomy._globe = globe
    share = (filled - dark) / np.maximum(filled, 1)
    share[filled - dark < 3] = 0
    return share / np.median(share[share > 0.8])


def centroid(weights):
    ys, xs = np.indices(weights.shape)
    return (xs * weights).sum() / weights.sum(), (ys * weights).sum() / weights.sum()


@pytest.mark.parametrize(
    "rig", [Rig(), Rig(azimuth_deg=-30, roll_deg=40), Rig(elevation_deg=5, mirrored=True)]
)
@pytest.mark.parametrize("yaw", [-12, 9])
def test_the_traced_pupil_is_where_the_forward_optics_put_it(rig, yaw):
    renderer, state = bare(rig), EyeState(yaw_deg=yaw, pupil_mm=3.5)
    share, truth = pupil_share(renderer, state), renderer.truth(state)
    assert truth.visible == 1
    # A third of the accuracy that the truth is used to measure.
    assert dist(centroid(share), (truth.x_px, truth.y_px)) < 0.033
    assert np.sqrt(share.sum() / np.pi) == pytest.approx(truth.radius_px, rel=0.01)


def test_the_cornea_magnifies_the_pupil_by_about_an_eighth():
    rig = Rig(azimuth_deg=0, elevation_deg=0, distance_mm=200, fov_deg=8)
    radius_mm = Renderer(rig=rig).truth(EyeState()).radius_px * 200 / rig.focal_length_px(320)
    assert 1.09 < radius_mm / 2 < 1.17


def test_a_camera_facing_the_wearer_sees_their_right_on_its_left():
    for mirrored, sign in ((False, -1), (True, 1)):
        renderer = Renderer(rig=Rig(mirrored=mirrored))
        ahead, away = (renderer.truth(EyeState(yaw_deg=a, pitch_deg=a)) for a in (0, 10))
        assert np.sign(away.x_px - ahead.x_px) == sign
        assert away.y_px < ahead.y_px


def test_each_led_has_a_saturated_glint_until_the_lid_hides_it():
    renderer = Renderer()
    image, glints = renderer.render(EyeState()), renderer.truth(EyeState()).glints_px
    assert [image[round(y), round(x)] for x, y in glints] == [255, 255]
    assert renderer.truth(EyeState(openness=0)).glints_px == (None, None)


def test_visibility_falls_with_the_lid_and_with_removal():
    renderer = Renderer()
    open_, half, shut = (renderer.truth(EyeState(openness=o)).visible for o in (1, 0.4, 0))
    assert open_ == 1 > half > shut == 0
    assert renderer.truth(EyeState(removed=1)).visible == 0
    assert renderer.render(EyeState(removed=1)).mean() < 10


@pytest.mark.parametrize("field", ["time_us", "gain", "led"])
def test_brightness_is_proportional_to_exposure_gain_and_light(field):
    renderer, base = Renderer(sensor=CLEAN), Exposure(ambient=0)
    doubled = replace(base, **{field: 2 * getattr(base, field)})
    dim, bright = (np.median(renderer.render(EyeState(), each)) for each in (base, doubled))
    assert bright / dim == pytest.approx(2, rel=0.03)


def test_noise_follows_the_photon_count():
    renderer = Renderer(sensor=Sensor(gamma=1))
    first, second = (renderer.render(EyeState(), noise_seed=n)[200:].astype(float) for n in (1, 2))
    grey_per_electron = 255 / 4000
    expected = first.mean() * grey_per_electron + (5 * grey_per_electron) ** 2 + 1 / 12
    assert (first - second).var() / 2 == pytest.approx(expected, rel=0.1)


def test_motion_smears_the_pupil_about_its_mid_exposure_place():
    renderer, state = bare(Rig()), EyeState()
    sharp = pupil_share(renderer, state)
    smeared = pupil_share(renderer, state, (EyeState(yaw_deg=-2), EyeState(yaw_deg=2)))
    assert (smeared > 0.1).sum() > 1.05 * (sharp > 0.1).sum()
    assert dist(centroid(sharp), centroid(smeared)) < 0.05


def test_mascara_darkens_and_glasses_glare():
    plain, mascara, glasses = (
        Renderer(subject=subject).render(EyeState())
        for subject in (Subject(), Subject(mascara=1), Subject(glasses=True))
    )
    assert (mascara < 50).sum() > (plain < 50).sum() + 500
    assert (glasses == 255).sum() > (plain == 255).sum() + 200


@pytest.mark.parametrize("size", [(32, 32), (101, 257), (640, 400)])
def test_a_still_depends_only_on_its_seed(size):
    (first, truth), (again, same), (other, _) = (render_still(seed, size) for seed in (1, 1, 2))
    assert first.shape == size[::-1]
    assert np.array_equal(first, again)
    assert truth == same
    assert not np.array_equal(first, other)


def test_kernels_run_where_no_cache_can_be_written():
    script = (
        "import numba.core.caching as caching; caching.CacheImpl._locator_classes = []\n"
        "from tools.simulator.kernels import smoothstep; print(smoothstep(0.0, 2.0, 1.0))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert float(output) == 0.5
