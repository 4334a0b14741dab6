"""Packets on a byte stream: COBS(type, fields, CRC) and a zero byte."""

from binascii import crc_hqx

from cobs import cobs

DELIMITER = b"\0"
CRC_SEED = 0xFFFF
CRC_BYTES = 2
FRAMING_BYTES = 5
"""What a message takes besides its fields: the COBS code, type, CRC and delimiter."""
MAX_WIRE_BYTES = 255
"""Including the delimiter. Up to this length COBS always adds exactly one byte."""
_MIN_STUFFED_BYTES = FRAMING_BYTES - 1


def frame(packet: bytes) -> bytes:
    """Turn a type byte and fields into what goes on the wire."""
    crc = crc_hqx(packet, CRC_SEED).to_bytes(CRC_BYTES, "little")
    stuffed: bytes = cobs.encode(packet + crc)
    return stuffed + DELIMITER


class Deframer:
    """Finds the undamaged packets in a stream cut anywhere, in constant memory."""

    def __init__(self) -> None:
        self.rejected = 0
        self._partial = b""

    def feed(self, data: bytes) -> list[bytes]:
        *pieces, partial = (self._partial + data).split(DELIMITER)
        # Keep just enough of an overlong piece for it to be rejected when it ends.
        self._partial = partial[:MAX_WIRE_BYTES]
        packets = []
        for piece in filter(None, pieces):
            if packet := _unframe(piece):
                packets.append(packet)
            else:
                self.rejected += 1
        return packets


def _unframe(piece: bytes) -> bytes | None:
    if not _MIN_STUFFED_BYTES <= len(piece) < MAX_WIRE_BYTES:
        return None
    try:
        body: bytes = cobs.decode(piece)
    except cobs.DecodeError:
        return None
    packet = body[:-CRC_BYTES]
    return packet if crc_hqx(packet, CRC_SEED) == body[-2] | body[-1] << 8 else None
