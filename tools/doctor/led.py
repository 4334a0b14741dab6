"""Whether the LED can be driven. It is never lit."""

from pathlib import Path

from edge.settings import LedSettings
from hw.errors import LedError
from hw.pwm_led import find_channel
from tools.appliance.boot_settings import pwm_overlay
from tools.doctor.finding import Finding, boot_fix


def check_led(led: LedSettings, root: Path) -> Finding:
    if led == LedSettings():
        return Finding("PWM", "no [led] settings: the LED stays off, so light the eye yourself")
    if led.missing_keys:
        fix = f"state {', '.join(led.missing_keys)} under [led]"
        return Finding("PWM", "the LED stays off until its cap is known", fix)
    try:
        chip, number = find_channel(led.pin, root)
    except LedError:
        text = f"no hardware PWM reaches GPIO{led.pin}"
        return Finding("PWM", text, boot_fix(pwm_overlay(led.pin)))
    return Finding("PWM", f"GPIO{led.pin} is {chip.name} channel {number}, capped at {led.cap:g}")
