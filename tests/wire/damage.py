"""A stream of distinct messages, some with bytes flipped, dropped or inserted."""

import random
from math import sqrt
from typing import NamedTuple

from pupilwire.framing import frame
from tests.wire.examples import SAMPLE, STATUS

DAMAGED_SHARE = 0.25


class DamagedStream(NamedTuple):
    data: bytes
    packets: set[bytes]
    must_arrive: set[bytes]
    damaged: int

    def check(self, accepted):
        """Return how many false packets were accepted."""
        assert self.must_arrive <= set(accepted)
        false = sum(packet not in self.packets for packet in accepted)
        # A 16-bit CRC passes one damaged message in 65536; allow four standard deviations.
        expected = self.damaged / 65536
        assert false <= expected + 4 * sqrt(expected)
        return false


def damaged_stream(count, seed):
    rng = random.Random(seed)
    templates = [SAMPLE.pack()] * 9 + [STATUS.pack()]
    data, packets, must_arrive = bytearray(), set(), set()
    damaged = 0
    for index in range(count):
        template = rng.choice(templates)
        packet = template[:1] + index.to_bytes(4, "little") + rng.randbytes(4) + template[9:]
        packets.add(packet)
        wire = bytearray(frame(packet))
        if rng.random() < DAMAGED_SHARE:
            damaged += 1
            for _ in range(rng.randint(1, 4)):
                _spoil(wire, rng)
        elif not data or data[-1] == 0:
            # The only neighbour that may be lost is one that follows a damaged delimiter.
            must_arrive.add(packet)
        data += wire
    return DamagedStream(bytes(data), packets, must_arrive, damaged)


def _spoil(wire, rng):
    at = rng.randrange(len(wire))
    match rng.randrange(4):
        case 0:
            wire[at] ^= 1 << rng.randrange(8)
        case 1:
            wire[at] ^= rng.randrange(1, 256)
        case 2:
            del wire[at]
        case 3:
            wire.insert(at, rng.randrange(256))
