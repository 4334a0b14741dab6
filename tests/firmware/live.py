"""The real loop on a thread, behind a real pty and socket."""

import threading
from contextlib import ExitStack, closing, contextmanager

from hw.clock import SystemClock
from hw.local_socket import LocalListener
from hw.serial_link import SerialLink
from tests.firmware.ptys import NullModem
from tests.firmware.rig import Rig


@contextmanager
def live_device(folder, **rig_settings):
    """Yield the Rig, with `port`, `socket` and `saved` added."""
    with ExitStack() as stack:
        cable = stack.enter_context(NullModem())
        clock, saved, stop = SystemClock(), [], threading.Event()
        link = stack.enter_context(closing(SerialLink(cable.device_port, 115200, clock)))
        listener = stack.enter_context(closing(LocalListener(folder / "s")))
        loop = {"listener": listener, "save": saved.append}
        rig = Rig(clock=clock, link=link, loop=loop, **rig_settings)
        rig.port, rig.socket, rig.saved = cable.host_port, str(folder / "s"), saved
        thread = threading.Thread(target=rig.loop.run, args=[stop.is_set])
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield rig
