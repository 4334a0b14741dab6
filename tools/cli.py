"""The `pupiledge` command.

Each module `tools/commands/NAME.py` with a function `NAME` is a subcommand. All are imported
for `--help`, so they keep their heavy imports inside that function.
"""

import importlib
import logging
import os
import pkgutil
import signal
import sys
from types import FrameType
from typing import Annotated, NoReturn

import typer

from hw.errors import PupiledgeError
from pupilwire import WireError
from tools import commands
from tools.log_limit import RepeatLimit

_FATAL_SIGNALS = ("TERM", "HUP", "QUIT", "ABRT", "USR1", "USR2", "ALRM", "VTALRM", "XCPU", "PWR")
"""By default these end a process on the spot. Python itself turns SIGINT into an exception."""


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("pupiledge"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Track a pupil in near-infrared frames and send its position out of a serial port."""


def build_app() -> typer.Typer:
    # Plain help: laying it out with rich would double the start-up time.
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for entry in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{entry.name}")
        if command := getattr(module, entry.name, None):
            app.command(entry.name)(command)
    return app


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """Leave through every `finally`, so that the LED goes off and files are closed."""
    raise SystemExit(128 + number)


def _fail(message: str) -> NoReturn:
    sys.exit(f"pupiledge: {message}")


def main() -> None:
    # OpenCV and FFmpeg would otherwise print their own account of a bad file beside ours.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # Seconds; reopening a silent USB camera waits for its last read.
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")
    # A small file can claim billions of pixels; refuse it before decoding.
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(1 << 26))
    # numpy's matrices here are small, and its idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    handler = logging.StreamHandler()
    handler.addFilter(RepeatLimit())
    logging.basicConfig(format="%(message)s", handlers=[handler])
    for package in ("edge", "hw", "tools"):
        logging.getLogger(package).setLevel(logging.INFO)
    for name in _FATAL_SIGNALS:
        # One that is ignored, as under nohup, stays so.
        number = getattr(signal, f"SIG{name}", None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        build_app()(prog_name="pupiledge")
    except (PupiledgeError, WireError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
