import pytest

from hw.board import Vitals, model_name, read_vitals
from pupilwire import Fault
from tests.firmware.rig import Rig
from tests.hardware.fake_sysfs import put

TEMPERATURE = "sys/class/thermal/thermal_zone0/temp"
FLAGS = "sys/bus/platform/devices/soc:firmware/get_throttled"


@pytest.mark.parametrize(
    ("files", "vitals"),
    [
        ({}, Vitals()),
        ({TEMPERATURE: "51500\n", FLAGS: "0\n"}, Vitals(51.5)),
        ({FLAGS: "50005\n"}, Vitals(None, True, True)),
        ({FLAGS: "50000\n"}, Vitals()),
        ({TEMPERATURE: "83000\n"}, Vitals(83, True)),
        ({"sys/class/hwmon/hwmon2/in0_lcrit_alarm": "1\n"}, Vitals(None, False, True)),
        ({TEMPERATURE: "", FLAGS: "?"}, Vitals()),
    ],
)
def test_vitals_are_those_of_the_present(tmp_path, files, vitals):
    for name, text in files.items():
        put(tmp_path, name, text)
    assert read_vitals(tmp_path) == vitals


def test_the_status_carries_them():
    status = Rig(loop={"vitals": lambda: Vitals(81.5, True, True)}).status()
    assert (status.temperature_c, status.faults) == (81.5, Fault.THROTTLED | Fault.UNDER_VOLTAGE)


def test_only_a_pi_has_a_model(tmp_path):
    assert model_name(tmp_path) is None
    put(tmp_path, "proc/device-tree/model", "Some Other Board\0")
    assert model_name(tmp_path) is None
    put(tmp_path, "proc/device-tree/model", "Raspberry Pi 5 Model B Rev 1.0\0")
    assert model_name(tmp_path) == "Raspberry Pi 5 Model B Rev 1.0"
