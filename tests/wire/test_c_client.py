"""The C client, on the host under sanitisers and on a simulated ATmega328P."""

import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest

from edge.calibrator.profiles import ProfileFolder
from edge.methods import make_detector
from hw.clock import VirtualClock
from pupilwire import Sample, encode
from pupilwire import messages as m
from pupilwire.codec import MESSAGES
from pupilwire.framing import Deframer, frame
from tests.firmware.rig import SPOT, Rig
from tests.gaze.wearing import QUICK
from tests.wire.damage import damaged_stream
from tests.wire.examples import COMMANDS, FROM_DEVICE, SAMPLE, VECTORS
from tools.simulator.cues import Look
from tools.simulator.device import VirtualDevice
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import load_scenario
from tools.targets import pattern

pytestmark = pytest.mark.toolchain

HERE = Path(__file__).parent / "c"
LIBRARY = Path(__file__).parents[2] / "clients/c"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", f"-I{LIBRARY}"]
SANITISED = ["-O1", "-Wconversion", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
AVR = ["-Os", "-mmcu=atmega328p"]
KEPT_BYTES = 96
TARGET_PINS, FAILED_PIN, OK_PIN = range(2, 11), 12, 13
COMMAND_LINES = [VECTORS[type(command).__name__].hex() for command in COMMANDS]


def run(*command, data=b"", cwd=None):
    result = subprocess.run(command, input=data, capture_output=True, timeout=300, cwd=cwd)
    assert result.returncode == 0, result.stderr.decode()
    return result


def lines(*command, data=b""):
    return run(*command, data=data).stdout.decode().splitlines()


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    def build(*command):
        program = tmp_path_factory.mktemp("build") / "program"
        run(*command, "-o", program)
        return program

    return build


@pytest.fixture(scope="module", params=["gcc -std=c99", "g++ -xc++ -std=c++11"])
def host(request, build):
    return build(*request.param.split(), *STRICT, *SANITISED, HERE / "host.c")


@pytest.fixture(scope="module")
def simulate(build):
    return build("gcc", "-O2", HERE / "simulate.c", "-lsimavr")


@pytest.fixture(scope="module")
def stream():
    """The golden vectors, awkward lengths, damage, and the firmware's own output."""
    rig = Rig()
    for command in [*COMMANDS, m.StartStream(13), m.GetPreview(14, 1, 40, 0, 224)]:
        rig.ask(command)
    rig.run(0.5)
    packet = SAMPLE.pack()
    return b"".join(
        [
            *(VECTORS[type(message).__name__] for message in FROM_DEVICE),
            *(frame(packet.ljust(size, b"\x55")[:size]) for size in (1, 35, 37, 96, 97, 251, 252)),
            encode(m.PreviewChunk(1, 2, 3, 4, 5, 6, bytes(range(224)))),
            frame(b"\x7f" + packet[1:]),
            b"\xff" * 1000 + b"\0",
            damaged_stream(100, seed=1).data + b"\0",
            rig.raw,
        ]
    )


def python_reading(data):
    """What report.h should print."""
    rows = []
    for packet in Deframer().feed(data):
        kind = MESSAGES.get(packet[0])
        if kind and len(packet) >= kind.layout().fixed.size:
            layout = kind.layout()
            tail = packet[layout.fixed.size : KEPT_BYTES] if layout.has_tail else b""
            values = (*layout.fixed.unpack_from(packet), *tail)
            words = (n.rstrip(b"\0").decode() if isinstance(n, bytes) else n for n in values)
            rows.append("".join(f" {word}" for word in words))
    assert len(rows) > 150
    return rows


def test_host_reads_what_python_reads(host, stream):
    assert lines(host, "fields", data=stream) == python_reading(stream)


def test_host_encodes_the_golden_commands(host):
    assert lines(host, "commands") == COMMAND_LINES


def test_avr_reads_and_encodes_the_same(build, simulate, stream):
    firmware = build("avr-gcc", "-std=c99", *AVR, *STRICT, HERE / "avr.c")
    assert lines(simulate, firmware, "200", data=stream) == COMMAND_LINES + python_reading(stream)


def test_reading_samples_fits_a_small_avr(build):
    firmware = build("avr-gcc", "-std=c99", *AVR, *STRICT, HERE / "avr_size.c")
    text, data, *_ = lines("avr-size", firmware)[1].split()
    symbols = [line.split() for line in lines("avr-nm", "--print-size", firmware)]
    state = next(int(symbol[1], 16) for symbol in symbols if symbol[-1] == "parser")
    print(f"flash {int(text) + int(data)} bytes, state {state} bytes")
    assert int(text) + int(data) < 3000
    assert state < 128
    assert not [name for *_, name in symbols if "malloc" in name or name.endswith("sf3")]


def test_a_million_messages_lose_only_the_damaged(build):
    host = build("gcc", "-std=c99", *STRICT, *SANITISED, HERE / "host.c")
    stream = damaged_stream(1_000_000, seed=2)
    in_python = Deframer().feed(stream.data)
    in_c = list(map(bytes.fromhex, lines(host, "packets", data=stream.data)))
    assert in_c == [packet[:KEPT_BYTES] for packet in in_python]
    false = stream.check(in_python)
    neighbours = len(stream.packets) - stream.damaged - len(stream.must_arrive)
    print(f"{stream.damaged} damaged, {neighbours} neighbours lost, {false} false accepted")


def build_sketch(build, name):
    core = ARDUINO / "cores/arduino"
    sources = ["main.cpp", "HardwareSerial.cpp", "HardwareSerial0.cpp", "Print.cpp", "abi.cpp"]
    return build(
        *(
            "avr-gcc",
            "-std=gnu++11",
            *AVR,
            "-DF_CPU=16000000L",
            "-ffunction-sections",
            "-Wl,--gc-sections",
        ),
        *(f"-I{folder}" for folder in (core, ARDUINO / "variants/standard", HERE, LIBRARY)),
        *(core / name for name in sources),
        *(core / "wiring.c", core / "wiring_digital.c", core / "hooks.c"),
        *("-xc++", LIBRARY / f"examples/{name}/{name}.ino"),
    )


@pytest.fixture(scope="module")
def pan_tilt(build):
    return build_sketch(build, "PanTilt")


def servo_writes(simulate, firmware, data):
    result = run(simulate, firmware, "600", data=data)
    writes = [tuple(map(int, line.split())) for line in result.stdout.splitlines()]
    return writes, int(result.stderr)


def test_pan_tilt_follows_the_pupil_and_stops_when_samples_cease(simulate, pan_tilt):
    rig = Rig()
    rig.run(1.5)
    writes, input_ended_ms = servo_writes(simulate, pan_tilt, bytes(rig.raw))
    pan = [pulse_us for _, pin, pulse_us in writes if pin == 9]
    step_us = (SPOT[0] - rig.camera.mode.width // 2) // 8
    assert len(pan) > 10
    assert pan == list(range(1500 + step_us, pan[-1] + 1, step_us))
    assert input_ended_ms < writes[-1][0] < input_ended_ms + 120


def test_pan_tilt_stays_still_without_a_pupil(simulate, pan_tilt):
    rig = Rig()
    rig.camera.image[:] = 9
    assert any(isinstance(message, Sample) for message in rig.run(1.5))
    assert servo_writes(simulate, pan_tilt, bytes(rig.raw))[0] == []


@pytest.mark.parametrize("wearer_looks", [True, False])
def test_the_calibration_sketch_calibrates_a_device_alone(build, tmp_path, wearer_looks):
    """The sketch runs on this computer, in step with the virtual device, and lights its targets."""
    sketch = LIBRARY / "examples/Calibrate/Calibrate.ino"
    options = ["-std=c++11", *STRICT, *SANITISED, f"-I{HERE}/board", "-xc++"]
    port = MemoryPort()
    device = VirtualDevice(
        load_scenario("gaze"),
        QUICK,
        port=port,
        clock=VirtualClock(),
        detector=make_detector("default"),
        profiles=ProfileFolder(tmp_path),
    )
    lit = ()
    with subprocess.Popen(
        build("g++", *options, sketch), stdin=PIPE, stdout=PIPE, text=True
    ) as board:
        while device.world.now_us() < 25e6 and not {OK_PIN, FAILED_PIN} & set(lit):
            device.step()
            print(device.world.now_us() // 1000, *port.received, -1, file=board.stdin, flush=True)
            port.received.clear()
            port.to_send += bytes.fromhex(board.stdout.readline())
            before, lit = lit, tuple(map(int, board.stdout.readline().split()))
            if wearer_looks and lit != before and lit and lit[0] in TARGET_PINS:
                yaw, pitch = pattern(9, 15)[TARGET_PINS.index(lit[0])]
                device.world.steer(Look(yaw_deg=yaw, pitch_deg=pitch, for_s=9))
    assert lit == (OK_PIN if wearer_looks else FAILED_PIN,)
    assert (tmp_path / "default.json").exists() == wearer_looks


def test_the_calibration_sketch_builds_for_an_uno(build):
    assert build_sketch(build, "Calibrate").stat().st_size
