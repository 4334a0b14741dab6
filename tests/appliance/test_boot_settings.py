from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.settings import CameraSettings, LedSettings, LinkSettings, Settings
from hw.errors import PupiledgeError
from tests.appliance.config_txt import (
    FILTERS,
    LONGEST_LINE,
    assert_ready_for_the_example_rig,
    read_as,
)
from tools.appliance.boot_partition import read_boot_files
from tools.appliance.boot_settings import BootFiles, with_pupiledge, without_pupiledge

CARDS = {model: read_boot_files(Path(__file__).parent / "boot" / model) for model in FILTERS}
LED = LedSettings(intensity_mw_sr=5, count=2, distance_mm=20)
EXAMPLE = Settings(CameraSettings(sensor="ov9281"), led=LED)
USB = Settings(link=LinkSettings(port="/dev/ttyGS0"))
ANY_SETTINGS = st.builds(
    Settings,
    camera=st.builds(
        CameraSettings,
        sensor=st.sampled_from(["auto", "ov9281", "imx708"]),
        connector=st.sampled_from(["cam0", "cam1", "both"]),
    ),
    led=st.sampled_from([LedSettings(), LED]),
    link=st.sampled_from([LinkSettings(), USB.link, LinkSettings(port="/dev/ttyUSB0")]),
)


@pytest.mark.parametrize("made_for", CARDS)
@pytest.mark.parametrize("model", CARDS)
def test_any_card_suits_any_model(made_for, model):
    files = with_pupiledge(CARDS[made_for], EXAMPLE)
    assert_ready_for_the_example_rig(model, files.config)
    assert "console=tty1" in files.cmdline and files.cmdline.count("\n") == 1
    assert not {"console=serial0,115200", "console=ttyS0,115200"} & set(files.cmdline.split())


@given(st.sampled_from(list(CARDS.values())), st.lists(ANY_SETTINGS, min_size=1, max_size=4))
def test_changes_neither_pile_up_nor_cause_a_second_reboot_and_can_be_undone(card, history):
    files = card
    for settings in history:
        files = with_pupiledge(files, settings)
        assert files == with_pupiledge(card, settings) == with_pupiledge(files, settings)
        assert max(map(len, files.config.splitlines())) <= LONGEST_LINE
    assert without_pupiledge(files) == card


def test_a_rig_that_needs_nothing_gets_nothing():
    files = with_pupiledge(CARDS["pi4"], Settings(link=LinkSettings(port="/dev/ttyUSB0")))
    assert read_as("pi4", files.config) == read_as("pi4", CARDS["pi4"].config)
    assert files.cmdline == CARDS["pi4"].cmdline


@pytest.mark.parametrize("model", ["cm4", "cm5", "zero2w"])
def test_usb_serial_makes_the_port_a_peripheral(model):
    files = with_pupiledge(CARDS[model], USB)
    values, overlays = read_as(model, files.config)
    assert (overlays[-1], values.get("otg_mode", "0")) == ("dwc2,dr_mode=peripheral", "0")
    assert "modules-load=dwc2,g_serial" in files.cmdline.split()


def test_a_users_own_usb_serial_outlasts_ours():
    card = BootFiles("", "rootwait modules-load=dwc2,g_serial\n")
    assert without_pupiledge(with_pupiledge(card, USB)) == card


def test_lines_added_later_keep_their_meaning():
    config, cmdline = with_pupiledge(CARDS["cm5"], EXAMPLE)
    edited = BootFiles(config + "dtparam=spi=on\n", cmdline)
    assert with_pupiledge(edited, EXAMPLE) == edited
    assert read_as("cm5", without_pupiledge(edited).config)[0]["spi"] == "on"


def test_saving_on_windows_causes_no_reboot():
    saved = BootFiles(*(text.replace("\n", "\r\n") for text in with_pupiledge(CARDS["pi4"], USB)))
    assert with_pupiledge(saved, USB) == saved


def test_a_last_line_without_its_newline_is_not_joined_to_ours():
    config = with_pupiledge(BootFiles("arm_boost=1", "rootwait"), EXAMPLE).config
    assert read_as("pi4", config)[0]["arm_boost"] == "1"


@pytest.mark.parametrize("lost", ["# BEGIN", "# END"])
def test_half_a_block_is_refused_rather_than_guessed_at(lost):
    config, cmdline = with_pupiledge(CARDS["pi4"], EXAMPLE)
    with pytest.raises(PupiledgeError, match="damaged pupiledge block"):
        with_pupiledge(BootFiles(config.replace(lost, "#"), cmdline), EXAMPLE)
