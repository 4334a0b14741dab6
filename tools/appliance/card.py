"""Takes in what a user has put on the card's boot partition: settings and SSH keys."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge import schema
from edge.files import replacing
from edge.settings import Settings
from edge.settings_file import SettingsFile
from hw.errors import PupiledgeError
from tools.appliance import BOOT, SETTINGS, SETUP, STATE

# Windows hides the ".txt" that its editor adds, and FAT ignores letter case.
_SETTINGS_NAME = re.compile(r"pupiledge\.toml(\.txt)?", re.IGNORECASE)
_KEY_NAME = re.compile(r"(authorized_keys|[^.].*\.pub)(\.txt)?", re.IGNORECASE)
_PUBLIC_KEY = re.compile(r"(^|\s)(ssh|ecdsa|sk)-[\w@.-]+\s+AAAA[A-Za-z0-9+/]{60,}={0,2}(\s|$)")


def import_settings(root: Path) -> Settings:
    """Return the device's settings, having taken the card's if they are new.

    An unchanged file is not taken again, so that what a controller has saved since outlasts it.
    """
    found = _files(root / BOOT, _SETTINGS_NAME)
    if len(found) > 1:
        raise PupiledgeError(f"both {found[0].name} and {found[1].name} are on the card; keep one")
    last_taken, stored = root / SETUP / "imported.toml", root / SETTINGS
    if found:
        text = schema.read_text(found[0])
        schema.parse(text, Settings, found[0].name)
        if not (stored.exists() and last_taken.exists() and schema.read_text(last_taken) == text):
            with _as_owner_of(root / STATE):
                if stored.exists() and stored.read_bytes() != text.encode():
                    _store(stored.with_suffix(".previous.toml"), stored.read_bytes())
                _store(stored, text.encode())
            _store(last_taken, text.encode())
    with _as_owner_of(root / STATE):
        if not stored.exists():
            _store(stored, b"")
        return SettingsFile(stored).settings


def import_keys(root: Path) -> list[str]:
    """Let in the keys now on the card, and no others. Return what was wrong with the rest."""
    keys, errors = [], []
    for path in _files(root / BOOT, _KEY_NAME):
        try:
            keys += _keys_in(path)
        except PupiledgeError as error:
            errors.append(str(error))
    stored, text = root / SETUP / "authorized_keys", "".join(f"{key}\n" for key in keys).encode()
    if not stored.exists() or stored.read_bytes() != text:
        _store(stored, text)
    return errors


def _keys_in(path: Path) -> list[str]:
    text = schema.read_text(path)
    if "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key-File"):
        raise PupiledgeError(f"{path.name} is a private key; delete it, and copy the public one")
    keys = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            if not _PUBLIC_KEY.search(line):
                raise PupiledgeError(
                    f"{path.name}, line {number}: not an OpenSSH public key, which is one line "
                    'such as "ssh-ed25519 AAAA..."; `ssh-keygen -i -f FILE` converts PuTTY\'s'
                )
            keys.append(line)
    return keys


def _files(folder: Path, name: re.Pattern[str]) -> list[Path]:
    return sorted(path for path in folder.iterdir() if name.fullmatch(path.name) and path.is_file())


def _store(path: Path, data: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def _as_owner_of(folder: Path) -> Iterator[None]:
    """New files are then the service's own, and a link that it left leads nowhere new."""
    user, group, owner = os.geteuid(), os.getegid(), folder.stat()
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(user)
        os.setegid(group)
