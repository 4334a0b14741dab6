"""Scenario files: who wears what, and what happens when."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, field

from edge import schema
from tools.simulator.behaviour import Habits
from tools.simulator.cues import Cue, parse_cue
from tools.simulator.rig import Rig
from tools.simulator.schema import Seed, Table
from tools.simulator.sensor import Sensor
from tools.simulator.subject import Subject

BUILT_IN = {
    path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.toml"))
}


class Scenario(Table, frozen=True, kw_only=True):
    description: str = ""
    seed: Seed = 0
    duration_s: Annotated[float, Meta(ge=0.1, le=1e6)] = 10.0
    subject: Subject = field(default_factory=Subject)
    rig: Rig = field(default_factory=Rig)
    sensor: Sensor = field(default_factory=Sensor)
    behaviour: Habits = field(default_factory=Habits)
    cue: list[dict[str, Any]] = field(default_factory=list)

    def timeline(self) -> list[Cue]:
        cues = [parse_cue(table, f"cue[{n}].") for n, table in enumerate(self.cue, start=1)]
        for n, cue in enumerate(cues, start=1):
            if cue.at_s >= self.duration_s:
                raise schema.SettingsError(
                    f"cue[{n}].at_s must be under duration_s = {self.duration_s}, not {cue.at_s}"
                )
        return sorted(cues, key=lambda cue: cue.at_s)


def scenario_path(name: str) -> Path:
    path = BUILT_IN.get(name.lower()) or Path(name).expanduser()
    if not path.exists():
        raise schema.SettingsError(
            f"no scenario {name}: give a TOML file, or one of {', '.join(BUILT_IN)}"
        )
    return path


def load_scenario(name: str) -> Scenario:
    """`name` is that of a built-in scenario, or a path."""
    path = scenario_path(name)
    scenario = schema.parse(schema.read_text(path), Scenario, path)
    try:
        scenario.timeline()
    except schema.SettingsError as error:
        raise schema.SettingsError(f"{path}: {error}") from error
    return scenario
