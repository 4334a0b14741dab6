"""Refits the tracker's weights from painted eyes and labelled sets: `python -m tools.fitting`."""
