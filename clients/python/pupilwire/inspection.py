"""What a subscriber is sent: how a frame was measured, and the frame itself."""

import struct
from typing import Annotated, NamedTuple

from pupilwire.layout import TAIL, U8, U16, U32, Message, Wire
from pupilwire.messages import Command, Gain
from pupilwire.sample import Sample

LEASE_S = 5
"""A subscription ends unless it is repeated within this time."""
MAX_RATE_HZ = 60
MAX_SERIAL_RATE_HZ = 10
MAX_FRAME_CHUNK = 240
HISTOGRAM_BINS = 16
GLINT = struct.Struct("<hh")
GLINT_UNITS_PER_PX = 8

_Grey = Annotated[float, Wire("H", 16)]


class Subscribe(Command, frozen=True):
    TYPE = 0x8C

    eye: U8
    rate_hz: U8
    max_side: U16


class Diagnostics(Message, frozen=True):
    TYPE = 0x03

    sample: Annotated[bytes, Wire(f"{Sample.layout().fixed.size}s")]
    exposure_us: U32
    gain: Gain
    measuring_us: U16
    darkest_grey: _Grey
    grey_span: _Grey
    """0 if nothing in the frame was worth segmenting."""
    histogram: Annotated[bytes, Wire(f"{HISTOGRAM_BINS}s")]
    dark_centre: _Grey
    middle_centre: _Grey
    bright_centre: _Grey
    threshold: _Grey
    width: U16
    height: U16
    """Of the picture that follows; 0 if none does."""
    step: U8
    glints: Annotated[bytes, Wire(TAIL)]

    @property
    def glints_px(self) -> list[tuple[float, float]]:
        whole = self.glints[: len(self.glints) // GLINT.size * GLINT.size]
        units = GLINT_UNITS_PER_PX
        return [(x / units, y / units) for x, y in GLINT.iter_unpack(whole)]


class FrameChunk(Message, frozen=True):
    TYPE = 0x04

    offset: U32
    pixels: Annotated[bytes, Wire(TAIL)]


class Inspection(NamedTuple):
    sample: Sample
    diagnostics: Diagnostics
    pixels: bytes
    """8-bit grey, row after row; pixel (x, y) is frame pixel (x * step, y * step)."""


class Assembler:
    """Joins a frame's messages. A frame with a piece missing is dropped."""

    def __init__(self) -> None:
        self._head: Diagnostics | None = None
        self._pixels = bytearray()

    def add(self, message: Diagnostics | FrameChunk) -> Inspection | None:
        if isinstance(message, Diagnostics):
            self._head, self._pixels = message, bytearray()
        elif self._head and message.offset == len(self._pixels):
            self._pixels += message.pixels
        else:
            self._head = None
        head = self._head
        if head is None or len(self._pixels) < head.width * head.height:
            return None
        self._head = None
        pixels = bytes(self._pixels[: head.width * head.height])
        return Inspection(Sample.unpack(head.sample), head, pixels)
