"""What the kernels say of a frame."""

Report = tuple[int, int, int, int, int]
"""Flags, then yaw, pitch, diameter (0 if unknown) and openness in OUTPUT format."""

EVENTS = 0b111
"""The flags' bits that are those of the wire."""
HAS_PUPIL, HAS_GAZE, CLOSED = 8, 16, 32
