"""Whether the port is the right one, is free, and is fast enough."""

from pathlib import Path

from edge import budget
from edge.settings import Settings
from tools.appliance.boot_settings import HEADER_UART, USB_SERIAL
from tools.doctor.finding import Finding, boot_fix
from tools.doctor.paths import under

_DEBUG_CONNECTOR = "ttyAMA10"
_MINI_UART = "ttyS0"


def check_port(port: str, root: Path) -> Finding:
    device = under(root, port).resolve()
    # Only the Pi 5 and CM5 have this one.
    overlay = "uart0-pi5" if (root / "dev" / _DEBUG_CONNECTOR).exists() else "disable-bt"
    enable = boot_fix(f"dtoverlay={overlay}")
    use_header = f'set link.port = "{HEADER_UART}"'
    if not under(root, HEADER_UART).exists() or _serves_bluetooth(root):
        use_header += f"; {enable}"

    if not device.exists():
        fixes = {
            HEADER_UART: enable,
            "/dev/serial0": use_header,
            USB_SERIAL: "run deploy/install with this port in the settings, then reboot",
        }
        return Finding("UART", f"{port} does not exist", fixes.get(port, "plug the adapter in"))
    if device.name == _DEBUG_CONNECTOR:
        return Finding("UART", f"{port} is the debug connector, not GPIO14 and GPIO15", use_header)
    if device.name == _MINI_UART:
        text = f"{port} is the mini UART, whose baud rate follows the core's clock"
        return Finding("UART", text, use_header)
    if device.name == Path(HEADER_UART).name:
        if _serves_bluetooth(root):
            return Finding("UART", f"{port} is wired to Bluetooth, not to the header", enable)
        return Finding("UART", f"{port} is the PL011 on GPIO14 and GPIO15")
    return Finding("UART", f"{port} is there")


def check_console(port: str, root: Path) -> Finding:
    name = under(root, port).resolve().name
    active = root / "sys/class/tty/console/active"
    if active.exists() and name in active.read_text().split():
        return Finding(
            "console",
            f"the kernel's console is on {port}",
            f"remove console=serial0,... or console={name},... from /boot/firmware/cmdline.txt, "
            "as deploy/install does, then reboot",
        )
    for prompt in root.glob(f"etc/systemd/system/getty.target.wants/*getty@{name}.service"):
        fix = f"sudo systemctl disable --now {prompt.name}"
        return Finding("console", f"a login prompt is on {port}", fix)
    return Finding("console", f"none on {port}")


def check_budget(settings: Settings) -> Finding:
    link, text = settings.link, settings.link.format == "text"
    rate_hz = min(link.rate_hz or settings.camera.fps, settings.camera.fps) * settings.eyes
    if advice := budget.shortfall(link.baud, rate_hz, text, settings.eyes):
        problem, _, fix = advice.partition(". ")
        return Finding("link budget", problem, fix)
    carried_hz = int(budget.max_rate_hz(link.baud, text))
    return Finding("link budget", f"{rate_hz:g} samples a second, of {carried_hz} at most")


def _serves_bluetooth(root: Path) -> bool:
    """The device tree calls the header's UART serial0, and Bluetooth's serial1."""
    aliases = root / "proc/device-tree/aliases"
    serial1, uart0 = aliases / "serial1", aliases / "uart0"
    return serial1.exists() and uart0.exists() and serial1.read_bytes() == uart0.read_bytes()
