"""Cuts the power at every line of a save, on a disk that keeps only the data flushed to it."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from edge import files
from edge.identity import next_boot_id
from edge.settings_file import SettingsFile
from tools.appliance import BOOT, SETTINGS
from tools.appliance.boot_partition import read_boot_files
from tools.appliance.setup import set_up, undo


@pytest.fixture
def after_each_cut(root, monkeypatch):
    """Runs `work`, then yields each distinct state in which a cut could have left `root`."""

    def after_each_cut(work):
        def all_files():
            return [path for path in root.rglob("*") if path.is_file()]

        def flush(descriptor):
            for path in all_files():
                if os.path.samestat(path.stat(), os.fstat(descriptor)):
                    flushed[path.stat().st_ino] = path.read_bytes()

        def cut(frame, event, argument):
            if not frame.f_globals["__name__"].startswith(("edge.", "tools.")):
                return None
            state = {}
            for path in all_files():
                data = path.read_bytes()
                state[path] = data if flushed.get(path.stat().st_ino) == data else b""
            if state not in states:
                states.append(state)
            return cut if frame.f_code.co_filename == files.__file__ else None

        flushed = {path.stat().st_ino: path.read_bytes() for path in all_files()}
        states, tracer = [], sys.gettrace()
        monkeypatch.setattr(os, "fsync", flush)
        sys.settrace(cut)
        try:
            work()
        finally:
            sys.settrace(tracer)
        for state in states:
            shutil.rmtree(root)
            for path, data in state.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            yield

    return after_each_cut


def test_settings_are_the_old_or_the_new(root, after_each_cut):
    path = root / SETTINGS
    path.write_text("[link]\nrate_hz = 10\n")
    stored = SettingsFile(path)
    new = replace(stored.settings, link=replace(stored.settings.link, rate_hz=20))
    cuts = after_each_cut(lambda: stored.save(new))
    assert {SettingsFile(path).settings.link.rate_hz for _ in cuts} == {10, 20}


def test_the_boot_id_is_the_old_or_the_new(root, after_each_cut):
    record = root / "port.boot"
    record.write_text("5\n")
    assert len({int(record.read_text()) for _ in after_each_cut(lambda: next_boot_id(record))}) == 2


def test_a_first_boot_is_finished_by_the_next_and_can_still_be_undone(root, after_each_cut):
    (root / SETTINGS).write_text("# The old ones.\n")
    (root / BOOT / "pupiledge.toml").write_text("[camera]\nsensor = 'imx296'\n")
    original, cuts = read_boot_files(root / BOOT), 0
    for _ in after_each_cut(lambda: set_up(root)):
        cuts += 1
        set_up(root)
        assert SettingsFile(root / SETTINGS).settings.camera.sensor == "imx296"
        assert (root / SETTINGS).with_suffix(".previous.toml").read_text() == "# The old ones.\n"
        config, cmdline = read_boot_files(root / BOOT)
        assert "dtoverlay=imx296" in config and "serial0" not in cmdline
        undo(root)
        assert read_boot_files(root / BOOT) == original
    assert cuts > 20


def test_a_replaced_file_keeps_its_owner_and_mode(tmp_path):
    path = Path(tmp_path, "file")
    path.touch(0o640)
    if os.geteuid() == 0:
        os.chown(path, 123, 456)
    before = path.stat()
    with files.replacing(path) as draft:
        draft.write_text("new")
    after = path.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (
        before.st_uid,
        before.st_gid,
        before.st_mode,
    )
