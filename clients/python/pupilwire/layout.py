"""Derives a message's bytes from the annotations of its fields."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, Self, get_args, get_type_hints

import msgspec


class Wire(NamedTuple):
    """How one field is stored."""

    code: str
    """A `struct` code, or TAIL for the rest of the message."""
    scale: int = 1
    """Stored units in one of the field's own."""
    absent: int | None = None
    """The stored value that means None."""


TAIL = ""

U8 = Annotated[int, Wire("B")]
U16 = Annotated[int, Wire("H")]
U32 = Annotated[int, Wire("I")]
Flag = Annotated[bool, Wire("B")]


class Field(NamedTuple):
    name: str
    wire: Wire
    kind: Any = int

    def store(self, value: Any) -> int | bytes:
        if isinstance(value, bytes):
            return value
        if isinstance(value, str):
            # struct would cut it short, and so name something else.
            if not value.isascii() or len(value) > struct.calcsize(self.wire.code):
                raise ValueError(f"{self.name} cannot be {value!r}: too long, or not ASCII")
            return value.encode()
        if value is None and self.wire.absent is not None:
            return self.wire.absent
        try:
            stored: int = round(value * self.wire.scale)
            struct.pack("<" + self.wire.code, stored)
        except (struct.error, ValueError, OverflowError):
            raise ValueError(f"{self.name} cannot be {value}") from None
        return stored

    def load(self, stored: Any) -> Any:
        if stored == self.wire.absent:
            return None
        if self.kind is str:
            return stored.rstrip(b"\0").decode("ascii", "replace").replace("\ufffd", "?")
        if self.wire.scale != 1:
            return stored / self.wire.scale
        if self.kind is bool or issubclass(self.kind, Enum):
            # A newer device may send a code that has no name here; it stays a number.
            with suppress(ValueError):
                return self.kind(stored)
        return stored


class Layout:
    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = tuple(fields)
        self.fixed = struct.Struct("<B" + "".join(field.wire.code for field in self.fields))
        """The type byte and every field but a tail."""
        self.has_tail = self.fields[-1].wire.code == TAIL


class Message(msgspec.Struct, frozen=True, gc=False):
    TYPE: ClassVar[int]

    @classmethod
    def layout(cls) -> Layout:
        return _annotated_layout(cls)

    def pack(self) -> bytes:
        """Return the type byte and fields. Raises ValueError for a value that does not fit."""
        layout = self.layout()
        values: list[Any] = [field.store(getattr(self, field.name)) for field in layout.fields]
        tail: bytes = values.pop() if layout.has_tail else b""
        return layout.fixed.pack(self.TYPE, *values) + tail

    @classmethod
    def unpack(cls, packet: bytes) -> Self:
        """Ignores extra trailing bytes. Raises struct.error if there are too few."""
        layout = cls.layout()
        _, *values = layout.fixed.unpack_from(packet)
        if layout.has_tail:
            values.append(packet[layout.fixed.size :])
        return cls(*map(Field.load, layout.fields, values))


@cache
def _annotated_layout(message: type) -> Layout:
    hints = get_type_hints(message, include_extras=True)
    fields = []
    for info in msgspec.structs.fields(message):
        kind, wire = get_args(hints[info.name])
        present, *_ = get_args(kind) or (kind,)  # Of `kind | None`.
        fields.append(Field(info.name, wire, present))
    return Layout(fields)
