import subprocess
import sys

import pytest

from tests.commands.shell import failure, pupiledge
from tools.cli import build_app


def test_help_lists_the_commands():
    result = pupiledge("--help")
    assert result.returncode == 0
    assert all(f"\n  {name} " in result.stdout for name in ("monitor", "run", "send", "track"))


def test_help_loads_nothing_heavy():
    code = (
        "import sys, tools.cli; tools.cli.build_app();"
        "print(sorted({'numpy', 'numba', 'cv2', 'rich'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_every_command_says_what_it_does():
    assert all(command.callback.__doc__ for command in build_app().registered_commands)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("track /no/eye.mp4", "cannot read /no/eye.mp4: No such file"),
        ("track pyproject.toml", "not a video or image"),
        ("run --config /no/such.toml", "cannot read /no/such.toml"),
        ("run --baud 5", "link.baud must be a whole number from 1200"),
        ("run --camera /no/eye.mp4", "cannot read /no/eye.mp4"),
        ("monitor /no/port", "cannot open port /no/port: no such file"),
        ("send /no/port info", "cannot open port /no/port"),
        ("send /no/port dance", "choose from info, config"),
        ("send /no/port roi 1 2", "usage: pupiledge send PORT roi X Y WIDTH HEIGHT"),
        ("send /no/port led 0,5", "level must be a number such as 0.5"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause):
    assert cause in failure(*arguments.split())
