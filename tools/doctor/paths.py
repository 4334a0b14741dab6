"""Checks look at the system through a root folder, so that they can be tried on any."""

from pathlib import Path


def under(root: Path, path: str) -> Path:
    return root / Path(path).absolute().relative_to("/")
