import csv
import io
import json
import re
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
from rich.console import Console

import pupilwire
from edge.calibrator.profiles import ProfileFolder
from edge.files import default_profiles_path
from hw.errors import PupiledgeError
from tests.commands.shell import COMMAND, failure, pupiledge
from tests.gaze.wearing import STORED, guide, wear
from tools.calibrating import guides
from tools.commands.eval import eval
from tools.commands.track import track
from tools.recording.reader import read_recording
from tools.simulator.steering import steer
from tools.targets import COUNTS, pattern, validation

RIG = "[gaze]\nfocal_length_px = 300\nleds_mm = [[-11, 5, 2], [11, 5, 2]]\n[camera]\nfps = 40\n"


def test_calibrate_runs_unattended_against_the_simulator(short_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_STATE_HOME", str(short_path))
    (short_path / "rig.toml").write_text(RIG)
    command = [*COMMAND, "sim", "--config", short_path / "rig.toml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            port = child.stdout.readline().strip()
            result = pupiledge("calibrate", port, "--targets=5", stdin=subprocess.DEVNULL)
            assert result.returncode == 0, result.stderr
            assert float(re.search(r"([\d.]+) on the checks", result.stdout)[1]) < 0.5
            with pupilwire.connect(port) as device:
                steer(port, do="look", yaw_deg=19, for_s=1000)
                assert any((each.yaw_deg or 0) > 18.5 for each in device.samples(timeout_s=30))
        finally:
            child.terminate()
    assert not default_profiles_path().exists()


def test_the_manuals_example_calibrates(monkeypatch, capsys, tmp_path):
    page = (Path(__file__).parents[2] / "docs/gaze.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    host = wear(profiles=ProfileFolder(tmp_path))
    monkeypatch.setattr(pupilwire, "connect", lambda _port: nullcontext(host))
    exec(code, {"show_target": lambda *target: guide(host).show(target)})
    assert (tmp_path / "desk.json").exists()
    assert len(capsys.readouterr().out.splitlines()) == 10


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--targets=7", "one of 5, 9"),
        ("--profile=../x", "BAD_NAME"),
        ("--terminal-mm=0x3", "width and height"),
    ],
)
def test_a_bad_option_is_named_before_the_port_is_opened(option, message):
    assert message in failure("calibrate", "/no/such/port", option)


@pytest.mark.parametrize("count", COUNTS)
def test_each_pattern_has_its_count_and_none_of_the_checks(count):
    assert len({*pattern(count, 20), *validation(20)}) == count + 4


def test_wall_marks_are_listed_and_prompted_for(capsys, monkeypatch):
    marks = guides.WallMarks([(45, 0), (-45, 30)], 1000)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert marks.show((-45, 30)) == (-45, 30)
    assert re.search(r"1 +1000 +0\n +2 +-1000 +816\n.*Mark 2", capsys.readouterr().out, re.DOTALL)
    with pytest.raises(PupiledgeError, match="nobody is there"):
        marks.show((45, 0))


def test_a_terminals_dot_reports_where_it_was_really_drawn(monkeypatch):
    monkeypatch.setattr(guides, "FIND_S", 0)
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, width=100, height=20, _environ={})
    dot = guides.TerminalDot(console, (400, 200), 500)
    shown = dot.show((10, 30))  # Above the top row.
    assert "\x1b[1;73H" in screen.getvalue()
    assert guides.on_wall_mm(shown, 500) == pytest.approx((90, 95))


def test_a_recording_replays_with_its_own_calibration(tmp_path):
    default_profiles_path().mkdir(parents=True)
    stored = default_profiles_path() / "default.json"
    stored.write_text(STORED.read_text())
    config, recording = tmp_path / "rig.toml", tmp_path / "eye.mcap"
    config.write_text(RIG.replace("[camera]", "filter = true\n[camera]"))
    result = pupiledge("record", recording, "--camera=sim", "--seconds=1", "--config", config)
    assert result.returncode == 0, result.stderr
    stored.unlink()
    track(recording, csv=tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    samples = [each.sample for each in read_recording(recording)]
    assert any(each.yaw_deg for each in samples)
    assert [(row["yaw_deg"], int(row["events"])) for row in rows] == [
        ("" if each.yaw_deg is None else f"{each.yaw_deg:.3f}", each.events) for each in samples
    ]


@pytest.mark.parametrize(("scenario", "goal_deg"), [("gaze", 0.3), ("slip", 1.0)])
def test_eval_reports_the_gaze_error(capsys, scenario, goal_deg):
    eval(scenario=scenario, json=True, wearers=1, fps=25)
    report = json.loads(capsys.readouterr().out)
    assert 0 < report["gaze_error_deg"] < goal_deg
    assert report.get("recentred_error_deg", 0) < 0.5
