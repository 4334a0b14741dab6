"""Picks the guide for a port, and says how the calibration went."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rich.console import Console

from hw.errors import PupiledgeError
from pupilwire import Calibration, Device, TargetRole
from tools.calibrating.guides import SteeredEye, TerminalDot, WallMarks
from tools.calibrating.procedure import Guide
from tools.simulator.steering import is_simulator, steer
from tools.targets import Target

_ROLES = {TargetRole.FITTED: "", TargetRole.DROPPED: "left out", TargetRole.VALIDATION: "check"}


@contextmanager
def guide_for(
    port: str, targets: Sequence[Target], distance_mm: float, terminal_mm: tuple[int, int] | None
) -> Iterator[Guide]:
    if is_simulator(port):
        print("This is a simulator: steering its eye.", flush=True)
        yield SteeredEye(partial(steer, port), print)
    elif terminal_mm:
        console = Console()
        if not console.is_terminal:
            raise PupiledgeError("--terminal-mm draws on a terminal, and the output is not one")
        console.input(
            f"Sit with the eye {distance_mm:g} mm before the middle of this window. Keep your head "
            "still, and follow the + with your eyes alone. Press Enter to start. "
        )
        with console.screen(hide_cursor=True):
            yield TerminalDot(console, terminal_mm, distance_mm)
    else:
        yield WallMarks(targets, distance_mm)


def print_errors(device: Device, report: Calibration) -> None:
    print("\neye     yaw   pitch   error")
    for eye in (eye for eye in range(2) if report.calibrated_eyes >> eye & 1):
        for each in device.target_errors(eye):
            row = f"{eye:3}{each.yaw_deg:8.1f}{each.pitch_deg:8.1f}{each.error_deg:8.2f}"
            print(f"{row}  {_ROLES.get(each.role, '')}".rstrip())
    print(f"\nMean error, in degrees: {report.error_deg:.2f} with each target held out", end="")
    if report.validation_error_deg is not None:
        print(f", {report.validation_error_deg:.2f} on the checks", end="")
    if report.glint_eyes == report.calibrated_eyes:
        print(".\nGlints will cancel the headset's slip.")
    else:
        print(".\nNo glints were found: after the headset moves, calibrate with --recentre.")
    print(f"Saved as the profile {report.profile}.")
