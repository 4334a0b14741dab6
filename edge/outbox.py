"""Decides what goes next on one link, and when.

Kernel buffers would hide a backlog of seconds, so the outbox reckons from the baud rate when
the line will be free, and until then keeps only the newest sample of each eye.
"""

from collections import deque

from msgspec.structs import replace

from edge import budget
from hw.clock import Clock
from hw.link import BITS_PER_BYTE, Link
from pupilwire import Sample, Status, encode
from pupilwire.framing import DELIMITER, FRAMING_BYTES
from pupilwire.messages import MAX_PREVIEW_CHUNK, PreviewChunk, Reply, Time
from pupilwire.sample import TIME_MODULUS_US
from pupilwire.text import sample_line, status_line

MAX_REPLIES = 8
BURST_US = 10_000
"""The backlog allowed on a line with capacity to spare, so that a late frame or a reply costs no
sample. A line with none to spare gets no backlog, which would never drain."""
_CHUNK_OVERHEAD_BYTES = PreviewChunk.layout().fixed.size + FRAMING_BYTES
_MAX_HELD_US = 0xFFFF


class Outbox:
    def __init__(self, link: Link, clock: Clock, text: bool) -> None:
        self.samples_sent = 0
        self.samples_dropped = 0
        self.saturated = False
        self._link = link
        self._clock = clock
        self._text = text
        self._us_per_byte = 1e6 * BITS_PER_BYTE / link.baud if link.baud else 0.0
        self._sample_rate_hz = 0.0
        self._line_free_us = 0.0
        self._blocked = False
        # Starts by ending whatever noise the reader has seen so far.
        self._unsent = b"" if text else DELIMITER
        self._samples: dict[int, Sample] = {}
        self._replies: deque[Reply] = deque()
        self._status: Status | None = None
        self._chunk: PreviewChunk | None = None
        self._extra = b""
        self._sample_went_last = False

    @property
    def empty(self) -> bool:
        return not (
            self._samples
            or self._replies
            or self._status
            or self._chunk
            or self._extra
            or self._unsent
        )

    @property
    def has_room_for_reply(self) -> bool:
        return len(self._replies) < MAX_REPLIES

    @property
    def has_room_for_extra(self) -> bool:
        return not (self._extra or self._unsent)

    @property
    def waiting_chunk_id(self) -> int | None:
        return self._chunk.id if self._chunk else None

    def expect(self, sample_rate_hz: float) -> None:
        """State how many samples a second will be offered."""
        baud = self._link.baud
        self._sample_rate_hz = sample_rate_hz
        self.saturated = baud is not None and sample_rate_hz > budget.max_rate_hz(baud, self._text)

    def spare_pixels(self) -> int:
        """The largest piece of preview that would cost no sample."""
        if self.saturated:
            return 0
        if not (self._us_per_byte and self._sample_rate_hz):
            return MAX_PREVIEW_CHUNK
        spare_bytes = int(BURST_US / self._us_per_byte)
        gap_us = 1e6 / self._sample_rate_hz
        spare_bytes += max(int(gap_us / self._us_per_byte) - budget.sample_bytes(self._text), 0)
        return min(max(spare_bytes - _CHUNK_OVERHEAD_BYTES, 0), MAX_PREVIEW_CHUNK)

    def put_sample(self, sample: Sample) -> None:
        # Replacing keeps the eye's place in the dict, so eyes take turns.
        if waiting := self._samples.get(sample.eye):
            self.samples_dropped += 1
            if waiting.events:
                sample = replace(sample, events=sample.events | waiting.events)
        self._samples[sample.eye] = sample

    def discard_samples(self) -> None:
        self._samples.clear()

    def put_status(self, status: Status) -> None:
        self._status = status

    def put_reply(self, reply: Reply) -> None:
        """A Time reply is put with the time of reading in `sent_us`, and stamped as it leaves."""
        if isinstance(reply, PreviewChunk):
            self._chunk = reply
        else:
            self._replies.append(reply)

    def put_extra(self, messages: bytes) -> None:
        """Encoded messages that go last of all, on an idle line."""
        self._extra = DELIMITER + messages if self._text else messages

    def due_us(self) -> int | None:
        """When `flush` next has work, or None if that does not depend on the time."""
        if self._blocked or self.empty:
            return None
        return int(self._line_free_us - self._allowed_backlog_us()) + 1

    def flush(self) -> None:
        self._blocked = False
        while not (self._blocked or self.empty):
            now_us = self._clock.now_us()
            if self._unsent:
                self._write(self._unsent, now_us)
            elif self._line_free_us - now_us > self._allowed_backlog_us():
                return
            elif self._samples and not self._message_is_next():
                self._send_sample(now_us)
            else:
                self._send_message(now_us)

    def _message_is_next(self) -> bool:
        """Replies and status take turns with samples, so that neither can starve the other."""
        waiting = bool(self._replies or self._status)
        return waiting and (self._sample_went_last or not self._samples)

    def _allowed_backlog_us(self) -> int:
        if self._message_is_next():
            # A time stamp is true only if nothing is queued ahead of it.
            needs_idle_line = not self._status and isinstance(self._replies[0], Time)
        else:
            needs_idle_line = not self._samples
        return 0 if needs_idle_line or self.saturated else BURST_US

    def _send_sample(self, now_us: int) -> None:
        eye = next(iter(self._samples))
        sample = self._samples[eye]
        sample = replace(sample, age_us=now_us - sample.capture_time_us)
        if self._write(sample_line(sample) if self._text else encode(sample), now_us):
            del self._samples[eye]
            self.samples_sent += 1
            self._sample_went_last = True

    def _send_message(self, now_us: int) -> None:
        if status := self._status:
            if self._write(status_line(status) if self._text else encode(status), now_us):
                self._status = None
        elif self._replies:
            if self._write_reply(self._replies[0], now_us):
                self._replies.popleft()
        elif self._chunk:
            if self._write_reply(self._chunk, now_us):
                self._chunk = None
        elif self._write(self._extra, now_us):
            self._extra = b""
        self._sample_went_last = self._sample_went_last and self._blocked

    def _write_reply(self, reply: Reply, now_us: int) -> bool:
        if isinstance(reply, Time):
            held_us = min(now_us - reply.sent_us, _MAX_HELD_US)
            reply = Time(reply.id, now_us % TIME_MODULUS_US, held_us)
        # Among lines of text, a reply needs a delimiter in front as well.
        return self._write(DELIMITER + encode(reply) if self._text else encode(reply), now_us)

    def _write(self, data: bytes, now_us: int) -> bool:
        """Return whether the message was begun. If so, its rest goes before anything else."""
        taken = self._link.write(data)
        self._blocked = taken < len(data)
        if taken:
            self._unsent = data[taken:]
            self._line_free_us = max(self._line_free_us, now_us) + taken * self._us_per_byte
        return taken > 0
