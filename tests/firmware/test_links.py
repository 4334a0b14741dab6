import os
import socket
import stat
import termios
from contextlib import closing

import pytest

from hw.clock import VirtualClock
from hw.errors import LinkError
from hw.local_socket import LocalListener
from hw.serial_link import SerialLink
from pupilwire import Decoder, Fault, Sample, Status
from tests.firmware.ptys import Pty, wait_until
from tests.firmware.rig import Rig, only


@pytest.fixture
def pty():
    with closing(Pty()) as pty:
        yield pty


def step(rig, seconds):
    end_us = rig.clock.now_us() + seconds * 1e6
    while rig.clock.now_us() < end_us:
        rig.loop.step()


def test_a_port_that_nobody_reads_never_blocks_or_tears(pty):
    clock, decoder = VirtualClock(), Decoder()
    with closing(SerialLink(pty.path, 115200, clock)) as link:
        rig = Rig(clock=clock, link=link)
        step(rig, 20)
        assert rig.loop.health.frames == 4001
        assert rig.loop.health.link_drops > 0

        def caught_up():
            rig.loop.step()
            return any(each.sequence > 4000 for each in only(Sample, decoder.feed(pty.read())))

        wait_until(caught_up)
    assert decoder.rejected == 0


def test_a_second_user_of_the_port_is_refused(pty):
    first = SerialLink(pty.path, 115200, VirtualClock())
    with closing(first), pytest.raises(LinkError, match="another program is using it"):
        SerialLink(pty.path, 115200, VirtualClock())


def test_what_is_no_port_is_named_and_left_alone(tmp_path):
    path = tmp_path / "notes"
    with pytest.raises(LinkError, match="no such file"):
        SerialLink(str(path), 115200, VirtualClock())
    path.write_text("mine")
    with pytest.raises(LinkError, match="not a serial port"):
        SerialLink(str(path), 115200, VirtualClock())
    assert path.read_text() == "mine"


def test_an_adapter_pulled_out_while_opening_is_an_ordinary_failure(pty, monkeypatch):
    def pulled_out(*_):
        raise termios.error(5, "Input/output error")

    monkeypatch.setattr(termios, "tcflush", pulled_out)
    with pytest.raises(LinkError, match="Input/output error"):
        SerialLink(pty.path, 115200, VirtualClock())


def test_the_stream_resumes_when_the_port_returns(tmp_path, pty):
    clock, name, first = VirtualClock(), tmp_path / "ttyUSB0", Pty()
    name.symlink_to(first.path)
    with closing(SerialLink(str(name), 115200, clock)) as link:
        rig = Rig(clock=clock, link=link)
        step(rig, 0.1)
        name.unlink()
        first.close()
        step(rig, 1)
        assert not link.connected
        name.symlink_to(pty.path)
        step(rig, 0.6)
        decoder, messages = Decoder(), []
        wait_until(lambda: messages.extend(decoder.feed(pty.read())) or len(messages) > 10)
    assert only(Sample, messages)[0].sequence > 200
    assert only(Status, messages)[0].faults == Fault.PORT_LOST


def connect(path):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(30)
    client.connect(str(path))
    return client


def test_the_socket_is_for_its_group_and_one_device(short_path):
    path = short_path / "s"
    with closing(LocalListener(path)):
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
        with pytest.raises(LinkError, match="in use"):
            LocalListener(path)
        assert path.is_socket()
    assert not path.exists()


def test_a_dead_socket_is_replaced_but_a_file_is_not(short_path):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(os.fspath(short_path / "s"))
    with closing(LocalListener(short_path / "s")), connect(short_path / "s"):
        pass
    (short_path / "notes").write_text("mine")
    with pytest.raises(LinkError):
        LocalListener(short_path / "notes")
    assert (short_path / "notes").read_text() == "mine"


def test_stalled_local_clients_do_not_change_the_uarts_cadence(short_path):
    with closing(LocalListener(short_path / "s")) as listener:
        rig = Rig(loop={"listener": listener})
        clients = [connect(short_path / "s") for _ in range(9)]
        assert [(each.sequence, each.age_us) for each in rig.samples(0.99)] == [
            (index, 0) for index in range(199)
        ]
        assert clients[-1].recv(1) == b""
        for client in clients:
            client.close()
        rig.run(0.1)
        with connect(short_path / "s") as late:
            rig.run(0.1)
            assert only(Sample, Decoder().feed(late.recv(4096)))
        rig.loop.__exit__()
