"""The firmware: settings, the frame loop, commands, health and the tracker."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edge.tracker import Tracker

__all__ = ["Tracker"]


def __getattr__(name: str) -> Any:
    # On first use only: numba takes longer to import than most commands take to run.
    if name == "Tracker":
        from edge.tracker import Tracker

        return Tracker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
