import re
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from edge.files import default_settings_path
from edge.schema import SettingsError, parse
from edge.settings import (
    CameraSettings,
    GazeSettings,
    LedSettings,
    LinkSettings,
    Roi,
    Settings,
    TrackerSettings,
)
from edge.settings_file import SettingsFile

LEDS = "intensity_mw_sr = 5\ncount = 2\ndistance_mm = 20\n"
STORED = Path(__file__).with_name("settings-0.1.toml")
STORED_SETTINGS = Settings(
    CameraSettings("picamera2", 640, 400, 120, 1500, 2.5, False),
    TrackerSettings("default", Roi(8, 9, 400, 300)),
    LedSettings(0.1, 0.25, 5, 2, 20, 18),
    LinkSettings("/dev/ttyAMA0", 230400, "binary", True, 60, False),
    GazeSettings("desk", focal_length_px=600, leds_mm=((-11, 5, 2), (11, 5, 2)), filter=True),
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pupiledge.toml"


def test_with_no_file_the_led_is_dark():
    settings = SettingsFile().settings
    assert settings == Settings()
    assert settings.led.cap == 0


@pytest.mark.parametrize(("start", "newline"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_the_first_releases_file_opens_as_any_editor_saves_it(path, start, newline):
    path.write_bytes(start + STORED.read_bytes().replace(b"\n", newline))
    assert SettingsFile(path).settings == STORED_SETTINGS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[camera]\nfsp = 3", '"camera.fsp" (did you mean camera.fps?); allowed here: source,'),
        ("[Camera]", "did you mean camera?"),
        ("baud = 9600", "it belongs under [link]"),
        ("[link]\nbaud = 12", "link.baud must be a whole number from 1200 to 3000000, not 12"),
        ('[link]\nbaud = "9600"', "link.baud must be a whole number"),
        ('[link]\nformat = "nmea"', 'link.format must be "binary" or "text", not "nmea"'),
        ("[link]\nsocket = 1", "link.socket must be some text in quotes or true or false"),
        ('[link]\nport = "a\\u0000b"', "link.port must be"),
        ("[led]\nmax_level = nan", "led.max_level must be a number from 0 to 1"),
        (f"[led]\nlevel = 0.5\n{LEDS}", "led: level 0.5 is over the cap, which is 0.4"),
        ("[led]\npin = 17", "led.pin must be 12 or 13 or 18 or 19, not 17"),
        ("[led]\nlevel = 0,5", "line 2"),
        ("[tracker]\nroi = [1, 2, 40, 40]", "tracker.roi must be a table of x, y, width, height"),
        ("[tracker]\nroi = {x=0, y=0, width=0, height=40}", "tracker.roi.width must be a whole"),
        ("[tracker]\nroi = {x=0, y=0, width=40}", "missing required field `height`"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("[link]\nbaud = " + "9" * 5000, "not valid TOML"),
        ("#" * 70_000, "too long"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_its_key_and_what_is_allowed(path, text, message):
    path.write_text(text)
    with pytest.raises(SettingsError, match=re.escape(message)) as raised:
        SettingsFile(path)
    assert str(path) in str(raised.value)


def test_a_missing_or_utf16_file_is_explained(path):
    with pytest.raises(SettingsError, match="No such file"):
        SettingsFile(path)
    path.write_text("[link]", encoding="utf-16")
    with pytest.raises(SettingsError, match="save it as UTF-8"):
        SettingsFile(path)


def changed(settings, roi, level=0.2):
    return replace(
        settings,
        tracker=replace(settings.tracker, roi=roi),
        led=LedSettings(level, max_level=1.0),
        link=replace(settings.link, port="/dev/other", rate_hz=30),
    )


@pytest.mark.parametrize("roi", [None, Roi(1, 2, 40, 50)])
@pytest.mark.parametrize(
    "text",
    [
        STORED.read_text(),
        "# mine\nled.max_level = 0.25\nlink.baud = 9600\ncamera.fps = 30",
        "# mine\nled = {max_level = 0.25}\ntracker = {method = 'fcm'}",
        "# mine\r\n[tracker.roi]\r\nx=0\r\ny=0\r\nwidth=32\r\nheight=32\r\n[led]\r\nmax_level=0.25",
    ],
    ids=["full", "dotted", "inline", "subtable"],
)
def test_saving_keeps_comments_and_never_touches_the_cap(path, text, roi):
    path.write_bytes(text.encode())
    stored = SettingsFile(path)
    stored.save(changed(stored.settings, roi))
    again = SettingsFile(path).settings
    assert (again.tracker.roi, again.link.rate_hz) == (roi, 30)
    assert (again.led.level, again.led.max_level) == (0.2, 0.25)
    assert again.link.port == "/dev/ttyAMA0"
    assert path.read_text().startswith(text[:6])
    assert list(path.parent.iterdir()) == [path]


def test_saving_creates_the_default_file():
    stored = SettingsFile()
    stored.save(changed(stored.settings, Roi(1, 2, 40, 50), level=None))
    assert default_settings_path().exists()
    assert SettingsFile().settings.tracker.roi == Roi(1, 2, 40, 50)


def test_saving_keeps_edits_made_meanwhile_and_never_spoils_the_file(path):
    path.write_text("[led]\nmax_level = 0.25")
    stored = SettingsFile(path)
    edited = f"[led]\nmax_level = 0.1\n{LEDS}[camera]\ngain = 3"
    path.write_text(edited)
    with pytest.raises(SettingsError, match="over the cap"):
        stored.save(changed(stored.settings, None, level=0.2))
    assert path.read_text() == edited
    stored.save(changed(stored.settings, None, level=0.05))
    assert SettingsFile(path).settings.camera.gain == 3


def test_the_manual_shows_every_key_at_its_default():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    rows = dict(re.findall(r"^\| `(\w+\.\w+)` \| (.*?) \|", page, re.MULTILINE))
    assert rows == {
        f"{table}.{key}": "none" if value is None else f"`{msgspec.json.encode(value).decode()}`"
        for table, values in msgspec.to_builtins(Settings()).items()
        for key, value in values.items()
    }
    (example,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert parse(example, Settings, "example") != Settings()
