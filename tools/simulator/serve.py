"""Runs a virtual device: live behind a port, or off-line into a labelled folder."""

import gc
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from msgspec.structs import replace

from edge.calibrator.profiles import ProfileFolder
from edge.files import state_path
from edge.identity import next_boot_id
from edge.settings import Settings
from hw.clock import SystemClock, VirtualClock
from hw.errors import PupiledgeError
from tools.detectors import load_detector
from tools.evaluation import labels
from tools.evaluation.scenarios import TOLERANCE_PX, label_of
from tools.firmware import open_listener
from tools.outputs import text_output
from tools.simulator import truth_csv
from tools.simulator.device import Shot, VirtualDevice
from tools.simulator.ports import MemoryPort, linked, open_host_port
from tools.simulator.renderer import Renderer, prepare_kernels
from tools.simulator.scenario import Scenario
from tools.simulator.steering import SteeringServer, steering_path

log = logging.getLogger(__name__)


def serve(
    scenario: Scenario,
    settings: Settings,
    *,
    seconds: float | None,
    link: Path | None,
    truth: Path | None,
    loopback: bool,
) -> None:
    """Prints the port's name once a client can use it."""
    detector = load_detector(settings.tracker.method)
    prepare_kernels(Renderer())
    cv2.setNumThreads(0)
    with ExitStack() as stack:
        port = stack.enter_context(closing(open_host_port(loopback)))
        if link:
            stack.enter_context(linked(link, port.name))
        table = truth and stack.enter_context(text_output(truth, live=True))
        steering = stack.enter_context(closing(SteeringServer(port.name)))
        # A simulated eye's calibration must never replace that of the user's own.
        folder = settings.gaze.folder or stack.enter_context(TemporaryDirectory())
        gc.freeze()
        print(port.name, flush=True)
        log.info("steering socket: %s", steering_path(port.name))
        watchers: list[Callable[[Shot], None]] = []
        if table:
            table.write(truth_csv.HEADER)
            watchers.append(lambda shot: print(truth_csv.row(shot), end="", file=table))
        device = VirtualDevice(
            scenario,
            settings,
            port=port,
            clock=SystemClock(),
            detector=detector,
            watchers=watchers,
            listener=open_listener(replace(settings.link, port=port.name), stack),
            profiles=ProfileFolder(Path(folder).expanduser()),
            first_boot_id=next_boot_id(state_path(port.name, ".boot")),
        )
        stack.callback(device.close)
        while seconds is None or device.world.now_us() < seconds * 1e6:
            for cue in steering.poll():
                device.world.steer(cue)
            device.step()


def render_folder(scenario: Scenario, settings: Settings, folder: Path, seconds: float) -> None:
    """Writes PNG frames, with `truth.csv` and the files that `pupiledge eval` reads."""
    if folder.exists() and any(folder.iterdir()):
        raise PupiledgeError(f"{folder} is not empty; name a new folder")
    detector = load_detector(settings.tracker.method)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / labels.SET_FILE).write_text(
        f'{{"tolerance_px": {TOLERANCE_PX}, "labelled_by": "the simulator\'s geometry"}}\n'
    )
    count = 0
    with (
        text_output(folder / "truth.csv", live=True) as truths,
        text_output(folder / labels.LABELS_FILE, live=True) as rows,
    ):
        truths.write(truth_csv.HEADER)
        rows.write(labels.HEADER)

        def save(shot: Shot) -> None:
            nonlocal count
            name = f"{count:06}.png"
            (folder / name).write_bytes(cv2.imencode(".png", shot.frame.image)[1].tobytes())
            truths.write(truth_csv.row(shot))
            rows.write(labels.row(name, "sim", count, label_of(shot.truth)))
            count += 1

        port = MemoryPort()
        device = VirtualDevice(
            scenario, settings, port=port, clock=VirtualClock(), detector=detector, watchers=[save]
        )
        with closing(device):
            for _ in device.play(seconds, "Rendering"):
                port.received.clear()
    log.info("wrote %d frames to %s", count, folder)
