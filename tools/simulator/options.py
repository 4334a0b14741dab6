"""The options with which commands choose a scenario and the device that plays it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tools.options import parse_size

if TYPE_CHECKING:
    from edge.settings import Settings
    from tools.simulator.scenario import Scenario

ScenarioOption = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="What to play; `pupiledge sim --list` names them.")
]
SecondsOption = Annotated[
    float | None, typer.Option(min=0.01, max=1e8, help="Stop after this long.")
]
SeedOption = Annotated[
    int | None, typer.Option(min=0, help="Another wearer, with other movements and noise.")
]
SizeOption = Annotated[
    str | None, typer.Option(metavar="WxH", help="Frame size. Default: 320x240.")
]
SettingsOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The virtual device's settings.")
]


def chosen_scenario(name: str, seed: int | None) -> "Scenario":
    from msgspec.structs import replace

    from tools.simulator.scenario import load_scenario

    scenario = load_scenario(name)
    if seed is None:
        return scenario
    return replace(scenario, seed=seed, subject=replace(scenario.subject, seed=seed))


def chosen_settings(config: Path | None, size: str | None) -> "Settings":
    from msgspec.structs import replace

    from edge.settings_file import SettingsFile
    from tools.simulator.device import DEFAULT_SETTINGS
    from tools.sources import check_frame_size

    settings = SettingsFile(config).settings if config else DEFAULT_SETTINGS
    if size is None:
        return settings
    width, height = parse_size(size, "--size")
    check_frame_size(width, height, "--size")
    return replace(settings, camera=replace(settings.camera, width=width, height=height))
