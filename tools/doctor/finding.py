"""The outcome of one check."""

from typing import NamedTuple


class Finding(NamedTuple):
    subject: str
    text: str
    fix: str | None = None
    """Only a failure has one."""

    def __str__(self) -> str:
        line = f"{'FAIL' if self.fix else 'ok':<5} {self.subject:<12} {self.text}"
        return f"{line}\n{'':<6}{'fix:':<12} {self.fix}" if self.fix else line


def boot_fix(line: str) -> str:
    return f"reboot if deploy/install has run; else add {line} to /boot/firmware/config.txt first"
