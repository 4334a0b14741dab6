"""Whether the account that runs the firmware may use each device."""

import grp
import os
import pwd
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edge.settings import Settings
from hw.errors import LedError
from hw.pwm_led import find_channel
from tools.doctor.finding import Finding
from tools.doctor.paths import under
from tools.sources import PI_CAMERAS, is_live

SERVICE_USER = "pupiledge"
SERVICE_GROUPS = ("video", "dialout", "gpio")
"""The unit adds these."""


class Account(NamedTuple):
    name: str
    uid: int
    gids: frozenset[int]


def own_account() -> Account:
    uid = os.geteuid()
    return Account(pwd.getpwuid(uid).pw_name, uid, frozenset([os.getegid(), *os.getgroups()]))


def service_account() -> Account:
    user = pwd.getpwnam(SERVICE_USER)
    added = [group.gr_gid for group in grp.getgrall() if group.gr_name in SERVICE_GROUPS]
    gids = frozenset([*os.getgrouplist(user.pw_name, user.pw_gid), *added])
    return Account(user.pw_name, user.pw_uid, gids)


def check_permissions(settings: Settings, account: Account, root: Path) -> Iterator[Finding]:
    """A missing device is another check's to report."""
    fixes: dict[str, Path] = {}
    for path in _devices(settings, root):
        if path.exists() and (fix := _fix_for(path, account)):
            fixes.setdefault(fix, path)
    for fix, path in fixes.items():
        yield Finding("permissions", f"{account.name} may not use /{path.relative_to(root)}", fix)
    if not fixes:
        yield Finding("permissions", f"{account.name} may use every device that is there")


def _devices(settings: Settings, root: Path) -> Iterator[Path]:
    yield under(root, settings.link.port)
    for source in filter(None, (settings.camera.source, settings.camera.second_source)):
        if source in PI_CAMERAS:
            for pattern in ("media*", "video*", "v4l-subdev*", "dma_heap/*"):
                yield from sorted((root / "dev").glob(pattern))
        elif is_live(source):
            yield under(root, source)
    if settings.led.cap:
        with suppress(LedError):
            chip, number = find_channel(settings.led.pin, root)
            yield from (chip / "export", chip / f"pwm{number}/duty_cycle")


def _fix_for(path: Path, account: Account) -> str | None:
    status = path.stat()
    by_owner, by_group, by_others = (status.st_mode >> shift & 0o2 for shift in (6, 3, 0))
    in_group = status.st_gid in account.gids
    may_write = by_owner if status.st_uid == account.uid else by_group if in_group else by_others
    if may_write or account.uid == 0:
        return None
    if by_group and status.st_gid:
        return f"sudo usermod -aG {path.group()} {account.name}, then log in again or reboot"
    return "run deploy/install, which adds udev rules for the PWM and camera, then reboot"
