"""Each fault that `doctor` knows, on a Pi that is otherwise in order."""

import os
import shutil
import sys

import pytest

from edge.settings import LinkSettings, Settings
from hw.board import model_name
from hw.clock import VirtualClock
from tests.commands.shell import pupiledge
from tests.firmware.live import live_device
from tests.firmware.ptys import wait_until
from tests.hardware.fake_picamera2 import Bench
from tests.hardware.fake_sysfs import PI4_HEADER, add_chip, put
from tools.appliance import BOOT, SETTINGS, UNIT
from tools.appliance.boot_partition import REPORT
from tools.doctor import permissions, service
from tools.doctor.examination import examine
from tools.doctor.permissions import SERVICE_GROUPS, Account, check_permissions

LED = "led = { intensity_mw_sr = 5, count = 2, distance_mm = 20 }\n"
SERIAL0 = "link.port = '/dev/serial0'"


class Pi:
    def __init__(self, root):
        self.root, self.bench = root, Bench(VirtualClock())
        put(root, "proc/device-tree/model", "Raspberry Pi 4 Model B Rev 1.5\0")
        put(root, "sys/class/tty/console/active", "tty1\n")
        put(root, "dev/ttyAMA0")
        add_chip(root, 0, PI4_HEADER)

    def link_serial0(self, target):
        (self.root / "dev/serial0").symlink_to(put(self.root, f"dev/{target}").name)

    def failures(self, settings=LED):
        config = put(self.root, "own.toml", settings)
        return [finding for finding in examine(config, self.root) if finding.fix]

    def only_failure(self, settings=LED):
        (failure,) = self.failures(settings)
        return " ".join(str(failure).split())


@pytest.fixture
def pi(root, monkeypatch):
    pi = Pi(root)
    for name, module in pi.bench.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(
        permissions, "own_account", lambda: Account("pi", os.geteuid(), frozenset())
    )
    return pi


def test_a_pi_in_order_passes_every_check_and_its_camera_is_left_alone(pi):
    findings = list(examine(put(pi.root, "own.toml", LED), pi.root))
    assert not any(finding.fix for finding in findings) and not pi.bench.opened
    wanted = {"camera", "UART", "console", "PWM", "permissions", "libraries", "link budget"}
    assert wanted <= {finding.subject for finding in findings}


def test_the_command_says_whether_this_is_a_pi_and_fails_on_a_failure():
    result = pupiledge("doctor", "--config", "/no/such.toml")
    assert result.returncode == 1 and "cannot read /no/such.toml" in result.stdout
    assert ("not a Raspberry Pi" in result.stdout) == (model_name() is None)


def test_another_computer_fails_once(pi):
    shutil.rmtree(pi.root / "proc")
    assert "this is not a Raspberry Pi" in pi.only_failure()


def test_serial0_on_a_pi_5_is_the_debug_connector(pi):
    pi.link_serial0("ttyAMA10")
    (pi.root / "dev/ttyAMA0").unlink()
    failure = pi.only_failure(SERIAL0)
    assert all(part in failure for part in ("debug connector", '"/dev/ttyAMA0"', "uart0-pi5"))


def test_serial0_on_a_pi_4_is_the_mini_uart_and_bluetooth_has_the_pl011(pi):
    pi.link_serial0("ttyS0")
    for alias in ("serial1", "uart0"):
        put(pi.root, f"proc/device-tree/aliases/{alias}", "/soc/serial@7e201000\0")
    failure = pi.only_failure(SERIAL0)
    assert all(part in failure for part in ("mini UART", '"/dev/ttyAMA0"', "disable-bt"))
    assert "wired to Bluetooth" in pi.only_failure()


def test_serial0_may_be_the_right_port_but_for_a_console(pi):
    pi.link_serial0("ttyAMA0")
    assert not pi.failures(SERIAL0)
    put(pi.root, "sys/class/tty/console/active", "ttyAMA0 tty1\n")
    assert "from /boot/firmware/cmdline.txt" in pi.only_failure(SERIAL0)


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("etc/systemd/system/getty.target.wants/serial-getty@ttyAMA0.service", "", "disable --now"),
        ("sys/class/hwmon/hwmon1/in0_lcrit_alarm", "1", "stronger supply"),
        ("sys/class/thermal/thermal_zone0/temp", "84000", "at 84 C fix: fit a heat sink"),
        ("proc/device-tree/model", "Raspberry Pi 3 Model B Rev 1.2\0", "use a Pi 4"),
    ],
)
def test_a_fault_in_the_system(pi, name, text, advice):
    put(pi.root, name, text)
    assert advice in pi.only_failure()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("link.baud = 9600", "Set link.baud = 115200 or link.rate_hz = "),
        ("tracker.both_eyes = 'stacked'", "not 400"),
        ("link.port = '/dev/ttyUSB0'", "plug the adapter in"),
        ("link.bauds = 1", "did you mean link.baud"),
        ("led.count = 2", "state intensity_mw_sr, distance_mm"),
        ("camera.sensor = 'imx296'", "it is an ov9281"),
        ("camera.source = '/dev/video7'", "plug the camera in"),
        ("camera = { second_source = 'picamera2:1', fps = 60 }", "no camera 1"),
    ],
)
def test_settings_that_do_not_fit(pi, settings, advice):
    assert advice in pi.only_failure(settings)


def test_only_a_rig_with_an_led_needs_pwm(pi):
    shutil.rmtree(pi.root / "sys/class/pwm")
    assert "dtoverlay=pwm,pin=12,func=4" in pi.only_failure()
    assert not pi.failures("")


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("ValueError('numpy.dtype size changed')", "size changed fix: pip's numpy hides"),
        ("ImportError('no libcamera')", "no libcamera fix: sudo apt install"),
    ],
)
def test_a_broken_picamera2_keeps_its_cause(pi, monkeypatch, error, advice):
    monkeypatch.syspath_prepend(put(pi.root, "site/picamera2.py", f"raise {error}").parent)
    monkeypatch.delitem(sys.modules, "picamera2")
    assert advice in pi.only_failure()


def test_a_missing_group_is_named(pi):
    port = pi.root / "dev/ttyAMA0"
    port.chmod(0o660)
    if os.geteuid() == 0:
        os.chown(port, 0, 1)
    for gids, fix in (({port.stat().st_gid}, "None"), ((), f"usermod -aG {port.group()} guest")):
        (finding,) = check_permissions(
            Settings(), Account("guest", 54321, frozenset(gids)), pi.root
        )
        assert fix in str(finding.fix)


def test_the_service_is_checked_with_the_groups_that_its_unit_gives(request):
    unit = (request.config.rootpath / "deploy/system" / UNIT.name).read_text()
    assert f"User=pupiledge\nSupplementaryGroups={' '.join(SERVICE_GROUPS)}\n" in unit


def test_an_installed_device_is_checked_by_its_own_settings_card_and_service(pi, monkeypatch):
    monkeypatch.setattr(permissions, "service_account", permissions.own_account)
    put(pi.root, UNIT)
    put(pi.root, SETTINGS, "link.baud = 9600")
    put(pi.root, BOOT / REPORT, "me.pub is a private key\r\n")
    failed = [finding.subject for finding in examine(None, pi.root) if finding.fix]
    assert failed == ["card", "link budget", "service"]


def test_a_running_service_is_asked_for_its_faults(short_path, monkeypatch):
    monkeypatch.setattr(service, "_STATUS_PATIENCE_S", 60)
    with live_device(short_path, fps=20, stream=False) as rig:
        link = LinkSettings(socket="/s")
        assert "running, 160x120" in service.check_service(link, short_path).text
        rig.camera.silent = True
        wait_until(lambda: "camera_stalled" in service.check_service(link, short_path).text)
