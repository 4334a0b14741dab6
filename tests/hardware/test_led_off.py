"""However `pupiledge run` ends, the LED ends dark. The test plays systemd's part, from the unit."""

import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.commands.shell import COMPILE_PATIENCE_S
from tests.firmware.ptys import PATIENCE_S, Pty, wait_until
from tests.hardware.fake_sysfs import PI5_HEADER, add_channel, add_chip, brightness

SYSTEM = Path(__file__).parents[2] / "deploy/system"
UNIT = dict(re.findall(r"^(\w+)=(.*)", (SYSTEM / "pupiledge.service").read_text(), re.MULTILINE))
SETTINGS = """
camera = { fps = 20, auto_exposure = false }
led = { intensity_mw_sr = 8, count = 2, distance_mm = 20 }
link = { socket = false }
"""


def usual_signals():
    """A shell starts its background jobs with these ignored."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def lit(short_path):
    channel = add_channel(add_chip(short_path, 0, PI5_HEADER), 0)
    config = short_path / "pupiledge.toml"
    config.write_text(SETTINGS)
    with closing(Pty()) as pty, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(short_path / "notify"))
        systemd.settimeout(COMPILE_PATIENCE_S)
        command = [sys.executable, "-m", "tests.hardware.doubled_pi", short_path]
        with subprocess.Popen(
            [*command, "run", "--config", config, "--port", pty.path],
            env=os.environ | {"NOTIFY_SOCKET": systemd.getsockname()},
            preexec_fn=usual_signals,
        ) as process:
            try:
                assert systemd.recv(99).split() == [b"READY=1", b"WATCHDOG=1"]
                wait_until(lambda: brightness(channel) == 0.125)
                yield SimpleNamespace(
                    root=short_path, process=process, channel=channel, systemd=systemd
                )
            finally:
                process.kill()


def run_stop_hook(root):
    hook = SYSTEM / Path(UNIT["ExecStopPost"]).name
    subprocess.run([hook, root / "sys"], check=True, env={"PATH": "/usr/bin:/bin"})


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1"])
def test_after_a_signal(lit, name):
    lit.process.send_signal(signal.Signals[name])
    assert lit.process.wait(PATIENCE_S) == 128 + signal.Signals[name]
    assert brightness(lit.channel) == 0


def test_ctrl_z_cannot_freeze_it_lit(lit):
    status = Path(f"/proc/{lit.process.pid}/status").read_text()
    assert int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16) >> (signal.SIGTSTP - 1) & 1


def test_after_an_exception(lit):
    (lit.root / "raise").touch()
    assert lit.process.wait(PATIENCE_S) == 1
    assert brightness(lit.channel) == 0


def test_after_sigkill_even_with_broken_settings(lit):
    lit.process.kill()
    lit.process.wait(PATIENCE_S)
    (lit.root / "pupiledge.toml").write_text("[[")
    run_stop_hook(lit.root)
    assert brightness(lit.channel) == 0


def test_after_a_hang_which_starves_the_watchdog(lit):
    assert b"WATCHDOG=1" in lit.systemd.recv(99)
    (lit.root / "hang").touch()
    wait_until((lit.root / "hung").exists)
    while select.select([lit.systemd], [], [], 0)[0]:
        lit.systemd.recv(99)
    assert not select.select([lit.systemd], [], [], float(UNIT["WatchdogSec"]))[0]
    assert brightness(lit.channel) > 0
    lit.process.send_signal(signal.Signals[UNIT["WatchdogSignal"]])
    lit.process.wait(PATIENCE_S)
    run_stop_hook(lit.root)
    assert brightness(lit.channel) == 0
