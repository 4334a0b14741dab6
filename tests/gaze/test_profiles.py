import json
import os
import subprocess
import sys
import time
from functools import partial

import pytest
from msgspec.structs import replace

from edge.calibrator import profiles
from edge.calibrator.profiles import ProfileFolder
from edge.calibrator.worker import ChildWorker
from edge.pipeline import optics_of
from edge.schema import SettingsError, parse
from edge.settings import Settings
from hw.camera import CameraMode
from pupilwire import Reason, encode
from pupilwire import calibration as wire
from tests.firmware.rig import Rig
from tests.gaze.wearing import STATED, STORED, corner_error_deg, refused, stored_profile, wear

OPTICS = [stored_profile().eyes[0].optics]
TEXT = STORED.read_text()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "default.json").write_text(TEXT)
    return ProfileFolder(tmp_path)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_profile_of_version_1_still_gives_gaze(folder, start, newline):
    (folder.path / "default.json").write_bytes((start + TEXT.replace("\n", newline)).encode())
    assert corner_error_deg(wear(profiles=folder)) < 0.3


def edited(**fields):
    profile = json.loads(TEXT)
    profile["eyes"][0]["model"] |= fields
    return json.dumps(profile).encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "truncated"),
        (TEXT[:900].encode(), "truncated"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (b'{"version": 2}', "version 2"),
        (b'{"x":' + b"[" * 100_000, "unusable"),
        (edited(cornea_radius_mm="8"), "cornea_radius_mm"),
        (edited(centre_mm=[0, 0, 0]), "cannot be seen"),
        (edited(focal_length_px=1e300), "cannot be seen"),
        (edited(head_axes=[[0, 0, 0]] * 3), "cannot be seen"),
    ],
    ids=range(9),
)
def test_a_corrupt_file_is_kept_aside_and_the_device_starts_uncalibrated(
    folder, caplog, data, cause
):
    for number in (1, 2):
        (folder.path / "default.json").write_bytes(data)
        assert folder.at_start(None, OPTICS) == ("default", {})
        assert (folder.path / f"default.damaged-{number}").read_bytes() == data
    assert cause in caplog.text
    assert not (folder.path / "default.json").exists()


@pytest.mark.parametrize(
    "optics",
    [
        optics_of(STATED.gaze, CameraMode(640, 480, 30), 0),
        optics_of(STATED.gaze, CameraMode(320, 240, 30, (0, 0, 640, 480)), 0),
        optics_of(replace(STATED.gaze, leds_mm=()), CameraMode(320, 240, 30), 0),
    ],
    ids=["size", "crop", "rig"],
)
def test_a_profile_for_another_geometry_is_kept_but_not_applied(folder, caplog, optics):
    assert folder.at_start(None, [optics]) == ("default", {})
    assert "not applied" in caplog.text
    with refused(Reason.OTHER_GEOMETRY):
        folder.choose("default", [optics])
    assert folder.choose("default", OPTICS)


def test_the_last_profile_used_is_the_next_to_start_unless_the_settings_name_one(folder):
    host = wear(profiles=folder)
    host.save_calibration("other")
    assert folder.at_start(None, OPTICS)[0] == "other"
    assert folder.at_start("default", OPTICS)[0] == "default"
    with refused(Reason.NO_SUCH_PROFILE):
        host.load_profile("missing")
    assert host.load_profile("default").profile == folder.at_start(None, OPTICS)[0] == "default"


@pytest.mark.parametrize(
    "name", ["../x", "/tmp/x", "a/b", "..", ".x", "a\\b", "a\0b", "a\n", "-a", "a b"]
)
def test_a_name_cannot_leave_the_folder(name):
    rig = Rig()
    assert rig.ask(wire.SaveCalibration(1, name)).reason is Reason.BAD_NAME
    assert rig.ask(wire.LoadProfile(2, name)).reason is Reason.BAD_NAME
    with pytest.raises(SettingsError, match=r"gaze\.profile must be a name of"):
        parse(f"gaze.profile = {json.dumps(name)}", Settings, "settings")


@pytest.mark.parametrize("name", ["seventeen-letters", "zoë"])
def test_a_name_that_the_wire_cannot_carry_is_not_cut_to_another(name):
    with pytest.raises(ValueError, match="name cannot be"):
        encode(wire.SaveCalibration(1, name))


def test_a_kill_during_saving_leaves_the_last_profile(folder):
    script = (
        "import os, pathlib, sys\n"
        "from calibration.profile import decode\n"
        "from edge.calibrator.profiles import ProfileFolder\n"
        "def write_half(path, data):\n"
        "    os.write(os.open(path, os.O_WRONLY | os.O_TRUNC), data[:500])\n"
        "    os._exit(9)\n"
        "pathlib.Path.write_bytes = write_half\n"
        "ProfileFolder(pathlib.Path(sys.argv[1])).save('default', decode(sys.argv[2]))"
    )
    assert subprocess.run([sys.executable, "-c", script, folder.path, TEXT]).returncode == 9
    assert (folder.path / "default.json").read_text() == TEXT


def test_a_save_that_fails_says_why(folder, caplog, monkeypatch):
    with refused(Reason.SAVE_FAILED):
        ProfileFolder(folder.path / "default.json").save("x", stored_profile())
    monkeypatch.setattr(profiles, "MAX_PROFILES", 1)
    with refused(Reason.SAVE_FAILED):
        folder.save("x", stored_profile())
    assert "delete some" in caplog.text
    folder.save("default", stored_profile())


def test_work_is_done_in_another_process_whose_failure_is_a_refusal(folder):
    worker = ChildWorker()
    assert worker.submit(os.getpid).result() != os.getpid()
    with refused(Reason.NO_SUCH_PROFILE):
        worker.submit(partial(folder.choose, "missing", OPTICS)).result()
    with refused(Reason.WORK_FAILED):
        worker.submit(partial(os._exit, 3)).result()
    endless = worker.submit(partial(time.sleep, 1000))
    worker.abandon()
    with refused(Reason.WORK_FAILED):
        endless.result()
