from typing import Annotated

import typer

from hw.errors import PupiledgeError
from tools.options import BaudOption, PortArgument, parse_size


def calibrate(
    port: PortArgument,
    targets: Annotated[int, typer.Option(help="How many: 5, 9, 13, 16 or 25.")] = 9,
    range_deg: Annotated[
        float, typer.Option("--range", min=5, max=40, metavar="DEGREES", help="To each side.")
    ] = 20,
    profile: Annotated[
        str, typer.Option(metavar="NAME", help="Save under this name. Default: the present one.")
    ] = "",
    eye: Annotated[
        int | None, typer.Option(min=0, max=1, help="Only this eye. Default: all.")
    ] = None,
    distance_mm: Annotated[
        int, typer.Option(min=100, max=20_000, help="From the eye to the wall or the terminal.")
    ] = 600,
    terminal_mm: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="Draw the targets here, in a window that measures this."),
    ] = None,
    recentre: Annotated[
        bool, typer.Option("--recentre", help="Only correct for slip, on one target ahead.")
    ] = False,
    baud: BaudOption = 115_200,
) -> None:
    """Calibrate a device's gaze, check it on four more targets, and save it there.

    The wearer looks at marks on a wall, or at a dot in this terminal. A simulator's eye is steered
    instead. If anything fails, the calibration from before stays.
    """
    import pupilwire
    from edge.calibrator.profiles import check_name
    from tools.calibrating import procedure
    from tools.calibrating.conduct import guide_for, print_errors
    from tools.targets import COUNTS, pattern, validation

    if targets not in COUNTS:
        raise PupiledgeError(f"--targets must be one of {', '.join(map(str, COUNTS))}")
    if not range_deg >= 0:
        raise PupiledgeError("--range must be a number")
    if profile:
        check_name(profile)
    size_mm = parse_size(terminal_mm, "--terminal-mm") if terminal_mm else None
    fitted, checks = pattern(targets, range_deg), validation(range_deg)
    with pupilwire.connect(port, baud, reconnect=False) as device:
        device.calibration()  # A silent port fails before anyone puts up marks.
        with guide_for(
            port, [(0, 0)] if recentre else fitted + checks, distance_mm, size_mm
        ) as guide:
            if recentre:
                procedure.recentre(device, guide, eye)
            else:
                report = procedure.calibrate(device, guide, fitted, checks, eye=eye, name=profile)
        if recentre:
            print("Recentred.")
        else:
            print_errors(device, report)
