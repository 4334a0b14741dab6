"""One link as the firmware sees it: its stream of samples and the commands that it brings."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from edge.inspector import Inspector
from edge.outbox import Outbox
from edge.preview import Previewer
from hw.clock import Clock
from hw.link import Link
from pupilwire import Event, Sample
from pupilwire.framing import Deframer
from pupilwire.messages import FIRST_COMMAND_TYPE

_READ_BYTES = 1024
"""The most taken from a link between two frames, which bounds what noise can cost."""
_MIN_COMMAND_BYTES = 3
"""A type and an id; anything shorter cannot be answered."""


class Channel:
    def __init__(self, link: Link, clock: Clock, fps: Sequence[float], text: bool = False) -> None:
        """`fps` has each eye's frame rate."""
        self.link = link
        self.outbox = Outbox(link, clock, text)
        self.previewer = Previewer(self.outbox)
        self.inspector = Inspector(self.outbox, link.baud is not None)
        self.streaming = True
        self.rate_hz = 0
        self._fps = fps
        self._deframer = Deframer()
        self._commands: deque[bytes] = deque()
        self._next_due_us: dict[int, float] = {}
        self._skipped_events: dict[int, Event] = {}
        self.set_stream(self.streaming, self.rate_hz)

    @property
    def rejected(self) -> int:
        return self._deframer.rejected

    @property
    def sample_rate_hz(self) -> float:
        return sum(min(self.rate_hz or fps, fps) for fps in self._fps) if self.streaming else 0.0

    def set_stream(self, streaming: bool, rate_hz: int) -> None:
        if rate_hz != self.rate_hz:
            self._next_due_us.clear()
        if not streaming:
            self.outbox.discard_samples()
            self._skipped_events.clear()
        self.streaming, self.rate_hz = streaming, rate_hz
        self.outbox.expect(self.sample_rate_hz)

    def send(self, sample: Sample) -> None:
        if not self.streaming:
            return
        if self._skipped_events and (events := self._skipped_events.pop(sample.eye, None)):
            sample = replace(sample, events=sample.events | events)
        if self.rate_hz and not self._is_due(sample):
            self._skipped_events[sample.eye] = sample.events
            return
        self.outbox.put_sample(sample)
        self.outbox.flush()

    def next_command(self) -> bytes | None:
        """Return a command's packet, unless its reply would have to be dropped."""
        if self._commands and self.outbox.has_room_for_reply:
            return self._commands.popleft()
        return None

    def receive(self) -> None:
        """Reads only once the last commands are done: a flood waits in the kernel, not here."""
        if not self._commands and (data := self.link.read(_READ_BYTES)):
            self._commands.extend(
                packet
                for packet in self._deframer.feed(data)
                if packet[0] >= FIRST_COMMAND_TYPE and len(packet) >= _MIN_COMMAND_BYTES
            )

    def _is_due(self, sample: Sample) -> bool:
        captured_us = sample.capture_time_us
        due_us = self._next_due_us.get(sample.eye, captured_us)
        # Take the frame nearest the due time, so that jitter cannot make it skip one.
        half_frame_us = 0.5e6 / self._fps[sample.eye]
        if captured_us < due_us - half_frame_us:
            return False
        self._next_due_us[sample.eye] = (
            max(due_us, captured_us - half_frame_us) + 1e6 / self.rate_hz
        )
        return True
