"""Messages to bytes and back, with no I/O."""

import struct

from pupilwire import calibration  # noqa: F401 (it adds to the subclasses below)
from pupilwire.framing import DELIMITER, Deframer, frame
from pupilwire.inspection import Diagnostics, FrameChunk
from pupilwire.layout import Message
from pupilwire.messages import Command, Reply, Status
from pupilwire.sample import Sample

_KINDS: list[type[Message]] = [
    *(Sample, Status, Diagnostics, FrameChunk),
    *Reply.__subclasses__(),
    *Command.__subclasses__(),
]
MESSAGES = {kind.TYPE: kind for kind in _KINDS}


def encode(message: Message) -> bytes:
    """A command starts with a delimiter too, to end any noise that came before it."""
    framed = frame(message.pack())
    return DELIMITER + framed if isinstance(message, Command) else framed


class Decoder:
    """Feed it a stream in pieces of any size. It skips damaged messages and unknown types."""

    def __init__(self) -> None:
        self._deframer = Deframer()
        self._too_short = 0

    @property
    def rejected(self) -> int:
        return self._deframer.rejected + self._too_short

    def feed(self, data: bytes) -> list[Message]:
        messages = []
        for packet in self._deframer.feed(data):
            if kind := MESSAGES.get(packet[0]):
                try:
                    messages.append(kind.unpack(packet))
                except struct.error:
                    self._too_short += 1
        return messages
