"""What must hold for any bytes at all. Fuzz one with `python -m tests.fuzz.targets NAME`."""

import sys


def parser(data):
    from pupilwire import Sample, State, encode
    from pupilwire.framing import Deframer, frame
    from pupilwire.session import Session

    cut = len(data) // 3
    whole, pieces = Deframer(), Deframer()
    assert whole.feed(data) == pieces.feed(data[:cut]) + pieces.feed(data[cut:])

    # A fuzzer would never guess a CRC, so its bytes also go in as framed packets.
    session = Session()
    session.receive(data + b"\0", 0)
    for index, packet in enumerate(_packets(data)):
        session.asked_time(0, index * 1000)
        for message in session.receive(frame(packet), index * 1000 + 500):
            assert type(message).unpack(message.pack()).pack() == message.pack()
    (last,) = session.receive(encode(Sample(7, 0, State.LOST)), 10**6)
    assert last.sequence == 7


def commands(data):
    from pupilwire import Sample
    from pupilwire.framing import frame
    from pupilwire.messages import FIRST_COMMAND_TYPE, Config, GetConfig, Reply
    from tests.firmware.rig import LED_CAP, Rig, only

    rig = Rig(fps=50)
    packets = _packets(data)
    rig.link.incoming += b"".join(map(frame, packets))
    replies = only(Reply, rig.run(0.03 + 0.025 * len(packets)))
    asked = {
        int.from_bytes(packet[1:3], "little")
        for packet in packets
        if packet[0] >= FIRST_COMMAND_TYPE and len(packet) >= 3
    }
    assert {reply.id for reply in replies} == asked

    rig.link.incoming += data + b"\0"
    rig.run(0.03)
    config = rig.ask(GetConfig(1))
    assert isinstance(config, Config)
    assert rig.led.highest <= config.led_cap == LED_CAP
    assert rig.decoder.rejected == 0
    assert all(sample.state != "fault" for sample in only(Sample, rig.run(0.02)))


def _packets(data):
    """Each is a length byte and that many bytes."""
    packets = []
    while data and len(packets) < 16:
        packets.append(data[1 : 1 + min(data[0], 251)])
        data = data[1 + data[0] :]
    return [packet for packet in packets if packet]


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["edge", "pupilwire"]):
        import edge.loop  # noqa: F401

    atheris.Setup(sys.argv[1:], {"parser": parser, "commands": commands}[sys.argv[1]])
    atheris.Fuzz()
