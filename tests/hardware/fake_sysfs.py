"""A Pi's /sys, /proc and /dev, in a folder."""

import errno
from pathlib import Path

PI5_HEADER, PI5_FAN, PI4_HEADER, ZERO2_HEADER = (
    f"{address}.pwm" for address in ("1f00098000", "1f0009c000", "fe20c000", "3f20c000")
)


def put(root, name, text=""):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def add_chip(root, number, device):
    chip = put(root, f"sys/class/pwm/pwmchip{number}/export").parent
    (root / "sys/devices" / device).mkdir(parents=True)
    (chip / "device").symlink_to(root / "sys/devices" / device)
    return chip


def add_channel(chip, number, **values):
    state = {"period": 0, "duty_cycle": 0, "enable": 0, "polarity": "normal"} | values
    for name, value in state.items():
        put(chip, f"pwm{number}/{name}", f"{value}\n")
    return chip / f"pwm{number}"


def brightness(channel):
    """The share of the time for which the pin is high. A file being rewritten counts as 0."""
    period, duty, enabled = (
        int((channel / name).read_text() or 0) for name in ("period", "duty_cycle", "enable")
    )
    if not (enabled and period):
        return 0.0
    return duty / period if "normal" in (channel / "polarity").read_text() else 1 - duty / period


class PwmKernel:
    """Applies the kernel's rules to what is written, and notes each level that a pin takes."""

    def __init__(self, monkeypatch):
        self.levels = []
        self.denied = set()
        monkeypatch.setattr(Path, "write_text", lambda path, text: self._write(path, text))

    def _write(self, path, text):
        if path.name in self.denied:
            raise PermissionError(errno.EACCES, "Permission denied")
        if path.name == "export":
            add_channel(path.parent, int(text))
            return
        state = {each.name: each.read_text() for each in path.parent.iterdir()} | {path.name: text}
        if not int(state["duty_cycle"]) <= int(state["period"]) > 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        path.write_bytes(text.encode())
        self.levels.append(brightness(path.parent))
