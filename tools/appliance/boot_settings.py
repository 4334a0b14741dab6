"""What the settings need in a Pi's config.txt and cmdline.txt, and how to take it out again."""

import re
from typing import NamedTuple

from edge.settings import Settings
from hw.errors import PupiledgeError

HEADER_UART = "/dev/ttyAMA0"
USB_SERIAL = "/dev/ttyGS0"
_BEGIN = "# BEGIN pupiledge: made from its settings, so edits here do not last"
_END = "# END pupiledge"
_BLOCK = re.compile(r"^# BEGIN pupiledge.*?^# END pupiledge[^\n]*\n?", re.MULTILINE | re.DOTALL)
_TAKEN = "# Taken from cmdline.txt: "
_ADDED = "# Added to cmdline.txt: "
_GADGET_MODULES = "modules-load=dwc2,g_serial"
_PWM_FUNCTIONS = {12: 4, 13: 4, 18: 2, 19: 2}


class BootFiles(NamedTuple):
    config: str
    cmdline: str


def serial_consoles(cmdline: str) -> list[str]:
    """The words that can put a console on GPIO14 and GPIO15."""
    console = re.compile(r"console=(serial0|ttyAMA0|ttyS0)(,|$)")
    return [word for word in cmdline.split() if console.match(word)]


def pwm_overlay(pin: int) -> str:
    return f"dtoverlay=pwm,pin={pin},func={_PWM_FUNCTIONS[pin]}"


def without_pupiledge(files: BootFiles) -> BootFiles:
    before, block, after = _split(files.config)
    # What follows the block has been under its closing [all], and must stay so.
    config = before + ("[all]\n" if after.strip() else "") + after
    return BootFiles(config, _cmdline(_users_words(files.cmdline, block), files.cmdline))


def with_pupiledge(files: BootFiles, settings: Settings) -> BootFiles:
    """Models are told apart by config.txt's own filters, so a card can move between them."""
    before, block, after = _split(files.config)
    words, port = _users_words(files.cmdline, block), settings.link.port
    lines = [_BEGIN, "[all]", *_camera_lines(settings), *_led_lines(settings)]
    if port in (HEADER_UART, "/dev/serial0"):
        lines += _UART_LINES
        if consoles := serial_consoles(" ".join(words)):
            lines.append(_TAKEN + " ".join(consoles))
            words = [word for word in words if word not in consoles]
    elif port == USB_SERIAL:
        lines += ["dtoverlay=dwc2,dr_mode=peripheral", "[cm4]", "otg_mode=0", "[all]"]
        if _GADGET_MODULES not in words:
            lines.append(_ADDED + _GADGET_MODULES)
            words.append(_GADGET_MODULES)
    lines.append(_END)
    # An editor's other line endings are not worth a reboot.
    if block.splitlines() != lines:
        block = "\n".join(lines) + "\n"
    if before and not before.endswith("\n"):
        before += "\n"
    return BootFiles(before + block + after, _cmdline(words, files.cmdline))


def _split(config: str) -> tuple[str, str, str]:
    """The text before our block, the block, and the text after it."""
    marks = re.findall(r"^# (BEGIN|END) pupiledge", config, re.MULTILINE)
    if marks not in ([], ["BEGIN", "END"]):
        raise PupiledgeError("config.txt has a damaged pupiledge block; delete what is left of it")
    found = _BLOCK.search(config)
    return (config[: found.start()], found[0], config[found.end() :]) if found else (config, "", "")


def _users_words(cmdline: str, block: str) -> list[str]:
    """cmdline.txt as it would be without the changes that the block notes."""
    taken, added = (" ".join(re.findall(f"{note}(.*)", block)).split() for note in (_TAKEN, _ADDED))
    words = cmdline.split()
    return [word for word in taken if word not in words] + [
        word for word in words if word not in added
    ]


# [pi4] takes in the CM4, and [pi5] the CM5.
_UART_LINES = (
    "uart_2ndstage=0",
    *("[pi02]", "enable_uart=1", "dtoverlay=disable-bt", "[all]"),
    *("[pi4]", "enable_uart=1", "dtoverlay=disable-bt", "[all]"),
    *("[pi5]", "dtoverlay=uart0-pi5", "[all]"),
)


def _camera_lines(settings: Settings) -> list[str]:
    camera = settings.camera
    if camera.sensor == "auto":
        return []
    options = {"cam1": [""], "cam0": [",cam0"], "both": [",cam0", ""]}[camera.connector]
    return ["camera_auto_detect=0", *(f"dtoverlay={camera.sensor}{each}" for each in options)]


def _led_lines(settings: Settings) -> list[str]:
    if not settings.led.cap:
        return []
    # Analogue audio shares the PWM block. These follow our own overlay, since a dtparam goes to
    # the last overlay if that knows its name, and the display's knows "audio".
    return [pwm_overlay(settings.led.pin), "dtparam=audio=off", "dtparam=strict_gpiod"]


def _cmdline(words: list[str], old: str) -> str:
    return old if words == old.split() else " ".join(words) + "\n"
