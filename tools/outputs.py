"""Files that commands write: never over an input, and never half of one over a whole one."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from edge.files import replacing
from hw.errors import PupiledgeError

STANDARD_OUTPUT = Path("-")


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Sees through links and other spellings of a path."""
    if output.exists():
        for source in inputs:
            if source.exists() and output.samefile(source):
                raise PupiledgeError(f"{output} is also an input; choose another name for it")


@contextmanager
def text_output(path: Path, *, live: bool = False) -> Iterator[TextIO]:
    """The file appears once it is whole; a `live` one grows line by line instead."""
    if path == STANDARD_OUTPUT:
        if live and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)
        yield sys.stdout
    elif live or path.is_relative_to("/dev") or (path.exists() and not path.is_file()):
        with _open(path, buffering=1) as file:
            yield file
    else:
        with replacing(path) as draft, _open(draft) as file:
            yield file


def _open(path: Path, buffering: int = -1) -> TextIO:
    return path.open("w", buffering, encoding="utf-8", errors="backslashreplace", newline="")
