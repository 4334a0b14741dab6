from typing import Annotated

import typer

from tools.options import BaudOption, PortArgument


def send(
    port: PortArgument,
    words: Annotated[list[str], typer.Argument(metavar="COMMAND [VALUE]...")],
    baud: BaudOption = 115_200,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=3600, metavar="S", help="How long to await a reply.")
    ] = 2.0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")] = False,
) -> None:
    """Send one command to a device and print its reply.

    \b
    info                      versions, boot id and frame size
    config                    the settings in force
    start | stop              the stream of samples on this link
    rate HZ                   at most this many a second; 0 for every frame
    roi X Y WIDTH HEIGHT      where to seek the pupil
    clear-roi                 the whole frame
    exposure US [GAIN]        exposure time in microseconds; 0 for automatic
    led LEVEL                 duty, from 0 up to the cap
    save                      keep these settings after a restart
    calibration               its state, errors and profile
    recentre [YAW PITCH]      correct for slip, while the wearer looks there (ahead)
    profile NAME              use a saved calibration
    sync                      the device's clock against this one
    preview FILE [MAX_SIDE]   a small picture, as .png or .jpg

    For the second eye, add a last value of 1 to config, roi, clear-roi, exposure, preview or
    recentre.
    A refusal is named, and the exit status is 1.
    """
    import json

    import pupilwire
    from tools.remote import parse_request

    request = parse_request(words)
    with pupilwire.connect(port, baud, timeout_s=timeout, reconnect=False) as device:
        reply = request(device)
    if as_json:
        print(json.dumps(reply))
    else:
        for name, value in reply.items():
            print(f"{name} = {json.dumps(value, ensure_ascii=False)}")
