from pathlib import Path
from typing import Annotated

import typer

from hw.errors import PupiledgeError
from tools.simulator import DEFAULT_SCENARIO, options


def sim(
    scenario: options.ScenarioOption = DEFAULT_SCENARIO,
    link: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Also reach the pty through this symlink.")
    ] = None,
    truth: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the truth as CSV; - is standard output."),
    ] = None,
    render: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Open no port: save one lap's frames and truth here."),
    ] = None,
    seconds: options.SecondsOption = None,
    seed: options.SeedOption = None,
    size: options.SizeOption = None,
    config: options.SettingsOption = None,
    loopback: Annotated[
        bool, typer.Option("--loopback", help="Serve a loopback socket in place of a pty.")
    ] = False,
    list_all: Annotated[bool, typer.Option("--list", help="List the built-in scenarios.")] = False,
) -> None:
    """Be a device: the real firmware loop, watching a simulated eye, on a pty.

    The port's name is printed first. The scenario repeats until this is stopped.
    """
    from tools.outputs import refuse_to_overwrite
    from tools.simulator.population import stating
    from tools.simulator.scenario import BUILT_IN, load_scenario, scenario_path
    from tools.simulator.serve import render_folder, serve

    if list_all:
        for name in BUILT_IN:
            print(f"{name:10}{load_scenario(name).description}")
        return
    played = options.chosen_scenario(scenario, seed)
    settings = options.chosen_settings(config, size)
    if not config:
        settings = stating(settings, played.rig)
    if render:
        if link or truth or loopback:
            raise PupiledgeError("--render saves its own truth.csv, and opens no port")
        render_folder(played, settings, render, seconds or played.duration_s)
        return
    if truth:
        refuse_to_overwrite(truth, filter(None, (scenario_path(scenario), config)))
    serve(played, settings, seconds=seconds, link=link, truth=truth, loopback=loopback)
