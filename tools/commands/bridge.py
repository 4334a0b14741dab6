from enum import StrEnum
from typing import Annotated

import typer

from tools.options import BaudOption, PortArgument
from tools.simulator.options import SecondsOption


class Target(StrEnum):
    OSC = "osc"


def bridge(
    target: Annotated[Target, typer.Argument(metavar="osc", help="What to speak.")],
    port: PortArgument,
    baud: BaudOption = 115_200,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="Where VRChat runs.")
    ] = "127.0.0.1",
    osc_port: Annotated[
        int, typer.Option(min=1, max=65535, metavar="N", help="The UDP port that it listens on.")
    ] = 9000,
    rate: Annotated[
        int, typer.Option(min=1, max=1000, metavar="HZ", help="At most this many updates a second.")
    ] = 120,
    seconds: SecondsOption = None,
) -> None:
    """Send gaze and eyelids to VRChat's eye-tracking addresses, over OSC.

    It only listens to the device. Ctrl-C ends it. For ROS 2, see clients/ros2.
    """
    from tools.bridges.osc import Sender, run_osc_bridge

    run_osc_bridge(port, baud, Sender(host, osc_port), rate, seconds)
