"""Reads config.txt as one model's firmware would. As a script: config_txt.py FILE MODEL."""

import sys
from pathlib import Path

FILTERS = {
    "pi4": {"pi4"},
    "cm4": {"pi4", "cm4"},
    "pi5": {"pi5"},
    "cm5": {"pi5", "cm5"},
    "zero2w": {"pi0", "pi0w", "pi02"},
}
LONGEST_LINE = 98


def read_as(model, config):
    """Return the last value of each setting and parameter, and the overlays in order."""
    values, overlays, applies = {}, [], True
    for line in (line[:LONGEST_LINE].strip() for line in config.splitlines()):
        if line.startswith("["):
            applies = line.strip("[]") in FILTERS[model] | {"all"}
        elif applies and line.startswith("dtoverlay="):
            overlays.append(line.removeprefix("dtoverlay="))
        elif applies and line and not line.startswith("#"):
            name, _, value = line.removeprefix("dtparam=").partition("=")
            values[name] = value
    return values, overlays


def assert_ready_for_the_example_rig(model, config):
    values, overlays = read_as(model, config)
    uart = "uart0-pi5" if "pi5" in FILTERS[model] else "disable-bt"
    assert overlays[-3:] == ["ov9281", "pwm,pin=12,func=4", uart], overlays
    assert values["camera_auto_detect"] == values["uart_2ndstage"] == "0"
    assert values["audio"] == "off" and "strict_gpiod" in values
    assert uart == "uart0-pi5" or values["enable_uart"] == "1"


if __name__ == "__main__":
    assert_ready_for_the_example_rig(sys.argv[2], Path(sys.argv[1]).read_text())
