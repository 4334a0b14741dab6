"""Whether the installed firmware is running, and what it says of itself."""

import time
from pathlib import Path

import pupilwire
from edge.files import state_path
from edge.settings import LinkSettings
from pupilwire import Fault, Status, WireError
from tools.appliance import STATE
from tools.doctor.finding import Finding
from tools.doctor.paths import under

_STATUS_PATIENCE_S = 3.0
_LOG = "read its log: journalctl -u pupiledge -u pupiledge-setup -n 30"


def check_service(link: LinkSettings, root: Path) -> Finding:
    if not link.socket:
        return Finding("service", "not asked, since link.socket is false")
    usual = root / STATE / state_path(link.port, ".sock").name
    try:
        status = _next_status(usual if link.socket is True else under(root, link.socket))
    except WireError as error:
        return Finding("service", f"not running ({error})", _LOG)
    if status is None:
        return Finding("service", "it sends no status", _LOG)
    if faults := [str(fault.name).lower() for fault in Fault if fault & status.faults]:
        return Finding("service", f"it reports {', '.join(faults)}", _LOG)
    mode = f"{status.width}x{status.height} at {status.frame_rate_hz:.0f} frames a second"
    return Finding("service", f"running, {mode}")


def _next_status(socket: Path) -> Status | None:
    deadline = time.monotonic() + _STATUS_PATIENCE_S
    with pupilwire.connect(socket) as device:
        while device.status is None and time.monotonic() < deadline:
            time.sleep(0.05)
        return device.status
