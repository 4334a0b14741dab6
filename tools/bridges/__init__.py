"""Passes a device's stream on to other programs, from the consumer's side of the wire."""
