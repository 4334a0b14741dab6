import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pupilwire
from hw.errors import PupiledgeError
from tools.simulator.ports import linked
from tools.simulator.steering import steer

PUPILEDGE = [sys.executable, "-m", "tools"]


def pupiledge(*arguments):
    return subprocess.run([*PUPILEDGE, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize("loopback", [False, True])
def test_sim_serves_a_client_and_obeys_its_steering(short_path, monkeypatch, loopback):
    monkeypatch.setenv("XDG_STATE_HOME", str(short_path))
    link = short_path / "eye"
    command = [*PUPILEDGE, "sim", "--scenario=fixation", "--truth=-"]
    command.append("--loopback" if loopback else f"--link={link}")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            printed = child.stdout.readline().strip()
            port = printed if loopback else str(link)
            with pupilwire.connect(port) as device:
                assert any(sample.found for sample in device.samples(timeout_s=30))
            with pytest.raises(PupiledgeError, match="yaw_deg must be"):
                steer(port, do="look", yaw_deg=400)
            steer(port, do="look", yaw_deg=20, for_s=1000)
            rows = zip(range(2000), csv.DictReader(child.stdout), strict=False)
            assert any(float(row["yaw_deg"]) > 19.8 for _, row in rows)
        finally:
            child.terminate()
            child.communicate()
    assert not link.is_symlink()


def test_the_demo_ends_with_its_summary():
    result = pupiledge("demo", "--seconds=1.5")
    assert result.returncode == 0, result.stderr
    assert float(re.search(r"error +median (\S+) px", result.stdout)[1]) < 0.5
    assert re.search(r"latency +median \d", result.stdout)


def test_a_rendered_folder_scores_as_its_scenario_does(tmp_path):
    (scenario := tmp_path / "short.toml").write_text("duration_s = 0.25")
    assert pupiledge("sim", "--scenario", scenario, "--render", tmp_path / "out").returncode == 0
    stored, live = (
        json.loads(pupiledge("eval", *source, "--json").stdout)
        for source in ([tmp_path / "out"], ["--scenario", scenario])
    )
    assert stored["error_percent"] == live["error_percent"] == 0
    # The wire rounds to 1/32 px.
    assert stored["centre_error_px"] == pytest.approx(live["centre_error_px"], abs=1 / 32)
    assert live["centre_error_px"] < 0.1


def test_the_truth_is_never_written_over_the_scenario(tmp_path):
    (scenario := tmp_path / "mine.toml").write_text("seed = 1")
    assert "also an input" in pupiledge("sim", "--scenario", scenario, "--truth", scenario).stderr
    assert scenario.read_text() == "seed = 1"


def test_a_link_replaces_a_dead_link_but_no_file(tmp_path):
    link = tmp_path / "eye"
    link.symlink_to("/dev/pts/99998")
    with linked(link, "/dev/pts/99999"):
        assert link.readlink() == Path("/dev/pts/99999")
    link.write_text("notes")
    with pytest.raises(PupiledgeError, match="exists"), linked(link, "/dev/pts/99999"):
        pass
    assert link.read_text() == "notes"
