"""The page in real Chromium, used as a person would."""

import os
import re
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from pupilwire import Calibration, CalibrationState, Config, Info, TargetError, TargetRole
from pupilwire.calibration import GetCalibration, GetTargetError
from pupilwire.messages import GetConfig, GetInfo
from tests.bridges.scripted import ScriptedDevice, looking
from tests.firmware.live import live_device
from tests.firmware.ptys import PATIENCE_S, wait_until
from tests.firmware.rig import SPOT
from tests.viewer.running import Viewer

pytestmark = pytest.mark.browser

WIDTH, HEIGHT = 1280, 800
ABSENT = "\N{EN DASH}"


@pytest.fixture(scope="module")
def browser():
    from tools.viewer.headless import chromium

    with chromium() as browser:
        yield browser


@contextmanager
def opened(browser, viewer):
    """No script may fail, and nothing may be fetched from anywhere else."""
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.set_default_timeout(3 * PATIENCE_S * 1000)
    errors, addresses = [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda note: "Security Policy" in note.text and errors.append(note.text))
    page.on("request", lambda request: addresses.add(request.url))
    try:
        page.goto(viewer.address)
        yield page
    finally:
        page.close()
    assert errors == []
    assert all(address.startswith(viewer.address) for address in addresses)


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    state = {"XDG_STATE_HOME": str(tmp_path_factory.mktemp("state"))}
    with Viewer("--scenario=fixation", env=os.environ | state) as viewer:
        yield viewer
        local_socket = Path(viewer.report("/overview")["port"])
        viewer.stop()
        assert not any("Traceback" in line for line in viewer.lines), viewer.lines
        assert not local_socket.exists(), "the simulator has stopped too"


@pytest.fixture
def page(browser, simulator):
    with opened(browser, simulator) as page:
        shows(page, "#state", "tracking")
        yield page


def shows(page, selector, pattern):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (match := re.search(pattern, text := page.text_content(selector))):
        assert time.monotonic() < deadline_s, f"{selector} shows {text!r}"
        time.sleep(0.02)
    return match


def is_near(page, selector, value, tolerance):
    text = page.text_content(selector).replace("\N{MINUS SIGN}", "-").rstrip("°")
    return text != ABSENT and abs(float(text) - value) < tolerance


def on_screen(page, x_px, y_px, frame=(320, 240)):
    """Worked out from the picture's own box, not from the overlay's transform."""
    box = page.locator("#stage").bounding_box()
    scale = min(box["width"] / frame[0], box["height"] / frame[1])
    return (
        box["x"] + box["width"] / 2 + (x_px - frame[0] / 2) * scale,
        box["y"] + box["height"] / 2 + (y_px - frame[1] / 2) * scale,
    )


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()


GREYS_UNDER_MARKS = """() => {
    const pen = document.getElementById("picture").getContext("2d");
    const grey = ({ cx, cy }) =>
        pen.getImageData(Math.round(cx.baseVal.value), Math.round(cy.baseVal.value), 1, 1).data[0];
    const greys = (selector) => [...document.querySelectorAll(selector)].map(grey);
    const found = { pupil: greys("#marks ellipse"), glints: greys("#marks .glint") };
    return found.pupil.length && found.glints.length === 2 && found;
}"""


def test_the_fit_lies_on_the_pupil_and_the_glints_on_highlights(page):
    greys = wait_until(lambda: page.evaluate(GREYS_UNDER_MARKS))
    assert greys["pupil"][0] < 60 and min(greys["glints"]) > 200
    wait_until(lambda: page.locator("#histogram rect").count() == 16)
    wait_until(lambda: page.locator("#histogram line.centres").count() == 3)
    for hint in ("link", "framing", "focus", "exposure"):
        page.wait_for_selector(f"#hint-{hint}[data-level=good]")
    shows(page, "#vitals", r"Faultsnone.*320 . 240 at \d+.*Capture to link\d")


def test_a_drag_sets_the_roi_and_a_tiny_one_is_refused(page, simulator):
    page.wait_for_selector("#save:enabled")
    page.wait_for_selector("#marks ellipse")
    drag(page, (260, 200), (60, 40))
    shows(page, "#roi-reading", "200 . 160 at 60, 40")
    drag(page, (100, 100), (110, 110))
    shows(page, "#notice", "at least 32 px")
    assert simulator.config()["roi_width"] == 200
    page.click("#clear-roi")
    shows(page, "#roi-reading", "whole frame")


def test_exposure_and_led_controls_change_the_picture(page, simulator):
    page.uncheck("#automatic")
    wait_until(lambda: not simulator.config()["auto_exposure"])
    page.press("#led", "End")
    wait_until(lambda: (config := simulator.config())["led_level"] == config["led_cap"])
    page.press("#exposure", "End")
    shows(page, "#hint-exposure", "Too bright")
    page.press("#exposure", "Home")
    shows(page, "#hint-exposure", "Too dark")
    assert simulator.config()["exposure_us"] == 10
    assert simulator.command("SetLed", level=0.5) is None
    assert simulator.command("SetExposure", exposure_us=2000, gain=1) is None
    shows(page, "#exposure + output", "2000 µs")
    page.check("#automatic")
    wait_until(lambda: simulator.config()["auto_exposure"])
    page.click("#save")
    shows(page, "#notice", "Saved")


def test_a_fault_shows_and_clears(page):
    # A busy machine could miss one spell, so the button is pressed until it is seen.
    def stalled():
        page.click("text=Stall camera")
        return "camera stalled" in page.text_content("#vitals")

    wait_until(stalled)
    shows(page, "#state", "tracking")
    shows(page, "#vitals", "Faultsnone")


def test_the_blink_button_closes_the_eye(page):
    def closed():
        page.click("button:text('Blink')")
        return page.text_content("#state") == "eye closed"

    assert wait_until(closed)


def begin_calibration(page):
    page.click("#calibrate")
    page.click("#start")
    shows(page, "#progress", "Target")
    assert page.evaluate("document.fullscreenElement.id") == "screen"


@pytest.mark.parametrize("leave", ["document.exitFullscreen()", "location.reload()"])
def test_leaving_a_calibration_puts_the_device_back(page, simulator, leave):
    def state():
        return simulator.await_part("/overview", "device")["calibration"]["state"]

    before = state()
    begin_calibration(page)
    wait_until(lambda: state() == "collecting")
    page.evaluate(f"setTimeout(() => {leave})")
    page.wait_for_selector("#calibration", state="hidden")
    wait_until(lambda: state() == before)


def test_once_calibrated_the_gaze_follows_the_pointer(page):
    assert page.text_content("#yaw") == ABSENT
    begin_calibration(page)
    page.wait_for_selector("#result:visible, #setup-problem:visible")
    assert page.text_content("#setup-problem") == ""
    assert float(shows(page, "#result-summary", r"([\d.]+)° checked")[1]) < 1
    wait_until(lambda: page.locator("#error-map text.check").count() == 4)
    assert page.locator("#error-map text.fit").count() >= 7
    page.fill("#profile", "<b>")
    page.click("#keep")
    shows(page, "#result-problem", "BAD_NAME")
    page.fill("#profile", "mine")
    page.click("#keep")
    shows(page, "#calibration-state", "calibrated, profile “mine”")

    def follows_up_and_right():
        page.mouse.move(0.75 * WIDTH, 0.25 * HEIGHT)
        return is_near(page, "#yaw", 10, 1) and is_near(page, "#pitch", 7.5, 1)

    wait_until(follows_up_and_right)
    page.click("text=Slip 2 mm")
    page.click("#recentre")
    page.click("#start")
    shows(page, "#notice", "Recentred")
    wait_until(follows_up_and_right)


def test_a_serial_port_says_what_it_lacks_and_a_dead_viewer_shows_nothing(browser, short_path):
    with (
        live_device(short_path, fps=50) as rig,
        Viewer(rig.port) as viewer,
        opened(browser, viewer) as page,
    ):
        shows(page, "#picture-note", "Preview.*need the local socket")
        shows(page, "#centre", "{}.0, {}.0".format(*SPOT))
        assert page.is_hidden("#simulator") and page.is_hidden("#eyes")
        page.check("#favour")
        wait_until(lambda: viewer.config()["rate_hz"])
        viewer.stop()
        shows(page, "#alarm", "nothing here is live")
        shows(page, "#centre", f"^{ABSENT}$")
        assert page.is_hidden("#picture") and page.is_disabled("#save")
        assert page.locator("#marks *").count() == 0


def test_text_from_a_device_stays_text_and_each_eye_has_its_own_readings(browser, short_path):
    markup = "<img src=x id=z>"
    with ScriptedDevice() as device:
        device.eyes = looking(5, 6), looking(-7, -8)
        device.replies = {
            GetInfo: Info(0, 1, 0, 1, 0, 1, 2, 320, 240, 100),
            GetConfig: Config(0, True, 0, 0, 0, 320, 240, 2000, 1, 0, 0, False),
            GetCalibration: Calibration(
                0, CalibrationState.CALIBRATED, 0, False, None, 3, 0, False, 0, 0, 0.5, None, markup
            ),
            GetTargetError: TargetError(0, 1, 10, 10, 0.5, TargetRole.FITTED),
        }
        port = short_path / markup
        port.symlink_to(device.port)
        with Viewer(str(port)) as viewer, opened(browser, viewer) as page:
            shows(page, "#calibration-state", markup)
            shows(page, "#source", markup)
            assert page.locator("#z").count() == 0
            shows(page, "#yaw", r"\+5.0°")
            device.replies[GetConfig] = replace(device.replies[GetConfig], eye=1)
            page.click("text=Left eye")
            shows(page, "#yaw", "\N{MINUS SIGN}7.0°")
            device.eyes = looking(5, 6), None
            shows(page, "#state", "no samples")
            shows(page, "#yaw", f"^{ABSENT}$")
