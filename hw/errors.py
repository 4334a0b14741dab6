"""Failures that the user can act on."""


class PupiledgeError(Exception):
    """Its message names the cause; the command line prints it as one line."""


class CameraError(PupiledgeError):
    """A camera cannot be opened, or has failed."""


class LinkError(PupiledgeError):
    """A port or socket cannot be opened."""


class InputError(PupiledgeError):
    """A video, image or folder cannot be read. Unlike a camera, it will not recover."""


class CameraLost(PupiledgeError):
    """A camera cannot be brought back. Only a new process can try again."""


class LedError(PupiledgeError):
    """The LED's pin cannot be driven."""
