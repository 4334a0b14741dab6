"""Where the firmware keeps its files, and how it replaces one safely."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

_APPLICATION = "pupiledge"


def default_settings_path() -> Path:
    return platformdirs.user_config_path(_APPLICATION) / "pupiledge.toml"


def default_profiles_path() -> Path:
    return platformdirs.user_state_path(_APPLICATION) / "profiles"


def state_path(port: str, suffix: str) -> Path:
    """Named after the port, so that several devices can run side by side."""
    name = port.removeprefix("/dev/").strip("/").replace("/", "-")
    # A socket's whole path must fit about a hundred bytes.
    return platformdirs.user_state_path(_APPLICATION) / f"{name[-24:]}{suffix}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that becomes `path` on success. A failure or power cut leaves the old file."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    try:
        if target.exists():
            target.open("ab").close()  # A rename would ignore write protection.
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        if target.exists():
            _copy_access(target, draft)
        yield draft
        with draft.open("r+b") as file:  # Windows syncs only what is open for writing.
            os.fsync(file.fileno())
        draft.replace(target)
        _sync_folder(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(original: Path, draft: Path) -> None:
    """A file that root replaces must stay the service's own."""
    shutil.copymode(original, draft)
    if os.name == "posix":
        owner = original.stat()
        with suppress(PermissionError):
            os.chown(draft, owner.st_uid, owner.st_gid)


def _sync_folder(folder: Path) -> None:
    """Makes the rename last. Windows cannot open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
