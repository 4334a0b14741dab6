"""Runs pupiledge as a user does."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "tools"]
COMPILE_PATIENCE_S = 900


def pupiledge(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=COMPILE_PATIENCE_S,
        **options,
    )


def failure(*arguments):
    """Return the one line that the command failed with."""
    result = pupiledge(*arguments)
    assert result.returncode == 1, result.stderr
    (line,) = [line for line in result.stderr.splitlines() if not line.startswith("Compiling")]
    assert line.startswith("pupiledge: ")
    return line
