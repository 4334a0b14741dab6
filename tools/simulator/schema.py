"""What the tables of a scenario file share."""

from typing import Annotated

import msgspec
from msgspec import Meta

Share = Annotated[float, Meta(ge=0, le=1)]
Seed = Annotated[int, Meta(ge=0)]
Degrees = Annotated[float, Meta(ge=-60, le=60)]
Offset = Annotated[float, Meta(ge=-50, le=50)]
Seconds = Annotated[float, Meta(gt=0, le=1e6)]
PupilSize = Annotated[float, Meta(ge=1, le=9)]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Immutable, and a misspelt key is an error."""
