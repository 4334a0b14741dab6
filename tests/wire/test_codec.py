import tracemalloc
from binascii import crc_hqx
from functools import reduce
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pupilwire import Decoder, Refused, Sample, State, encode
from pupilwire import messages as m
from pupilwire.codec import MESSAGES
from pupilwire.framing import CRC_SEED, Deframer, frame
from pupilwire.text import sample_line, status_line
from tests.fuzz import targets
from tests.wire.damage import damaged_stream
from tests.wire.examples import COMMANDS, FROM_DEVICE, INSPECTION, SAMPLE, STATUS, VECTORS


@pytest.mark.parametrize(
    "message", FROM_DEVICE + COMMANDS + INSPECTION, ids=lambda each: type(each).__name__
)
def test_golden_vector(message):
    golden = VECTORS[type(message).__name__]
    assert encode(message) == golden
    assert Decoder().feed(golden) == [message]


def test_every_message_has_a_vector():
    assert set(VECTORS) == {kind.__name__ for kind in MESSAGES.values()}


def test_the_crc_is_ccitt_false():
    assert crc_hqx(b"123456789", CRC_SEED) == 0x29B1


def test_absent_fields_come_back_as_none():
    lost = Sample(1, 2, State.LOST)
    status = replace(STATUS, temperature_c=None)
    assert Decoder().feed(encode(lost) + encode(status)) == [lost, status]
    assert not lost.found


@given(st.floats(-2048, 4096), st.floats(-2048, 4096), st.floats(0, 2047), st.floats(0, 179.99))
def test_a_sample_keeps_its_precision_in_forty_bytes(x, y, radius, angle):
    data = encode(replace(SAMPLE, x_px=x, y_px=y, radius_px=radius, angle_deg=angle))
    (sample,) = Decoder().feed(data)
    assert len(data) == 40
    assert (sample.x_px, sample.y_px, sample.radius_px) == pytest.approx((x, y, radius), abs=1 / 64)
    assert abs((sample.angle_deg - angle + 90) % 180 - 90) < 0.36


def test_counters_wrap_and_age_saturates():
    (sample,) = Decoder().feed(encode(Sample(65537, 2**32 + 5, State.LOST, age_us=10**6)))
    assert (sample.sequence, sample.capture_time_us, sample.age_us) == (1, 5, 65535)


def test_a_newer_device_can_add_types_fields_and_codes():
    decoder = Decoder()
    data = frame(b"\x55new") + frame(SAMPLE.pack() + b"extra") + frame(b"\x10\x01\x00\x88\xee")
    sample, refusal = decoder.feed(data)
    assert (sample, refusal.reason, decoder.rejected) == (SAMPLE, 0xEE, 0)
    assert "238" in str(Refused(refusal.reason))


def test_a_short_message_is_rejected():
    decoder = Decoder()
    assert decoder.feed(frame(SAMPLE.pack()[:-1])) == []
    assert decoder.rejected == 1


@pytest.mark.parametrize("level", [-0.1, 7.0, float("nan"), float("inf")])
def test_a_value_that_does_not_fit_is_named(level):
    with pytest.raises(ValueError, match="level cannot be"):
        encode(m.SetLed(1, level))


def test_damage_costs_only_the_damaged_messages():
    stream = damaged_stream(20_000, seed=1)
    assert stream.check(Deframer().feed(stream.data)) == 0


def test_an_endless_message_takes_no_memory():
    decoder = Decoder()
    tracemalloc.start()
    for _ in range(5000):
        decoder.feed(b"\x01" * 1000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000
    assert decoder.feed(b"\0" + encode(SAMPLE)) == [SAMPLE]


@given(st.binary(max_size=600))
def test_any_bytes_are_safe_to_parse(data):
    targets.parser(data)


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        (sample_line(SAMPLE), b"PEYE,258,1,3000000,T,160.50,-2.25,20.0,80,12.50,-7.25,2"),
        (sample_line(Sample(1, 2500, State.FAULT)), b"PEYE,1,0,2,F,,,,0,,,0"),
        (status_line(STATUS), b"PEST,A1B2C3D5,3600,320,240,199.9,60.1,7,70000,9,12,1,2,12,3,-5.5"),
    ],
)
def test_text_lines(line, sentence):
    assert line == b"$%b*%02X\r\n" % (sentence, reduce(xor, sentence))
