"""A controller on the far end of a virtual device's wire, in virtual time."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from edge.calibrator.profiles import Profiles
from edge.methods import Detector
from edge.settings import Settings
from hw.clock import VirtualClock
from pupilwire import Decoder, Refused, Sample, State, Timeout, encode
from pupilwire.calibrating import CalibrationCalls, R
from pupilwire.layout import Message
from pupilwire.messages import Command, Refusal
from tools.simulator.cues import parse_cue
from tools.simulator.device import Shot, VirtualDevice
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import Scenario
from tools.simulator.truth import Truth

REPLY_US = 500_000


class Received(NamedTuple):
    sample: Sample
    """As decoded from the wire."""
    truth: Truth


class VirtualHost(CalibrationCalls):
    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        detector: Detector,
        profiles: Profiles | None = None,
    ) -> None:
        self._port, self._decoder, self._last_id = MemoryPort(), Decoder(), 0
        self._truths: dict[tuple[int, int], Truth] = {}
        self.device = VirtualDevice(
            scenario,
            replace(settings, link=replace(settings.link, format="binary", stream=True)),
            port=self._port,
            clock=VirtualClock(),
            detector=detector,
            watchers=[self._remember],
            profiles=profiles,
        )

    def close(self) -> None:
        self.device.close()

    def steer(self, **cue: Any) -> None:
        self.device.world.steer(parse_cue(cue))

    def listen(self, seconds: float) -> list[Received]:
        """The samples that arrive meanwhile, less those that had no frame."""
        received: list[Received] = []

        def keep(message: Message) -> None:
            if isinstance(message, Sample) and message.state != State.FAULT:
                truth = self._truths[message.boot_epoch, message.sequence]
                received.append(Received(message, truth))

        self._run(round(seconds * 1e6), keep)
        return received

    def _request(self, command: Command, expected: type[R]) -> R:
        self._last_id = (self._last_id + 1) % (1 << 16)
        self._port.to_send += encode(replace(command, id=self._last_id))
        reply = self._run(REPLY_US, lambda message: getattr(message, "id", None) == self._last_id)
        if isinstance(reply, Refusal):
            raise Refused(reply.reason)
        if not isinstance(reply, expected):
            raise Timeout("no reply from the virtual device")
        return reply

    def pause(self, seconds: float) -> None:
        self.listen(seconds)

    def _run(self, duration_us: int, ends: Callable[[Message], object]) -> Message | None:
        world = self.device.world
        end_us = world.now_us() + duration_us
        while world.now_us() < end_us:
            self.device.step()
            messages = self._decoder.feed(bytes(self._port.received))
            self._port.received.clear()
            if found := [message for message in messages if ends(message)]:
                return found[0]
        return None

    def _remember(self, shot: Shot) -> None:
        self._truths[shot.sample.boot_epoch, shot.sample.sequence] = shot.truth
        if len(self._truths) > 1000:  # No sample is that late.
            del self._truths[next(iter(self._truths))]
