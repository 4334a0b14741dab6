"""A thinned copy of one frame, handed out in pieces."""

from msgspec.structs import replace

from edge.outbox import Outbox
from hw.camera import Image
from pupilwire import Reason, Refused
from pupilwire.messages import GetPreview, PreviewChunk, Refusal

MIN_SIDE = 16


def thinned(image: Image, max_side: int) -> tuple[Image, int]:
    """A view of every step-th pixel, and that step."""
    step = -(-max(image.shape) // max_side)
    return image[::step, ::step], step


class Previewer:
    def __init__(self, outbox: Outbox) -> None:
        self.waiting: GetPreview | None = None
        """A request for a new snapshot, which the next frame will answer."""
        self._outbox = outbox
        self._whole: PreviewChunk | None = None

    def request(self, command: GetPreview) -> None:
        if command.max_side < MIN_SIDE or not command.max_length:
            raise Refused(Reason.OUT_OF_RANGE)
        if not self._outbox.spare_pixels():
            raise Refused(Reason.NO_BANDWIDTH)
        if command == self.waiting or command.id == self._outbox.waiting_chunk_id:
            return  # A repeat, whose answer is on its way.
        if self.waiting or self._outbox.waiting_chunk_id is not None:
            raise Refused(Reason.BUSY)
        if self._whole and self._whole.snapshot == command.snapshot:
            self._send(self._whole, command)
        elif command.offset == 0:
            self.waiting = command
        else:
            raise Refused(Reason.NO_IMAGE)

    def take_snapshot(self, image: Image) -> None:
        if command := self.waiting:
            picture, step = thinned(image, command.max_side)
            height, width = picture.shape
            self._whole = PreviewChunk(
                0, command.snapshot, width, height, step, 0, picture.tobytes()
            )
            self.waiting = None
            self._send(self._whole, command)

    def give_up(self) -> None:
        """No frame is coming."""
        if command := self.waiting:
            self.waiting = None
            self._outbox.put_reply(Refusal(command.id, command.TYPE, Reason.NO_IMAGE))

    def _send(self, whole: PreviewChunk, command: GetPreview) -> None:
        if command.offset >= len(whole.pixels):
            raise Refused(Reason.OUT_OF_RANGE)
        length = min(command.max_length, max(self._outbox.spare_pixels(), 1))
        pixels = whole.pixels[command.offset : command.offset + length]
        self._outbox.put_reply(replace(whole, id=command.id, offset=command.offset, pixels=pixels))
