"""Three ways to put a target before the wearer."""

import time
from collections.abc import Callable, Sequence
from math import atan2, cos, degrees, hypot, radians, tan

from rich.console import Console
from rich.control import Control

from hw.errors import PupiledgeError
from tools.targets import Target

HOLD_S = 6.0
"""Longer than the device waits for a fixation."""
FIND_S = 0.7
"""For a person to find a dot that has just appeared."""


def on_wall_mm(target: Target, distance_mm: float) -> tuple[float, float]:
    """Right of and above the point straight ahead of the eye, on a surface square to that line."""
    yaw, pitch = map(radians, target)
    return distance_mm * tan(yaw), distance_mm * tan(pitch) / cos(yaw)


def seen_at_deg(right_mm: float, up_mm: float, distance_mm: float) -> Target:
    return degrees(atan2(right_mm, distance_mm)), degrees(
        atan2(up_mm, hypot(right_mm, distance_mm))
    )


class SteeredEye:
    """The simulator's wearer looks wherever `steer` says."""

    def __init__(self, steer: Callable[..., None], tell: Callable[[str], None]) -> None:
        self._steer, self.tell = steer, tell

    def show(self, target: Target) -> Target:
        self._steer(do="look", yaw_deg=target[0], pitch_deg=target[1], for_s=HOLD_S)
        return target


class WallMarks:
    """Numbered marks that the wearer puts up, and looks at in turn."""

    def __init__(self, targets: Sequence[Target], distance_mm: float) -> None:
        self._targets = list(targets)
        print(f"Put marks on a wall {distance_mm:g} mm from the eye, measured from straight ahead:")
        print("\nmark  right mm  up mm")
        for number, target in enumerate(targets, start=1):
            right, up = (round(length) for length in on_wall_mm(target, distance_mm))
            print(f"{number:4}{right:10}{up:7}")
        print("\nKeep your head still. Look at each mark, press Enter, and hold until the bell.")

    def show(self, target: Target) -> Target:
        try:
            input(f"\aMark {self._targets.index(target) + 1}: ")
        except EOFError:
            raise PupiledgeError("the input ended, and nobody is there to press Enter") from None
        return target

    def tell(self, text: str) -> None:
        print(text)


class TerminalDot:
    """A dot in a terminal of known size, whose middle is straight ahead of the eye."""

    def __init__(self, console: Console, size_mm: tuple[int, int], distance_mm: float) -> None:
        self._console, self._size_mm, self._distance_mm = console, size_mm, distance_mm
        self._note = ""

    def show(self, target: Target) -> Target:
        (columns, rows), (width_mm, height_mm) = self._console.size, self._size_mm
        right, up = on_wall_mm(target, self._distance_mm)
        column = min(max(int((0.5 + right / width_mm) * columns), 0), columns - 1)
        row = min(max(int((0.5 - up / height_mm) * rows), 0), rows - 1)
        self._console.clear()
        self._console.control(Control.move_to(column, row))
        self._console.print("+", style="bold red" if self._note else "bold", end="")
        self._note = ""
        time.sleep(FIND_S)
        right, up = (
            ((column + 0.5) / columns - 0.5) * width_mm,
            (0.5 - (row + 0.5) / rows) * height_mm,
        )
        return seen_at_deg(right, up, self._distance_mm)

    def tell(self, text: str) -> None:
        """Words would draw the eye away, so the next dot is red instead."""
        self._note = text
