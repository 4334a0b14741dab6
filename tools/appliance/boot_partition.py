"""Writes to the boot partition, which the image keeps read-only against power cuts."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.files import replacing
from tools.appliance.boot_settings import BootFiles, serial_consoles

BACKUP_SUFFIX = ".before-pupiledge"
REPORT = "pupiledge-errors.txt"
_NAMES = BootFiles("config.txt", "cmdline.txt")
_ANY_BYTES = "latin-1"
"""What is not ours goes back exactly as it came."""


def read_boot_files(boot: Path) -> BootFiles:
    return BootFiles(*((boot / name).read_bytes().decode(_ANY_BYTES) for name in _NAMES))


def write_boot_files(boot: Path, new: BootFiles) -> bool:
    """Return whether anything changed. Each file is backed up before its first change."""
    old = read_boot_files(boot)
    changes = [change for change in zip(_NAMES, old, new, strict=True) if change[1] != change[2]]
    # config.txt remembers what cmdline.txt lost, so it is the first to learn and last to forget.
    if serial_consoles(new.cmdline):
        changes.reverse()
    for name, before, after in changes:
        backup = boot / (name + BACKUP_SUFFIX)
        if not backup.exists():
            _write(backup, before.encode(_ANY_BYTES))
        _write(boot / name, after.encode(_ANY_BYTES))
    return bool(changes)


def write_report(boot: Path, errors: list[str]) -> None:
    """For a user whose only view of the device is its card."""
    report, text = boot / REPORT, "".join(f"{error}\r\n" for error in errors).encode()
    if text and not (report.exists() and report.read_bytes() == text):
        _write(report, text)
    elif not text and report.exists():
        with _writable(boot):
            report.unlink()


def _write(path: Path, data: bytes) -> None:
    with _writable(path.parent), replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def _writable(boot: Path) -> Iterator[None]:
    read_only = os.statvfs(boot).f_flag & os.ST_RDONLY
    if read_only:
        subprocess.run(["mount", "-o", "remount,rw", boot], check=True)
    try:
        yield
    finally:
        if read_only:
            subprocess.run(["mount", "-o", "remount,ro", boot], check=True)
