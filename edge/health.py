"""Counts what happens, for the status that goes out each second."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from edge.channel import Channel
from edge.feed import Feed
from edge.led import Led
from hw.board import Vitals
from pupilwire import CalibrationState, Fault, Status

STATUS_INTERVAL_US = 1_000_000
_COUNTER_MODULUS = 1 << 32
_MAX_RATE_HZ = 6553.5
"""The most that the status can state; only an unpaced camera gets there."""


class Health:
    def __init__(
        self,
        boot_id: int,
        feeds: Sequence[Feed],
        led: Led,
        port: Channel,
        vitals: Callable[[], Vitals],
        now_us: int,
    ) -> None:
        self.status_due_us = now_us + STATUS_INTERVAL_US
        self._boot_id = boot_id
        self._feeds = feeds
        self._led = led
        self._port = port
        self._vitals = vitals
        self._booted_us = now_us
        self._reported_us = now_us
        self._reported_frames = 0
        self._reported_samples: WeakKeyDictionary[Channel, int] = WeakKeyDictionary()

    @property
    def frames(self) -> int:
        return sum(feed.frames for feed in self._feeds)

    @property
    def camera_drops(self) -> int:
        return sum(feed.drops for feed in self._feeds)

    @property
    def link_drops(self) -> int:
        """Samples that the port could not carry."""
        return self._port.outbox.samples_dropped

    def report(self, channels: list[Channel], calibration: CalibrationState, now_us: int) -> None:
        mode, vitals = self._feeds[0].camera.mode, self._vitals()
        elapsed_s = (now_us - self._reported_us) / 1e6
        frame_rate_hz = (self.frames - self._reported_frames) / elapsed_s / len(self._feeds)
        for channel in channels:
            outbox = channel.outbox
            sent = outbox.samples_sent - self._reported_samples.get(channel, 0)
            self._reported_samples[channel] = outbox.samples_sent
            outbox.put_status(
                Status(
                    boot_id=self._boot_id,
                    uptime_s=(now_us - self._booted_us) // 1_000_000,
                    width=mode.width,
                    height=mode.height,
                    frame_rate_hz=min(frame_rate_hz, _MAX_RATE_HZ),
                    sample_rate_hz=min(sent / elapsed_s, _MAX_RATE_HZ),
                    camera_drops=self.camera_drops % _COUNTER_MODULUS,
                    link_drops=outbox.samples_dropped % _COUNTER_MODULUS,
                    rejected_messages=channel.rejected % _COUNTER_MODULUS,
                    faults=self._faults(vitals),
                    streaming=channel.streaming,
                    led_state=self._led.state,
                    led_level=0.0 if self._led.failed else self._led.output,
                    calibration_state=calibration,
                    temperature_c=vitals.temperature_c,
                )
            )
        self._reported_us, self._reported_frames = now_us, self.frames
        self.status_due_us = now_us + STATUS_INTERVAL_US

    def _faults(self, vitals: Vitals) -> Fault:
        faults = Fault(0)
        for feed in self._feeds:
            faults |= feed.fault or 0
        if not self._port.link.connected:
            faults |= Fault.PORT_LOST
        if self._port.outbox.saturated:
            faults |= Fault.LINK_TOO_SLOW
        if self._led.failed:
            faults |= Fault.LED_FAILED
        if vitals.throttled:
            faults |= Fault.THROTTLED
        if vitals.under_voltage:
            faults |= Fault.UNDER_VOLTAGE
        return faults
