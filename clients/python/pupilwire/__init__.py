"""The pupiledge serial protocol and its client."""
