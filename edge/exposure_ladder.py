"""The order in which exposure time, gain and LED are spent to get a brighter picture."""

from typing import NamedTuple

SHORTEST_US = 50
"""A few lines of a sensor; below it, exposure comes in steps too coarse to settle."""
BRIEF_US = 500
"""A saccade of 500 degrees a second moves a quarter of a degree in this time."""
LONGEST_US = 4000
DIMMEST_SHARE = 1 / 8
"""Any lower, and room light would drown the glints."""
QUIET_GAIN = 4.0
HIGHEST_GAIN = 8.0
"""Within the analogue range of every supported sensor."""


class Exposure(NamedTuple):
    time_us: float
    gain: float
    led_share: float = 1.0

    @property
    def product(self) -> float:
        """Proportional to the light recorded, if all of it comes from the LED."""
        return self.time_us * self.gain * self.led_share


class Ladder:
    """It passes through the user's own setting, and each rung raises one thing only."""

    def __init__(self, usual: Exposure, frame_period_us: float, has_led: bool) -> None:
        time_us, gain, _ = usual
        dimmest = DIMMEST_SHARE if has_led else 1.0
        brief_us = min(BRIEF_US, time_us)
        longest_us = min(max(LONGEST_US, time_us), frame_period_us)
        quiet_gain = max(QUIET_GAIN, gain)
        self._rungs = (
            Exposure(min(SHORTEST_US, time_us), 1.0, dimmest),
            Exposure(brief_us, 1.0, dimmest),
            Exposure(brief_us, gain, dimmest),
            Exposure(brief_us, gain, dimmest**0.5),
            Exposure(time_us, gain, dimmest**0.5),
            Exposure(time_us, gain),
            Exposure(time_us, quiet_gain),
            Exposure(longest_us, quiet_gain),
            Exposure(longest_us, max(HIGHEST_GAIN, gain)),
        )

    def at(self, product: float) -> Exposure:
        """The setting with this product, or the end of the ladder nearest to it."""
        below = self._rungs[0]
        if product <= below.product:
            return below
        for above in self._rungs[1:]:
            if product < above.product:
                rise = product / below.product
                pairs = zip(below, above, strict=True)
                return Exposure(*(low if low == high else low * rise for low, high in pairs))
            below = above
        return below
