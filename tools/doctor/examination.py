"""Every check, in the order in which to mend them."""

from collections.abc import Iterator
from pathlib import Path

from edge.settings import Settings
from edge.settings_file import SettingsFile
from hw.board import model_name
from hw.errors import PupiledgeError
from tools.appliance import BOOT, SETTINGS, UNIT
from tools.appliance.boot_partition import REPORT
from tools.doctor.camera import check_camera
from tools.doctor.computer import check_libraries, check_model, check_power
from tools.doctor.finding import Finding
from tools.doctor.led import check_led
from tools.doctor.link import check_budget, check_console, check_port
from tools.doctor.service import check_service


def examine(config: Path | None, root: Path = Path("/")) -> Iterator[Finding]:
    """Without a settings file, it examines the installed service, if there is one."""
    model = model_name(root)
    installed = config is None and (root / UNIT).exists()
    yield check_model(model)
    yield from check_libraries()
    if installed:
        yield from _card_errors(root / BOOT / REPORT)
    try:
        stored = SettingsFile(root / SETTINGS if installed else config)
    except PupiledgeError as error:
        denied = isinstance(error.__cause__, PermissionError)
        yield Finding("settings", str(error), "run this with sudo" if denied else "mend the file")
        return
    yield Finding("settings", str(stored.path) if stored.path.exists() else "the defaults")
    yield check_budget(stored.settings)
    if model:
        yield from _check_hardware(stored.settings, installed, root)
    if installed:
        yield check_service(stored.settings.link, root)


def _card_errors(report: Path) -> Iterator[Finding]:
    if report.exists():
        for error in report.read_text(errors="replace").splitlines():
            yield Finding("card", error, f"mend that file in /{BOOT}, then reboot")


def _check_hardware(settings: Settings, installed: bool, root: Path) -> Iterator[Finding]:
    from tools.doctor import permissions  # It needs modules that Windows lacks.

    yield check_power(root)
    for source in filter(None, (settings.camera.source, settings.camera.second_source)):
        yield check_camera(source, settings.camera, root)
    yield check_port(settings.link.port, root)
    yield check_console(settings.link.port, root)
    yield check_led(settings.led, root)
    account = permissions.service_account() if installed else permissions.own_account()
    yield from permissions.check_permissions(settings, account, root)
