"""Lossless recordings of frames, settings and samples. docs/recording.md gives the format."""

from tools.recording.reader import is_recording, open_recording, recorded_profile, recorded_settings

__all__ = ["is_recording", "open_recording", "recorded_profile", "recorded_settings"]
