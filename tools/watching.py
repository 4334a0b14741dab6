"""The live view behind `pupiledge monitor`."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from operator import sub
from pathlib import Path
from typing import NamedTuple, TextIO

import pupilwire
from pupilwire import Counters, Device, Sample, Status
from tools import sample_csv
from tools.diagnosis import Diagnosis, Traffic, diagnose
from tools.outputs import STANDARD_OUTPUT, refuse_to_overwrite, text_output

_WINDOW_S = 2.0
"""Two status intervals, so that a device with its stream stopped is never taken for silence."""
_PATIENCE_S = 1.2
_TERMINAL_REFRESH_S = 0.1
_LOG_REFRESH_S = 1.0


class Report(NamedTuple):
    diagnosis: Diagnosis
    details: dict[str, str]


class Watcher:
    def __init__(self, device: Device, baud: int, table: TextIO | None) -> None:
        self._device = device
        self._baud = baud
        self._table = table
        self._pupils = 0
        self._sample: Sample | None = None
        self._started_s = time.monotonic()
        self._history = deque([(self._started_s, Counters(*[0] * len(Counters._fields)), 0)])

    def listen(self, until_s: float) -> None:
        while (left_s := until_s - time.monotonic()) > 0:
            with suppress(pupilwire.Timeout):
                self._sample = next(self._device.samples(left_s))
                self._pupils += self._sample.found
                if self._table:
                    self._table.write(sample_csv.monitor_row(self._sample))

    def report(self, final: bool = False) -> Report:
        now_s, totals = time.monotonic(), self._device.counters
        self._history.append((now_s, totals, self._pupils))
        while now_s - self._history[1][0] >= _WINDOW_S:
            self._history.popleft()
        then_s, earlier, pupils = self._history[0]
        counts = Counters(*map(sub, totals, earlier))
        traffic = Traffic(
            counts,
            self._pupils - pupils,
            self._sample if counts.samples else None,
            self._device.status if counts.messages else None,
        )
        diagnosis = diagnose(traffic, self._device.connected, self._baud)
        if not (diagnosis.healthy or final) and now_s - self._started_s < _PATIENCE_S:
            diagnosis = Diagnosis(True, "Listening...")
        details = {"link": _describe_link(counts, totals, max(now_s - then_s, 1e-3))}
        if traffic.sample:
            details = {"sample": _describe_sample(traffic.sample)} | details
        if traffic.status:
            details["device"] = _describe_status(traffic.status)
        return Report(diagnosis, details)


def watch(port: str, baud: int, csv: Path | None, seconds: float | None) -> bool:
    """Return False if the time ran out with no message received."""
    if csv:
        refuse_to_overwrite(csv, [Path(port)])
    screen = sys.stderr if csv == STANDARD_OUTPUT else sys.stdout
    with ExitStack() as stack:
        device = stack.enter_context(pupilwire.connect(port, baud))
        table = stack.enter_context(text_output(csv, live=True)) if csv else None
        if table:
            table.write(sample_csv.MONITOR_HEADER)
        live = screen.isatty() and csv != STANDARD_OUTPUT
        show = _live_display(stack) if live else lambda report: _print_report(report, screen)
        refresh_s = _TERMINAL_REFRESH_S if live else _LOG_REFRESH_S
        watcher = Watcher(device, baud, table)
        end_s = time.monotonic() + (math.inf if seconds is None else seconds)
        try:
            while time.monotonic() < end_s:
                watcher.listen(min(time.monotonic() + refresh_s, end_s))
                show(watcher.report(final=time.monotonic() >= end_s))
        except KeyboardInterrupt:
            return True
        return device.counters.messages > 0


def _print_report(report: Report, screen: TextIO) -> None:
    print(report.diagnosis.text, *report.details.values(), sep=" | ", file=screen, flush=True)


def _live_display(stack: ExitStack) -> Callable[[Report], None]:
    from rich.live import Live
    from rich.table import Table
    from rich.text import Text

    live = stack.enter_context(Live(auto_refresh=False))

    def show(report: Report) -> None:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="dim")
        style = "bold green" if report.diagnosis.healthy else "bold yellow"
        grid.add_row("health", Text(report.diagnosis.text, style))
        for label, text in report.details.items():
            grid.add_row(label, Text(text))
        live.update(grid, refresh=True)

    return show


def _describe_sample(sample: Sample) -> str:
    text = f"#{sample.sequence} {sample.state}"
    if sample.found:
        text += (
            f", x {sample.x_px:.2f}, y {sample.y_px:.2f}, radius {sample.radius_px:.2f} px, "
            f"confidence {sample.confidence:.2f}"
        )
    if sample.yaw_deg is not None:
        text += f", yaw {sample.yaw_deg:+.1f}, pitch {sample.pitch_deg:+.1f} deg"
    if sample.diameter_mm is not None:
        text += f", diameter {sample.diameter_mm:.2f} mm"
    text += "".join(f", {_name(event)}" for event in sample.events)
    return f"{text}, age {sample.age_us / 1000:.1f} ms"


def _describe_link(recent: Counters, totals: Counters, elapsed_s: float) -> str:
    text = (
        f"{recent.samples / elapsed_s:.0f} samples/s, {recent.bytes / elapsed_s:.0f} bytes/s, "
        f"{totals.rejected} damaged, {totals.reboots} reboots"
    )
    return text + (f", {totals.overflowed} not saved in time" if totals.overflowed else "")


def _describe_status(status: Status) -> str:
    faults = ", ".join(_name(fault) for fault in status.faults) or "no faults"
    return (
        f"{status.width}x{status.height} at {status.frame_rate_hz:.1f} frames/s, "
        f"up {status.uptime_s} s, drops: camera {status.camera_drops}, link {status.link_drops}, "
        f"LED {_name(status.led_state)}, {_name(status.calibration_state)}, {faults}"
    )


def _name(code: int) -> str:
    return str(getattr(code, "name", code)).lower().replace("_", " ")
