"""Answers commands, the same on every link."""

import struct
from concurrent.futures import Future
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from edge.calibrator.session import CALIBRATION_COMMANDS, Calibrator
from edge.channel import Channel
from edge.controls import Controls
from edge.saver import Saver
from edge.settings import MAX_FPS, Roi
from hw.clock import Clock
from pupilwire import Info, Reason, Refused, messages
from pupilwire.codec import MESSAGES
from pupilwire.inspection import Subscribe
from pupilwire.layout import Message
from pupilwire.messages import Refusal, Reply

COMMANDS_PER_STEP = 4
"""On each link, so that a flood cannot hold up the next frame."""


class _Save(NamedTuple):
    channel: Channel
    command_id: int
    outcome: Future[bool]


class CommandHandler:
    def __init__(
        self,
        controls: Controls,
        info: Info,
        clock: Clock,
        saver: Saver | None,
        calibrator: Calibrator,
    ) -> None:
        self.time_asked_us = -inf
        self._controls = controls
        self._info = info
        self._clock = clock
        self._saver = saver
        self._calibrator = calibrator
        self._save: _Save | None = None

    def serve(self, channel: Channel) -> None:
        if self._save and self._save.outcome.done():
            self._finish_save(self._save)
        channel.receive()
        for _ in range(COMMANDS_PER_STEP):
            packet = channel.next_command()
            if packet is None:
                return
            try:
                reply = self._execute(_parse(packet), channel)
            except Refused as refused:
                reply = Refusal(int.from_bytes(packet[1:3], "little"), packet[0], refused.reason)
            if reply:
                channel.outbox.put_reply(reply)

    def _execute(self, command: messages.Command, channel: Channel) -> Reply | None:
        """Return None if the reply comes later."""
        eye = getattr(command, "eye", 0)
        if eye >= self._info.eyes:
            raise Refused(Reason.NO_SUCH_EYE)
        if isinstance(command, CALIBRATION_COMMANDS):
            return self._calibrator.execute(command)
        match command:
            case messages.GetInfo():
                return replace(self._info, id=command.id)
            case messages.SyncTime():
                now_us = self.time_asked_us = self._clock.now_us()
                return messages.Time(command.id, now_us, 0)
            case messages.GetPreview():
                channel.previewer.request(command)
                return None
            case Subscribe():
                channel.inspector.subscribe(command, self._clock.now_us())
            case messages.SaveSettings():
                self._begin_save(command.id, channel)
                return None
            case messages.StartStream():
                channel.set_stream(True, channel.rate_hz)
            case messages.StopStream():
                channel.set_stream(False, channel.rate_hz)
            case messages.SetRate():
                if command.rate_hz > MAX_FPS:
                    raise Refused(Reason.OUT_OF_RANGE)
                channel.set_stream(channel.streaming, command.rate_hz)
            case messages.SetRoi():
                roi = Roi(command.x, command.y, command.width, command.height)
                self._controls.set_roi(roi, eye)
            case messages.ClearRoi():
                self._controls.set_roi(None, eye)
            case messages.SetExposure():
                self._controls.set_exposure(command.exposure_us, command.gain, eye)
            case messages.SetLed():
                self._controls.set_led(command.level)
        return self._controls.config(command.id, channel, eye)

    def _begin_save(self, command_id: int, channel: Channel) -> None:
        if self._saver is None:
            raise Refused(Reason.UNSUPPORTED)
        if self._save is None:
            self._save = _Save(channel, command_id, self._saver.begin(self._controls.settings))
        elif (self._save.channel, self._save.command_id) != (channel, command_id):
            raise Refused(Reason.BUSY)

    def _finish_save(self, save: _Save) -> None:
        self._save = None
        save.channel.outbox.put_reply(
            self._controls.config(save.command_id, save.channel)
            if save.outcome.result()
            else Refusal(save.command_id, messages.SaveSettings.TYPE, Reason.SAVE_FAILED)
        )


def _parse(packet: bytes) -> messages.Command:
    kind: type[Message] = MESSAGES.get(packet[0], Message)
    if not issubclass(kind, messages.Command):
        raise Refused(Reason.UNKNOWN_COMMAND)
    try:
        return kind.unpack(packet)
    except struct.error:
        raise Refused(Reason.MALFORMED) from None
