"""The folder of named profiles."""

import itertools
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from calibration import profile as text_form
from calibration.profile import Profile
from calibration.records import Optics
from edge.calibrator.jobs import ByEye, usable_eyes
from edge.files import replacing
from edge.settings import PROFILE_NAME
from hw.errors import InputError
from pupilwire import Reason, Refused

DEFAULT_NAME = "default"
MAX_PROFILES = 100
"""So that a controller gone wrong cannot fill the card."""
MAX_FILE_BYTES = 1 << 20
_LAST_USED = "last-used.txt"

log = logging.getLogger(__name__)


def check_name(name: str) -> None:
    """With no dot or slash, a name stays in its folder."""
    if not re.fullmatch(PROFILE_NAME, name):
        raise Refused(Reason.BAD_NAME)


class Profiles(Protocol):
    def at_start(self, name: str | None, optics: Sequence[Optics]) -> tuple[str, ByEye]:
        """The name, which by default is the last used, and what can be used of that profile."""

    def choose(self, name: str, optics: Sequence[Optics]) -> ByEye:
        """Raises Refused."""

    def save(self, name: str, profile: Profile) -> None:
        """Raises Refused, and then has left the old file as it was."""


class FixedProfile(NamedTuple):
    """For a device with no folder, such as one that replays a recording."""

    profile: Profile | None = None

    def at_start(self, name: str | None, optics: Sequence[Optics]) -> tuple[str, ByEye]:
        try:
            return name or DEFAULT_NAME, usable_eyes(self.profile, optics) if self.profile else {}
        except ValueError as error:
            raise InputError(f"the recorded profile is unusable: {error}") from error

    def choose(self, name: str, optics: Sequence[Optics]) -> ByEye:
        raise Refused(Reason.UNSUPPORTED)

    def save(self, name: str, profile: Profile) -> None:
        raise Refused(Reason.UNSUPPORTED)


class ProfileFolder(NamedTuple):
    path: Path

    def at_start(self, name: str | None, optics: Sequence[Optics]) -> tuple[str, ByEye]:
        chosen = name or self._last_used()
        try:
            eyes = self._load(chosen, optics)
        except Refused as refused:
            if name and refused.reason is Reason.NO_SUCH_PROFILE:
                log.warning("there is no %s yet: no gaze until a calibration", self._file(name))
            return chosen, {}
        log.info("gaze profile: %s", self._file(chosen))
        return chosen, eyes

    def choose(self, name: str, optics: Sequence[Optics]) -> ByEye:
        eyes = self._load(name, optics)
        try:
            self._write(self.path / _LAST_USED, f"{name}\n")
        except OSError as error:
            log.warning("the next start will not know to use %s: %s", name, error)
        return eyes

    def save(self, name: str, profile: Profile) -> None:
        file = self._file(name)
        with suppress(Refused):
            self._load(name, ())  # Puts a damaged file aside.
        try:
            if not file.exists() and len(list(self.path.glob("*.json"))) >= MAX_PROFILES:
                raise OSError(f"{self.path} holds {MAX_PROFILES} already; delete some")
            self._write(file, text_form.encode(profile))
            self._write(self.path / _LAST_USED, f"{name}\n")
        except OSError as error:
            log.error("profile not saved: %s", error)
            raise Refused(Reason.SAVE_FAILED) from error

    def _file(self, name: str) -> Path:
        check_name(name)
        return self.path / f"{name}.json"

    def _load(self, name: str, optics: Sequence[Optics]) -> ByEye:
        file = self._file(name)
        try:
            profile = text_form.decode(_read(file))
            eyes = usable_eyes(profile, optics)
        except FileNotFoundError:
            raise Refused(Reason.NO_SUCH_PROFILE) from None
        except OSError as error:
            log.error("cannot read %s: %s", file, error.strerror)
            raise Refused(Reason.BAD_PROFILE) from error
        except ValueError as error:
            log.error("%s is unusable (%s); %s", file, error, _put_aside(file))
            raise Refused(Reason.BAD_PROFILE) from error
        for each in profile.eyes:
            if each.eye < len(optics) and each.eye not in eyes:
                log.warning(
                    "%s is not applied: it is for %s, not %s", file, each.optics, optics[each.eye]
                )
        if not eyes:
            raise Refused(Reason.OTHER_GEOMETRY)
        return eyes

    def _last_used(self) -> str:
        with suppress(OSError, ValueError, Refused):
            check_name(name := _read(self.path / _LAST_USED).strip())
            return name
        return DEFAULT_NAME

    def _write(self, file: Path, text: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(file) as draft:
            draft.write_bytes(text.encode())


def _read(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


def _put_aside(file: Path) -> str:
    """Returns what became of it."""
    places = (file.with_suffix(f".damaged-{number}") for number in itertools.count(1))
    try:
        return f"it is kept as {file.rename(next(p for p in places if not p.exists())).name}"
    except OSError as error:
        return f"it cannot be put aside: {error.strerror}"
