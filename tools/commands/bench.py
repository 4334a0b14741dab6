import re
from typing import Annotated

import typer

SIZES = ("192x192", "320x240", "640x400", "1280x800")
ROWS = {
    "tracked": "tracked frame",
    "search": "search from nothing",
    "shut_eye": "shut eye",
    "loop": "whole loop",
}


def _size(text: str) -> tuple[int, int]:
    from edge.methods import MAX_SIDE, MIN_SIDE

    match = re.fullmatch(r"\s*(\d{1,9})\s*x\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not match or not all(MIN_SIDE <= int(side) <= MAX_SIDE for side in match.groups()):
        message = f"{text!r} is not WIDTHxHEIGHT with sides of {MIN_SIDE} to {MAX_SIDE}"
        raise typer.BadParameter(message, param_hint="--size")
    return int(match[1]), int(match[2])


def bench(
    size: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WxH", help="A frame size; may be repeated.", show_default=" ".join(SIZES)
        ),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Time each stage of the tracker, and the whole loop, on this machine."""
    import logging

    import msgspec
    from rich.console import Console
    from rich.progress import track
    from rich.table import Table

    from edge.vision.cache import ENTRY, ensure_compiled

    sizes = [_size(text) for text in size or SIZES]
    ensure_compiled(logging.getLogger(__name__).info, ENTRY, "edge.vision.timing")
    from tools import benchmark

    errors = Console(stderr=True)
    # Redrawn only between sizes: a drawing thread would take the GIL from what is being timed.
    steps = track(
        sizes,
        "Timing",
        console=errors,
        auto_refresh=False,
        transient=True,
        disable=not errors.is_terminal,
    )
    report = benchmark.report([benchmark.measure_size(*sides) for sides in steps])
    if json:
        print(msgspec.json.format(msgspec.json.encode(report)).decode())
        return
    table = Table(
        "", title=f"Microseconds on {report.machine} ({report.cpu})", caption="median (p99)"
    )
    for each in report.sizes:
        table.add_column(f"{each.width}x{each.height}", justify="right")
    for field, title in ROWS.items():
        times = (getattr(each, field) for each in report.sizes)
        table.add_row(title, *(f"{time.median_us:.1f} ({time.p99_us:.0f})" for time in times))
    table.add_section()
    for stage in report.sizes[0].stages_us:
        table.add_row(f"stage: {stage}", *(f"{each.stages_us[stage]:.2f}" for each in report.sizes))
    Console().print(table)
