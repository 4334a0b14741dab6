"""Starts a simulator, reads it as a robot would, and shows its samples beside the truth."""

import csv
import subprocess
import sys
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import hypot
from statistics import median, quantiles

from rich.console import Console
from rich.live import Live
from rich.table import Table

import pupilwire
from hw.errors import PupiledgeError
from pupilwire import Sample
from tools.simulator.truth import MOSTLY_VISIBLE

Row = dict[str, float]

REMEMBERED = 100_000
"""The summary's medians are of this many of the latest samples."""
UNPAIRED_ROWS = 2000


class Truths:
    """Reads the simulator's rows as they come."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.ended = False
        self._rows: OrderedDict[tuple[float, float], Row] = OrderedDict()
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=(lines,), daemon=True).start()

    def of(self, sample: Sample) -> Row | None:
        key = sample.boot_epoch, sample.sequence
        if sample.state == pupilwire.State.FAULT:
            return None
        with self._changed:
            self._changed.wait_for(lambda: key in self._rows or self.ended, timeout=0.5)
            return self._rows.pop(key, None)

    def _read(self, lines: Iterator[str]) -> None:
        with suppress(TypeError, ValueError):  # the last row may be cut short
            for cells in csv.DictReader(lines):
                row = {name: float(cell) for name, cell in cells.items()}
                with self._changed:
                    self._rows[row["boot_epoch"], row["sequence"]] = row
                    if len(self._rows) > UNPAIRED_ROWS:
                        self._rows.popitem(last=False)
                    self._changed.notify()
        self.ended = True


class Tally:
    def __init__(self) -> None:
        self.samples = self.in_view = self.found = 0
        self.errors_px: deque[float] = deque(maxlen=REMEMBERED)
        self.latencies_ms: deque[float] = deque(maxlen=REMEMBERED)
        self.ages_ms: deque[float] = deque(maxlen=REMEMBERED)

    def add(self, sample: Sample, truth: Row | None, arrived_us: int) -> None:
        self.samples += 1
        if truth:
            self.latencies_ms.append((arrived_us - truth["host_time_us"]) / 1000)
            self.ages_ms.append(sample.age_us / 1000)
            if truth["visible"] >= MOSTLY_VISIBLE:
                self.in_view += 1
                if (error := error_px(sample, truth)) is not None:
                    self.found += 1
                    self.errors_px.append(error)

    def summary(self, elapsed_s: float) -> str:
        return (
            f"rate     {self.samples / elapsed_s:.1f} samples a second, {self.samples} in all\n"
            f"found    {self.found} of the {self.in_view} pupils in view\n"
            f"error    {_spread(self.errors_px, 'px')}\n"
            f"latency  {_spread(self.latencies_ms, 'ms')}, from mid-exposure to this client\n"
            f"         {_spread(self.ages_ms, 'ms')} of it before the UART"
        )


def _spread(values: deque[float], unit: str) -> str:
    if len(values) < 2:
        return "not measured"
    return f"median {median(values):.2f} {unit}, 95% under {quantiles(values, n=20)[-1]:.2f} {unit}"


def error_px(sample: Sample, truth: Row) -> float | None:
    if sample.x_px is None or sample.y_px is None:
        return None
    return hypot(sample.x_px - truth["x_px"], sample.y_px - truth["y_px"])


HEADINGS = ("sample", "state", "x", "true x", "y", "true y", "radius", "true r", "error px")


def cells(sample: Sample, truth: Row | None) -> list[str]:
    seen = truth if truth and truth["visible"] else {}
    numbers = [
        value
        for name in ("x_px", "y_px", "radius_px")
        for value in (getattr(sample, name), seen.get(name))
    ]
    numbers.append(error_px(sample, seen) if seen else None)
    return [
        str(sample.sequence),
        sample.state,
        *("-" if n is None else f"{n:.2f}" for n in numbers),
    ]


def _table(rows: deque[list[str]]) -> Table:
    table = Table(box=None, header_style="bold")
    for heading in HEADINGS:
        style = "dim" if heading.startswith("true") else ""
        table.add_column(heading, justify="right", style=style, min_width=6)
    for row in rows:
        table.add_row(*row)
    return table


@contextmanager
def simulator(scenario: str) -> Iterator[tuple[str, Truths]]:
    """In a process of its own, so that drawing this screen cannot delay its loop."""
    command = [sys.executable, "-P", "-m", "tools", "sim", f"--scenario={scenario}", "--truth=-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout
            if not (port := child.stdout.readline().strip()):
                raise SystemExit(child.wait() or 1)  # It has said why.
            yield port, Truths(child.stdout)
        finally:
            child.terminate()
            child.wait()


def run_demo(scenario: str, seconds: float | None) -> None:
    console, tally = Console(), Tally()
    recent: deque[list[str]] = deque(maxlen=12)
    with simulator(scenario) as (port, truths), pupilwire.connect(port) as device:
        print(f"simulated eye -> firmware loop -> {port} -> pupilwire client")
        if not console.is_terminal:
            print(*(heading.rjust(8) for heading in HEADINGS))
        started = shown = time.monotonic()
        with suppress(KeyboardInterrupt), Live(console=console, auto_refresh=False) as live:
            while seconds is None or time.monotonic() - started < seconds:
                try:
                    sample = next(device.samples(timeout_s=0.2))
                except pupilwire.Timeout:
                    if truths.ended:
                        raise PupiledgeError("the simulator has stopped") from None
                    continue
                arrived_us = time.monotonic_ns() // 1000
                truth = truths.of(sample)
                tally.add(sample, truth, arrived_us)
                if time.monotonic() - shown >= (0.2 if console.is_terminal else 0.5):
                    shown = time.monotonic()
                    recent.append(cells(sample, truth))
                    if console.is_terminal:
                        live.update(_table(recent), refresh=True)
                    else:
                        print(*(cell.rjust(8) for cell in recent[-1]), flush=True)
        print(f"\n{tally.summary(time.monotonic() - started)}")
