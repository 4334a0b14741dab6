"""A simulated eye, camera and device. docs/simulator.md describes them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.settings import Settings
    from hw.camera import Camera

DEFAULT_SCENARIO = "everyday"


def open_camera(settings: "Settings") -> "Camera":
    """The default scenario, under steady light, on the system's clock."""
    from hw.clock import SystemClock
    from tools.simulator.camera import SimulatedCamera
    from tools.simulator.scenario import load_scenario
    from tools.simulator.world import World

    clock = SystemClock()
    size = settings.camera.width, settings.camera.height
    world = World(load_scenario(DEFAULT_SCENARIO), size, clock)
    return SimulatedCamera(world, settings.camera, clock)
