"""A profile: each eye's calibration, as the text of a file."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from calibration.records import EyeCalibration

VERSION = 1
"""Fields may be added, with defaults; any other change is a new version."""


class _Versioned(Struct, frozen=True):
    version: int


class Profile(_Versioned, frozen=True):
    eyes: Annotated[tuple[EyeCalibration, ...], Meta(min_length=1, max_length=2)]


def encode(profile: Profile) -> str:
    return msgspec.json.format(msgspec.json.encode(profile)).decode() + "\n"


def decode(text: str) -> Profile:
    """Raises ValueError, which says what is wrong and where."""
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise ValueError(f"it is of version {version}, and this release reads {VERSION}")
        return msgspec.json.decode(text, type=Profile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error
