"""Only dry runs. `make test-bookworm` and `make test-trixie` install for real."""

import subprocess
from pathlib import Path

import pytest

INSTALL = Path(__file__).parents[2] / "deploy/install"


def dry_run(*options):
    return subprocess.run([INSTALL, "--dry-run", *options], capture_output=True, text=True)


def test_the_environment_is_held_to_the_systems_numpy():
    result = dry_run()
    assert result.returncode == 0, result.stderr
    steps = ["pin_numpy", "--system-site-packages", "--constraint", "import cv2, numba, picamera2"]
    assert sorted(steps, key=result.stdout.index) == steps


def test_only_a_purge_deletes_settings():
    assert "rm -rf /var/lib/pupiledge" not in dry_run("--uninstall").stdout
    assert "rm -rf /var/lib/pupiledge" in dry_run("--uninstall", "--purge").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--purge"], "--purge goes with --uninstall"),
        (["--cpu"], "--cpu needs a name"),
        (["--cpu", "a53; x"], "--cpu needs a name"),
        (["--force"], "unknown option --force"),
    ],
)
def test_a_mistake_stops_it_before_any_step(options, cause):
    result = dry_run(*options)
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
