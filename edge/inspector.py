"""Sends a subscriber diagnostics and frames, in what room its link has to spare."""

from collections.abc import Iterator
from math import inf

from edge.outbox import Outbox
from edge.pipeline import Pipeline
from edge.preview import MIN_SIDE, thinned
from hw.camera import Frame
from pupilwire import Reason, Refused, Sample, encode, inspection
from pupilwire.framing import frame as framed
from pupilwire.inspection import Diagnostics, FrameChunk, Subscribe

CHUNKS_PER_STEP = 48
"""About 12 KB, so that a large frame cannot hold up the next one's sample."""
_MAX_U16 = 0xFFFF


class Inspector:
    def __init__(self, outbox: Outbox, is_serial: bool) -> None:
        self._outbox = outbox
        self._is_serial = is_serial
        self._wanted = Subscribe(0, 0, 0, 0)
        self._expires_us = 0
        self._batches: Iterator[bytes] | None = None
        self.due_us = inf
        """Call `observe` for frames captured from then on."""

    def subscribe(self, command: Subscribe, now_us: int) -> None:
        if command.rate_hz > inspection.MAX_RATE_HZ or 0 < command.max_side < MIN_SIDE:
            raise Refused(Reason.OUT_OF_RANGE)
        if self._is_serial and command.rate_hz:
            if command.max_side:
                raise Refused(Reason.UNSUPPORTED)
            fits = self._outbox.spare_pixels() >= Diagnostics.layout().fixed.size
            if not fits or command.rate_hz > inspection.MAX_SERIAL_RATE_HZ:
                raise Refused(Reason.NO_BANDWIDTH)
        self._wanted = command
        self._expires_us = now_us + inspection.LEASE_S * 1_000_000
        self.due_us = min(self.due_us, now_us + 1e6 / command.rate_hz) if command.rate_hz else inf

    def observe(self, frame: Frame, sample: Sample, pipeline: Pipeline, measuring_us: int) -> None:
        wanted = self._wanted
        if frame.capture_time_us > self._expires_us:
            self.due_us = inf
        elif sample.eye == wanted.eye and self._batches is None:
            period_us = 1e6 / wanted.rate_hz
            self.due_us = max(self.due_us, frame.capture_time_us - period_us / 2) + period_us
            picture, step = (
                thinned(frame.image, wanted.max_side)
                if wanted.max_side
                else (frame.image[:0, :0], 0)
            )
            head = _diagnose(frame, sample, pipeline, measuring_us, picture.shape, step)
            self._batches = _batches(head, picture.tobytes())

    def send_more(self) -> None:
        if self._batches and self._outbox.has_room_for_extra:
            if batch := next(self._batches, None):
                self._outbox.put_extra(batch)
            else:
                self._batches = None


def _diagnose(
    frame: Frame,
    sample: Sample,
    pipeline: Pipeline,
    measuring_us: int,
    shape: tuple[int, ...],
    step: int,
) -> Diagnostics:
    clusters = pipeline.clusters()
    tallest = max(clusters.counts, default=0) or 1
    units = inspection.GLINT_UNITS_PER_PX
    return Diagnostics(
        sample.pack(),
        frame.exposure_us,
        frame.gain,
        min(measuring_us, _MAX_U16),
        clusters.darkest,
        clusters.span,
        bytes(count * 255 // tallest for count in clusters.counts),
        *clusters.centres,
        clusters.threshold,
        shape[1],
        shape[0],
        step,
        b"".join(
            inspection.GLINT.pack(round(x * units), round(y * units))
            for x, y in pipeline.glints_px(frame)
        ),
    )


def _batches(head: Diagnostics, pixels: bytes) -> Iterator[bytes]:
    yield encode(head)
    # Packed directly: the general encoder would take four times as long.
    pack, size = FrameChunk.layout().fixed.pack, inspection.MAX_FRAME_CHUNK
    offsets = range(0, len(pixels), size)
    for first in range(0, len(offsets), CHUNKS_PER_STEP):
        yield b"".join(
            framed(pack(FrameChunk.TYPE, at) + pixels[at : at + size])
            for at in offsets[first : first + CHUNKS_PER_STEP]
        )
