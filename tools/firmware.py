"""Wires the real drivers to the frame loop."""

import gc
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from edge.files import state_path
from edge.identity import next_boot_id
from edge.loop import FrameLoop
from edge.settings import LinkSettings, Settings
from hw.clock import SystemClock
from hw.errors import LinkError
from hw.illuminator import ExternalLighting
from hw.local_socket import LocalListener
from hw.serial_link import SerialLink
from tools.detectors import load_detector
from tools.sources import open_camera

log = logging.getLogger(__name__)


def open_listener(link: LinkSettings, stack: ExitStack) -> LocalListener | None:
    """Only a socket that the user named is worth refusing to start for."""
    if not link.socket:
        return None
    path = state_path(link.port, ".sock") if link.socket is True else Path(link.socket).expanduser()
    try:
        listener = stack.enter_context(closing(LocalListener(path)))
    except LinkError as error:
        if link.socket is not True:
            raise
        log.warning("%s; going on without it", error)
        return None
    log.info("local socket: %s", path)
    return listener


def run_firmware(settings: Settings, save: Callable[[Settings], None]) -> None:
    detector = load_detector(settings.tracker.method)
    clock = SystemClock()
    port, baud = settings.link.port, settings.link.baud
    with ExitStack() as stack:
        camera = stack.enter_context(closing(open_camera(settings, clock)))
        link = stack.enter_context(closing(SerialLink(port, baud, clock)))
        # Otherwise a full collection would walk all of numba's objects between two frames.
        gc.freeze()
        loop = FrameLoop(
            settings,
            camera=camera,
            illuminator=ExternalLighting(),
            link=link,
            clock=clock,
            detector=detector,
            listener=open_listener(settings.link, stack),
            save=save,
            boot_id=next_boot_id(state_path(port, ".boot")),
        )
        mode = camera.mode
        log.info(
            "tracking %dx%d at %g frames a second, to %s at %d baud",
            *(mode.width, mode.height, mode.fps, port, baud),
        )
        loop.run()
        log.info("played %d frames", loop.health.frames)
