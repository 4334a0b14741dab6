"""What a client knows of a device, from the bytes received and when. No I/O and no threads."""

from math import inf

from msgspec.structs import replace

from pupilwire.clocksync import ClockMap
from pupilwire.codec import Decoder
from pupilwire.layout import Message
from pupilwire.messages import Info, Status, Time
from pupilwire.sample import EPOCH_MODULUS, TIME_MODULUS_US, Sample
from pupilwire.text import SAMPLE_PREFIX, STATUS_PREFIX

_HALF_WRAP_US = TIME_MODULUS_US // 2
_TRANSIT_WINDOW_US = 5_000_000
"""Short enough that drift between the clocks stays far below any limit on age."""
_TEXT_PREFIXES = (SAMPLE_PREFIX.encode(), STATUS_PREFIX.encode())
_TEXT_LOOKBACK = max(map(len, _TEXT_PREFIXES)) - 1


class Session:
    """All times are in microseconds; `now_us` is the host's."""

    def __init__(self) -> None:
        self.clock = ClockMap()
        self.status: Status | None = None
        self.bytes_received = 0
        self.messages_received = 0
        self.samples_received = 0
        self.text_lines_received = 0
        self.reboots = 0
        self._decoder = Decoder()
        self._recent_bytes = b""
        self._boot_id: int | None = None
        self._boot_epoch: int | None = None
        self._question: tuple[int, int] | None = None
        self._newest: dict[int, Sample] = {}
        # Host time less device time: as last seen, and its least in this and the last window.
        self._offset_us: int | None = None
        self._least_offsets_us = [inf, inf]
        self._window_ends_us = 0

    @property
    def rejected(self) -> int:
        return self._decoder.rejected

    def receive(self, data: bytes, now_us: int) -> list[Message]:
        """Return the messages completed by these bytes, with capture times unwrapped."""
        self.bytes_received += len(data)
        messages = self._decoder.feed(data)
        self.messages_received += len(messages)
        if not messages:
            self._count_text_lines(data)
        for index, message in enumerate(messages):
            if isinstance(message, Sample):
                messages[index] = self._on_sample(message, now_us)
            elif isinstance(message, Time):
                self._on_time(message, now_us)
            elif isinstance(message, Status | Info):
                self._on_boot(message.boot_id % EPOCH_MODULUS, message.boot_id)
                if isinstance(message, Status):
                    self.status = message
        return messages

    def asked_time(self, command_id: int, now_us: int) -> None:
        """Call just before writing a SyncTime command."""
        self._question = (command_id, now_us)

    def latest(self, now_us: int, max_age_us: float, eye: int = 0) -> Sample | None:
        sample = self._newest.get(eye)
        if sample is None:
            return None
        # Against the quickest recent delivery, so that time spent in a buffer counts as age.
        age_us = now_us - sample.capture_time_us - min(self._least_offsets_us)
        return sample if age_us <= max_age_us else None

    def host_time_us(self, sample: Sample) -> float | None:
        if sample.boot_epoch != self._boot_epoch:
            return None
        return self.clock.host_time_us(sample.capture_time_us)

    def _on_sample(self, sample: Sample, now_us: int) -> Sample:
        if sample.boot_epoch != self._boot_epoch:
            self._on_boot(sample.boot_epoch, None)
        capture_time_us = self._unwrap(sample.capture_time_us, now_us)
        if capture_time_us != sample.capture_time_us:
            sample = replace(sample, capture_time_us=capture_time_us)
        if now_us >= self._window_ends_us:
            self._least_offsets_us = [self._least_offsets_us[1], inf]
            self._window_ends_us = now_us + _TRANSIT_WINDOW_US
        offset_us = now_us - capture_time_us - sample.age_us
        if offset_us < self._least_offsets_us[1]:
            self._least_offsets_us[1] = offset_us
        self._newest[sample.eye] = sample
        self.samples_received += 1
        return sample

    def _on_time(self, reply: Time, now_us: int) -> None:
        if self._question is None or self._question[0] != reply.id:
            return
        sent_us = self._unwrap(reply.sent_us, now_us)
        self.clock.add(self._question[1], sent_us - reply.held_us, sent_us, now_us)
        self._question = None

    def _on_boot(self, epoch: int, boot_id: int | None) -> None:
        new_epoch = self._boot_epoch not in (None, epoch)
        if new_epoch or self._boot_id not in (None, boot_id):
            self.reboots += 1
            self.clock.reset()
            self.status = None
            self._question = None
            self._newest.clear()
            self._offset_us = None
            self._least_offsets_us = [inf, inf]
        self._boot_epoch, self._boot_id = epoch, boot_id

    def _unwrap(self, wrapped_us: int, now_us: int) -> int:
        """The host's clock says how often the counter wrapped, however long the silence."""
        device_us = wrapped_us
        if self._offset_us is not None:
            surprise_us = now_us - self._offset_us - wrapped_us
            device_us += (surprise_us + _HALF_WRAP_US) // TIME_MODULUS_US * TIME_MODULUS_US
        self._offset_us = now_us - device_us
        return device_us

    def _count_text_lines(self, data: bytes) -> None:
        recent = self._recent_bytes + data
        self.text_lines_received += sum(map(recent.count, _TEXT_PREFIXES))
        self._recent_bytes = recent[-_TEXT_LOOKBACK:]
