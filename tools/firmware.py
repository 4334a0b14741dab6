"""Wires the real drivers to the frame loop."""

import gc
import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from edge.calibrator.profiles import ProfileFolder, Profiles
from edge.files import default_profiles_path, state_path
from edge.identity import next_boot_id
from edge.loop import FrameLoop, Observer, SecondEye
from edge.settings import LedSettings, LinkSettings, Settings
from hw.board import Vitals, VitalsMonitor, model_name
from hw.clock import Clock, SystemClock
from hw.errors import LinkError
from hw.illuminator import ExternalLighting, Illuminator
from hw.link import NoLink
from hw.local_socket import LocalListener
from hw.pwm_led import PwmLed
from hw.serial_link import SerialLink
from hw.systemd import Watchdog
from tools.detectors import load_detector
from tools.sources import is_live, open_camera, stored_profile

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


def open_illuminator(settings: Settings, stack: ExitStack) -> Illuminator:
    """No pin is touched unless the settings give a cap and a real camera is watching."""
    led = settings.led
    if led.missing_keys and led != LedSettings():
        log.warning("the LED stays off until [led] states %s", ", ".join(led.missing_keys))
    if led.cap and is_live(settings.camera.source):
        log.info("LED on GPIO%d, capped at a duty of %g", led.pin, led.cap)
        # Ctrl-Z would leave it lit.
        stack.callback(signal.signal, signal.SIGTSTP, signal.signal(signal.SIGTSTP, signal.SIG_IGN))
        return stack.enter_context(closing(PwmLed(led.pin)))
    return ExternalLighting()


def open_second_eye(settings: Settings, clock: Clock, stack: ExitStack) -> SecondEye | None:
    if settings.eyes == 1:
        return None
    detector = load_detector(settings.tracker.method)
    if not (source := settings.camera.second_source):
        return SecondEye(detector)
    its_own = replace(settings, camera=replace(settings.camera, source=source))
    return SecondEye(detector, stack.enter_context(closing(open_camera(its_own, clock))))


def open_profiles(settings: Settings) -> Profiles:
    """This machine's calibration says nothing of the eye in a recording, which has its own."""
    folder = Path(settings.gaze.folder or default_profiles_path()).expanduser()
    return stored_profile(Path(settings.camera.source).expanduser()) or ProfileFolder(folder)


@contextmanager
def open_firmware(
    settings: Settings,
    *,
    save: Callable[[Settings], None] | None = None,
    observers: Sequence[Observer] = (),
    with_port: bool = True,
) -> Iterator[FrameLoop]:
    """Yield the loop, ready to run. Without the port, it has no local socket either."""
    detector = load_detector(settings.tracker.method)
    clock = SystemClock()
    port, baud = settings.link.port, settings.link.baud
    with ExitStack() as stack:
        # First in, last out: closing a camera can hang, and by then the LED is off.
        camera = stack.enter_context(closing(open_camera(settings, clock)))
        second_eye = open_second_eye(settings, clock, stack)
        link = SerialLink(port, baud, clock) if with_port else NoLink()
        stack.callback(link.close)
        # Otherwise a full collection would walk all of numba's objects between two frames.
        gc.freeze()
        yield FrameLoop(
            settings,
            camera=camera,
            illuminator=open_illuminator(settings, stack),
            link=link,
            clock=clock,
            detector=detector,
            second_eye=second_eye,
            observers=observers,
            listener=open_listener(settings.link, stack) if with_port else None,
            save=save,
            profiles=open_profiles(settings),
            boot_id=next_boot_id(state_path(port, ".boot")) if with_port else None,
            vitals=stack.enter_context(closing(VitalsMonitor())).latest if model_name() else Vitals,
            heartbeat=stack.enter_context(closing(Watchdog())).feed,
        )


def run_firmware(settings: Settings, save: Callable[[Settings], None]) -> None:
    with open_firmware(settings, save=save) as loop:
        log.info("tracking %s, to %s at %d baud", loop.mode, settings.link.port, settings.link.baud)
        loop.run()
        log.info("played %d frames", loop.health.frames)
