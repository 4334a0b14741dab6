"""What a user puts on the boot partition, from any computer."""

from pathlib import Path

import pytest

from edge.settings_file import SettingsFile
from hw.errors import PupiledgeError
from tools.appliance import BOOT, SETTINGS, SETUP
from tools.appliance.boot_partition import REPORT, read_boot_files
from tools.appliance.setup import set_up, undo

EXAMPLE = (Path(__file__).parents[2] / "deploy/pupiledge.toml").read_text()
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43 + " someone@laptop"


def settings(root):
    return SettingsFile(root / SETTINGS).settings


def keys(root):
    return (root / SETUP / "authorized_keys").read_bytes().decode()


def test_a_bare_card_gets_the_defaults_and_one_reboot(root):
    assert (set_up(root), set_up(root)) == (True, False)
    assert (settings(root).led.cap, keys(root)) == (0, "")


@pytest.mark.parametrize("name", ["pupiledge.toml", "PupilEdge.TOML", "pupiledge.toml.txt"])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_files_are_taken_as_any_computer_saves_them(root, name, start, newline):
    for file, text in ((name, EXAMPLE), ("id_ed25519.pub", KEY + "\n")):
        (root / BOOT / file).write_bytes((start + text.replace("\n", newline)).encode())
        (root / BOOT / f"._{file}").write_bytes(b"\0\5\x16\7 left by macOS \xff")
    assert (set_up(root), set_up(root)) == (True, False)
    assert (settings(root).camera.sensor, keys(root)) == ("ov9281", KEY + "\n")
    assert not (root / BOOT / REPORT).exists()


def test_what_a_controller_saved_lasts_until_the_card_changes(root):
    card = root / BOOT / "pupiledge.toml"
    card.write_text(EXAMPLE)
    set_up(root)
    (root / SETTINGS).write_text(EXAMPLE + "rate_hz = 60\n")
    set_up(root)
    assert settings(root).link.rate_hz == 60
    card.write_text(EXAMPLE + "rate_hz = 30\n")
    set_up(root)
    assert settings(root).link.rate_hz == 30
    assert "rate_hz = 60" in (root / SETTINGS).with_suffix(".previous.toml").read_text()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[led]\ncont = 2", "did you mean led.count"),
        (EXAMPLE.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_settings_are_explained_on_the_card_and_lose_nothing(root, data, cause):
    card = root / BOOT / "pupiledge.toml"
    card.write_text(EXAMPLE)
    set_up(root)
    card.write_bytes(data)
    (root / BOOT / "me.pub").write_text(KEY)
    with pytest.raises(PupiledgeError, match=cause):
        set_up(root)
    assert cause in (root / BOOT / REPORT).read_text()
    assert (settings(root).camera.sensor, keys(root)) == ("ov9281", KEY + "\n")
    card.write_text(EXAMPLE)
    assert not set_up(root) and not (root / BOOT / REPORT).exists()


def test_two_settings_files_are_not_chosen_between(root):
    for name in ("pupiledge.toml", "pupiledge.toml.txt"):
        (root / BOOT / name).write_text(EXAMPLE)
    with pytest.raises(PupiledgeError, match="keep one"):
        set_up(root)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-----BEGIN OPENSSH PRIVATE KEY-----\n", "is a private key"),
        ("---- BEGIN SSH2 PUBLIC KEY ----\n", "line 1: not an OpenSSH public key"),
        (f"# mine\n{KEY[:40]}\n{KEY[40:]}", "line 2: not an OpenSSH public key"),
    ],
)
def test_a_bad_key_is_explained_and_stops_nothing_else(root, text, cause):
    (root / BOOT / "bad.pub").write_text(text)
    (root / BOOT / "authorized_keys").write_text(KEY)
    set_up(root)
    assert cause in (root / BOOT / REPORT).read_text()
    assert keys(root) == KEY + "\n"


def test_deleting_a_key_shuts_it_out(root):
    (root / BOOT / "me.pub").write_text(KEY)
    set_up(root)
    (root / BOOT / "me.pub").unlink()
    set_up(root)
    assert keys(root) == ""


def test_boot_files_are_backed_up_and_restored_byte_for_byte(root):
    config = root / BOOT / "config.txt"
    config.write_bytes(original := b"# caf\xe9\r\n" + config.read_bytes())
    before = read_boot_files(root / BOOT)
    set_up(root)
    assert (root / BOOT / "config.txt.before-pupiledge").read_bytes() == original
    assert undo(root) and read_boot_files(root / BOOT) == before
