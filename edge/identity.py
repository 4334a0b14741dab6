"""Which firmware this is, and which boot of it."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path

from edge.files import replacing
from pupilwire.sample import EPOCH_MODULUS

FIRMWARE_VERSION = (0, 1, 0)

log = logging.getLogger(__name__)


def new_boot_id(previous: int | None = None) -> int:
    """Random, but for its low bits: samples carry those, so they must differ from last time."""
    boot_id = secrets.randbits(32)
    if previous is None:
        return boot_id
    return boot_id - boot_id % EPOCH_MODULUS + (previous + 1) % EPOCH_MODULUS


def next_boot_id(record: Path) -> int:
    """Follow on from the id in this file, and put the new one there."""
    previous = None
    with suppress(OSError, ValueError):
        previous = int(record.read_bytes())
    boot_id = new_boot_id(previous)
    try:
        record.parent.mkdir(parents=True, exist_ok=True)
        with replacing(record) as draft:
            draft.write_text(f"{boot_id}\n")
    except OSError as error:
        log.warning("cannot write %s (%s): boot epochs will be random", record, error.strerror)
    return boot_id
