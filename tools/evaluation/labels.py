"""Labelled folders: `set.json`, `labels.csv` and the images or videos that it names."""

import csv
import itertools
import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from hw.camera import Image
from hw.errors import InputError
from hw.footage import IMAGE_SUFFIXES, read_image
from tools.sources import check_frame_size, open_input

SET_FILE, LABELS_FILE = "set.json", "labels.csv"
COLUMNS = ("file", "sequence", "frame", "visible", "x", "y", "a", "b", "angle")
HEADER = ",".join(COLUMNS) + "\n"
MAX_LABEL_BYTES = 64 << 20
_REQUIRED = ("file", "x", "y")
_VISIBLE = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Ellipse(NamedTuple):
    """The semi-axis `a` lies at `angle_deg`, from +x towards +y. Unknown sizes are NaN."""

    x: float
    y: float
    a: float = math.nan
    b: float = math.nan
    angle_deg: float = math.nan

    @property
    def radius(self) -> float:
        return math.sqrt(self.a * self.b)


class Label(NamedTuple):
    pupil: Ellipse | None
    optional: bool = False
    """So much is hidden that "no pupil" is a right answer too."""


class Entry(NamedTuple):
    file: Path
    sequence: str
    frame: int | None
    label: Label


class _SetFile(msgspec.Struct):
    tolerance_px: Annotated[float, msgspec.Meta(gt=0, le=1000)]


class LabelledSet(NamedTuple):
    name: str
    tolerance_px: float
    entries: list[Entry]

    def frames(self) -> Iterator[tuple[Entry, Image]]:
        """One at a time, so that memory does not grow with the set."""
        for (file, _), group in itertools.groupby(self.entries, lambda e: (e.file, e.sequence)):
            read = _image if _is_image(file) else _video
            for entry, image in read(file, group):
                check_frame_size(image.shape[1], image.shape[0], file)
                yield entry, image


def _is_image(file: Path) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES


def _order(entry: Entry) -> tuple[str, str, int]:
    """Each video is read through before the next."""
    by_frame_alone = entry.sequence and _is_image(entry.file)
    return entry.sequence, "" if by_frame_alone else str(entry.file), entry.frame or 0


def _image(file: Path, entries: Iterator[Entry]) -> Iterator[tuple[Entry, Image]]:
    return zip(entries, itertools.repeat(read_image(file)))


def _video(file: Path, entries: Iterator[Entry]) -> Iterator[tuple[Entry, Image]]:
    with closing(open_input(file).frames) as frames:
        numbered = enumerate(frames)
        for entry in entries:
            image = next((frame.image for n, (_, frame) in numbered if n == entry.frame), None)
            if image is None:
                raise InputError(f"{LABELS_FILE} names frame {entry.frame}, which {file} lacks")
            yield entry, image


def row(file: str, sequence: str, frame: int, label: Label) -> str:
    visible = "partly" if label.optional else str(int(label.pupil is not None))
    numbers = [f"{value:.4f}" for value in label.pupil] if label.pupil else [""] * 5
    return ",".join((file, sequence, str(frame), visible, *numbers)) + "\n"


def find_sets(folder: Path) -> list[Path]:
    """The folder itself, or else the labelled folders just inside it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found = list(folder.glob(LABELS_FILE)) or sorted(folder.glob(f"*/{LABELS_FILE}"))
    if not found:
        raise InputError(f"no {LABELS_FILE} in {folder}, nor in the folders just inside it")
    return [path.parent for path in found]


def read_set(folder: Path) -> LabelledSet:
    """Sequences come back whole and in order, however the rows were sorted."""
    try:
        about = msgspec.json.decode(_text(folder / SET_FILE), type=_SetFile, strict=False)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / SET_FILE}: {error}") from error
    entries = _read_entries(folder / LABELS_FILE)
    entries.sort(key=_order)
    for first, second in itertools.pairwise(entries):
        if first[:3] == second[:3]:
            frame = "" if first.frame is None else f", frame {first.frame},"
            raise InputError(f"{folder / LABELS_FILE} labels {first.file.name}{frame} twice")
    return LabelledSet(folder.resolve().name, about.tolerance_px, entries)


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise InputError(f"{path} is over {MAX_LABEL_BYTES >> 20} MB; split the set")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Spreadsheets put titles above it, and choose their own delimiter."""
    for number, line in enumerate(lines[:20], start=1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if set(names).issuperset(_REQUIRED):
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise ValueError(f"the header has {twice[0]} twice")
                return number, delimiter, names
    raise ValueError(f"no header with the columns {', '.join(_REQUIRED)}")


def _read_entries(path: Path) -> list[Entry]:
    lines, entries, where = _text(path).split("\n"), [], str(path)
    try:
        header_line, delimiter, names = _find_header(lines)
        reader = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
        for raw in reader:
            where = f"{path}, line {header_line + reader.line_num}"
            cells = [cell.strip() for cell in raw]
            if any(cells[len(names) :]):
                raise ValueError("more cells than columns; write decimals with a point")
            if any(cells):
                entries.append(_entry(path.parent, dict(zip(names, cells, strict=False))))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{where}: {error}") from error
    if not entries:
        raise InputError(f"{path} has no labels")
    return entries


def _number(cells: dict[str, str], name: str) -> float:
    cell = cells.get(name, "")
    try:
        value = float(cell.replace(",", ".") or "nan")
    except ValueError:
        value = math.inf
    if abs(value) > 1e9:
        raise ValueError(f"{name} must be a number, not {cell!r}")
    return value


def _entry(folder: Path, cells: dict[str, str]) -> Entry:
    file = folder / cells.get("file", "").replace("\\", "/")
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    frame, sequence = _number(cells, "frame"), cells.get("sequence", "")
    numbered = not math.isnan(frame)
    needs_number = sequence or not _is_image(file)
    if (numbered or needs_number) and not (frame >= 0 and frame.is_integer()):
        raise ValueError(f"frame must be a whole number from 0, not {cells.get('frame', '')!r}")
    return Entry(file, sequence, int(frame) if numbered else None, _label(cells))


def _label(cells: dict[str, str]) -> Label:
    word = cells.get("visible", "").lower().removesuffix(".0")
    if word and word != "partly" and word not in _VISIBLE:
        raise ValueError(f"visible must be 1, 0 or partly, not {word!r}")
    if _VISIBLE.get(word) is False:
        return Label(None)
    pupil = Ellipse(*(_number(cells, name) for name in COLUMNS[4:]))
    if not word and math.isnan(pupil.x) and math.isnan(pupil.y):
        return Label(None)
    if math.isnan(pupil.x + pupil.y):
        raise ValueError("a visible pupil needs both x and y")
    if pupil.a <= 0 or pupil.b <= 0 or math.isnan(pupil.a) != math.isnan(pupil.b):
        raise ValueError("a and b must both be above 0, or both be empty")
    return Label(pupil, optional=word == "partly")
