"""Finds what stands between a Raspberry Pi and its first sample. It changes nothing."""
