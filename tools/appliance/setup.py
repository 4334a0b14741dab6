"""What the installer does once, and the device again at every boot."""

from pathlib import Path

from hw.errors import PupiledgeError
from tools.appliance import BOOT, card
from tools.appliance.boot_partition import read_boot_files, write_boot_files, write_report
from tools.appliance.boot_settings import with_pupiledge, without_pupiledge


def set_up(root: Path) -> bool:
    """Return whether the Pi must reboot. A bad key is only reported; bad settings also raise."""
    boot = root / BOOT
    errors = card.import_keys(root)
    try:
        settings = card.import_settings(root)
        return write_boot_files(boot, with_pupiledge(read_boot_files(boot), settings))
    except PupiledgeError as error:
        errors.append(str(error))
        raise
    finally:
        write_report(boot, errors)


def undo(root: Path) -> bool:
    """Return whether the Pi must reboot."""
    boot = root / BOOT
    write_report(boot, [])
    return write_boot_files(boot, without_pupiledge(read_boot_files(boot)))
