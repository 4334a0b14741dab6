"""A scenario as it plays: the wearer, the light and whatever is going wrong."""

from typing import TypeVar

from hw.camera import Image
from hw.clock import Clock
from tools.simulator import cues
from tools.simulator.behaviour import Behaviour
from tools.simulator.renderer import Renderer, prepare_kernels
from tools.simulator.scenario import Scenario
from tools.simulator.sensor import Exposure
from tools.simulator.subject import EyeState

NOMINAL_DUTY = 0.5
AMBIENT = 0.01
GLARE_VEIL = 0.15
"""The share of ambient glare that scatters in the lens."""

AnySpell = TypeVar("AnySpell", bound=cues.Spell)


class World:
    """It is also the firmware's Illuminator; until told a level, the light is nominal."""

    def __init__(self, scenario: Scenario, size: tuple[int, int], clock: Clock) -> None:
        self.scenario = scenario
        self.renderer = Renderer(size, scenario.subject, scenario.rig, scenario.sensor)
        prepare_kernels(self.renderer)
        self.duty = NOMINAL_DUTY
        self._behaviour = Behaviour(scenario.behaviour, scenario.seed)
        self._timeline = scenario.timeline()
        self._cues_done = 0
        self._spells: list[tuple[float, cues.Spell]] = []
        self._clock = clock
        self.start_us = clock.now_us()

    def now_us(self) -> int:
        """Since the scenario began."""
        return self._clock.now_us() - self.start_us

    def set_level(self, level: float) -> None:
        self.duty = level

    def steer(self, cue: cues.Cue) -> None:
        """Obey now, whatever the cue's own time."""
        now_s = self.now_us() / 1e6
        self._advance(now_s)
        self._begin(cue, now_s)

    def during(self, kind: type[AnySpell], time_us: int) -> AnySpell | None:
        time_s = time_us / 1e6
        self._advance(time_s)
        for start_s, spell in reversed(self._spells):
            if isinstance(spell, kind) and start_s <= time_s < start_s + spell.for_s:
                return spell
        return None

    def photograph(self, middle_us: int, exposure_us: int, gain: float) -> tuple[Image, EyeState]:
        self._advance((middle_us + exposure_us / 2) / 1e6)
        start, state, end = (
            self._behaviour.state_at((middle_us + half * exposure_us / 2) / 1e6)
            for half in (-1, 0, 1)
        )
        led = 0.0 if self.during(cues.DeadLed, middle_us) else self.duty / NOMINAL_DUTY
        if light := self.during(cues.Light, middle_us):
            led *= light.factor
        glare = spell.strength if (spell := self.during(cues.Glare, middle_us)) else 0.0
        exposure = Exposure(
            time_us=exposure_us,
            gain=gain,
            led=led,
            ambient=AMBIENT + glare,
            glare=GLARE_VEIL * glare,
        )
        image = self.renderer.render(state, exposure, (self.scenario.seed, middle_us), (start, end))
        return image, state

    def _advance(self, time_s: float) -> None:
        while self._timeline:
            lap, index = divmod(self._cues_done, len(self._timeline))
            cue = self._timeline[index]
            due_s = lap * self.scenario.duration_s + cue.at_s
            if due_s > time_s:
                break
            self._begin(cue, due_s)
            self._cues_done += 1
        self._behaviour.advance(time_s)

    def _begin(self, cue: cues.Cue, time_s: float) -> None:
        self._behaviour.obey(cue, time_s)
        if isinstance(cue, cues.Spell):
            now_s = self.now_us() / 1e6
            self._spells = [(at, old) for at, old in self._spells if at + old.for_s > now_s]
            self._spells.append((time_s, cue))
