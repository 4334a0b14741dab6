"""Python defines the protocol. The C header and the manual must say the same."""

import re
from pathlib import Path

import pytest

from pupilwire import Event, Method, State, TargetRole, encode, framing, sample
from pupilwire import messages as m
from pupilwire.codec import MESSAGES
from pupilwire.text import sample_line, status_line
from tests.wire.examples import INSPECTION, SAMPLE, STATUS, VECTORS

ROOT = Path(__file__).parents[2]
HEADER = (ROOT / "clients/c/pupilwire.h").read_text()
MANUAL = (ROOT / "docs/protocol.md").read_text()
TYPE_NAMES = {
    "B": "u8",
    "H": "u16",
    "I": "u32",
    "h": "i16",
    "i": "i32",
    "5s": "5 bytes",
    "16s": "16 bytes",
    "36s": "36 bytes",
    "": "bytes",
}
ENUMS = [
    State,
    Method,
    sample.Valid,
    Event,
    m.Fault,
    m.LedState,
    m.CalibrationState,
    m.Reason,
    TargetRole,
]
C_NAMES = {
    "frame_rate_hz": "frame_rate_dhz",
    "sample_rate_hz": "sample_rate_dhz",
    "temperature_c": "temperature_dc",
    **{f"{name}_deg": name for name in ("yaw", "pitch", "error", "validation_error")},
}
C_KINDS = [kind for kind in MESSAGES.values() if kind not in map(type, INSPECTION)]
each_message = pytest.mark.parametrize("kind", MESSAGES.values())
each_enum = pytest.mark.parametrize("enum", ENUMS)


def snake(kind):
    return re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()


def fields(kind):
    return [(field.name, TYPE_NAMES[field.wire.code]) for field in kind.layout().fields]


def codes(enum):
    return {
        member.name: member.value if isinstance(member, int) else index
        for index, member in enumerate(enum)
    }


def c_constants(prefix):
    found = re.findall(rf"^    PUPILWIRE_{prefix}_(\w+) = (\w+)", HEADER, re.MULTILINE)
    return {name: int(value, 0) for name, value in found}


def c_function(name):
    return re.search(rf"static inline \w+ {name}\(.*?^}}", HEADER, re.DOTALL | re.MULTILINE)[0]


def table_under(heading):
    section = re.search(rf"^#+ {heading}$(.*?)(?=^#|\Z)", MANUAL, re.DOTALL | re.MULTILINE)[1]
    rows = re.search(r"(^\|.*\n)+", section, re.MULTILINE)[0].splitlines()[2:]
    return [[cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows]


def test_c_has_the_same_types_and_constants():
    assert c_constants("TYPE") == {snake(kind).upper(): kind.TYPE for kind in C_KINDS}
    assert f"PUPILWIRE_PROTOCOL_VERSION {m.PROTOCOL_VERSION}\n" in HEADER
    assert f"PUPILWIRE_MAX_WIRE_BYTES {framing.MAX_WIRE_BYTES}\n" in HEADER
    assert f"PUPILWIRE_UNITS_PER_PX {sample.UNITS_PER_PX}\n" in HEADER


@each_enum
def test_c_has_the_same_codes(enum):
    assert c_constants(snake(enum).upper()) == codes(enum)


@pytest.mark.parametrize("kind", C_KINDS)
def test_c_has_the_same_layout(kind):
    numbers = [(C_NAMES.get(name, name), c) for name, c in fields(kind) if "bytes" not in c]
    if issubclass(kind, m.Command):
        body = c_function(f"pupilwire_{snake(kind)}")
        written = re.findall(r"pupilwire_put_(\w+)\(&at, (\w+)\)", body)
        assert [("id", "u16")] + [(name, c) for c, name in written] == numbers
    else:
        body = c_function(f"pupilwire_read_{snake(kind)}")
        assert re.findall(r"(\w+) = pupilwire_take_(\w+)", body) == numbers
        assert f"_{snake(kind).upper()}, {kind.layout().fixed.size - 1});" in body


@each_message
def test_the_manual_has_the_same_layout(kind):
    code = f"0x{kind.TYPE:02X}"
    if issubclass(kind, m.Command):
        row = next(row for row in table_under("Commands") if row[:2] == [code, kind.__name__])
        listed = re.findall(r"(\w+)`: (\w+(?: bytes)?)", row[2])
        assert [("id", "u16"), *listed] == fields(kind)
    else:
        rows = table_under(rf"{kind.__name__} \({code}\)")
        assert [(name, c) for name, c, *_ in rows] == fields(kind)


@each_enum
def test_the_manual_has_the_same_codes(enum):
    assert {name: int(code) for code, name, *_ in table_under(enum.__name__)} == codes(enum)


def test_the_manuals_worked_examples_are_right():
    worked = [SAMPLE.pack(), encode(SAMPLE), VECTORS["SetLed"], VECTORS["Refusal"]]
    assert all(data.hex(" ") in MANUAL for data in worked)
    assert sample_line(SAMPLE).decode().strip() in MANUAL
    assert status_line(STATUS).decode().strip() in MANUAL
