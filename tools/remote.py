"""Turns the words of `pupiledge send` into a call on the client."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from edge.files import replacing
from hw.errors import PupiledgeError
from pupilwire import Calibration, Device

Answer = dict[str, Any]


def _sync(device: Device) -> Answer:
    device.sync_clock()
    sample = device.latest(max_age_s=2.0)
    if sample is None:
        raise PupiledgeError("the clocks are in step, but there is no sample to place in time")
    return {"capture_time_us": sample.capture_time_us, "host_time_s": device.host_time(sample)}


def _preview(device: Device, file: Path, max_side: int = 80, eye: int = 0) -> Answer:
    import cv2
    import numpy as np

    if file.suffix.lower() not in (".png", ".jpg", ".jpeg", ".pgm"):
        raise PupiledgeError(f"{file} must end in .png, .jpg or .pgm")
    with replacing(file) as draft:
        width, height, step, pixels = device.preview(max_side, eye)
        image = np.frombuffer(pixels, np.uint8, width * height).reshape(height, width)
        draft.write_bytes(cv2.imencode(file.suffix, image)[1].tobytes())
    return {"file": str(file), "width": width, "height": height, "step": step}


def _recentre(
    device: Device, yaw_deg: float = 0.0, pitch_deg: float = 0.0, eye: int = -1
) -> Calibration:
    return device.recentre(yaw_deg, pitch_deg, None if eye == -1 else eye)


_CALLS: dict[str, Callable[..., Any]] = {
    "info": Device.info,
    "config": Device.config,
    "start": Device.start_stream,
    "stop": Device.stop_stream,
    "rate": Device.set_rate,
    "roi": Device.set_roi,
    "clear-roi": Device.clear_roi,
    "exposure": Device.set_exposure,
    "led": Device.set_led,
    "save": Device.save_settings,
    "calibration": Device.calibration,
    "recentre": _recentre,
    "profile": Device.load_profile,
    "sync": _sync,
    "preview": _preview,
}


def parse_request(words: list[str]) -> Callable[[Device], Answer]:
    """Checks the words against the call's own signature, before any port is opened."""
    name, *texts = words
    call = _CALLS.get(name.lower())
    if call is None:
        raise PupiledgeError(f"unknown command {name!r}; choose from {', '.join(_CALLS)}")
    _, *parameters = inspect.signature(call).parameters.values()
    required = sum(parameter.default is parameter.empty for parameter in parameters)
    if not required <= len(texts) <= len(parameters):
        names = [parameter.name.upper() for parameter in parameters]
        usage = [name, *names[:required], *(f"[{each}]" for each in names[required:])]
        raise PupiledgeError(f"usage: pupiledge send PORT {' '.join(usage)}")
    values = list(map(_parse_value, parameters, texts))

    def request(device: Device) -> Answer:
        try:
            fields: Answer = msgspec.to_builtins(call(device, *values))
        except ValueError as error:
            raise PupiledgeError(str(error)) from error
        fields.pop("id", None)
        return fields

    return request


def _parse_value(parameter: inspect.Parameter, text: str) -> object:
    if parameter.annotation in (Path, str):
        return parameter.annotation(text)
    whole = parameter.annotation is int
    try:
        return int(text) if whole else float(text)
    except ValueError:
        expected = "a whole number" if whole else "a number such as 0.5"
        raise PupiledgeError(f"{parameter.name} must be {expected}, not {text!r}") from None
