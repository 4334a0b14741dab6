"""Reads a TOML file into typed tables, with errors that name the key and what it allows."""

import difflib
import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from hw.errors import PupiledgeError

MAX_TOML_BYTES = 1 << 16

T = TypeVar("T", bound=msgspec.Struct)


class SettingsError(PupiledgeError):
    pass


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TOML_BYTES + 1)
        if len(data) > MAX_TOML_BYTES:
            raise SettingsError(f"{path} is over {MAX_TOML_BYTES >> 10} KB, too long for settings")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def parse(text: str, kind: type[T], origin: object) -> T:
    """`origin` starts each error's message."""
    try:
        return convert(tomllib.loads(text), kind)
    except ValueError as error:
        raise SettingsError(f"{origin} is not valid TOML: {error}") from error
    except RecursionError:
        raise SettingsError(f"{origin} is nested too deeply") from None
    except SettingsError as error:
        raise SettingsError(f"{origin}: {error}") from error


def convert(table: dict[str, Any], kind: type[T], prefix: str = "") -> T:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    for key, value in table.items():
        if key not in fields:
            raise SettingsError(_unknown_key(key, kind, prefix))
        allowed = inspect.type_info(fields[key].type)
        if isinstance(value, dict) and (nested := _table_in(allowed)):
            convert(value, nested, f"{prefix}{key}.")
            continue
        try:
            msgspec.convert(value, fields[key].type)
        except msgspec.ValidationError:
            shown = json.dumps(value, default=str, ensure_ascii=False)
            raise SettingsError(
                f"{prefix}{key} must be {_describe(allowed)}, not {shown}"
            ) from None
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{prefix.rstrip('.') or 'top level'}: {error}") from None


def _table_in(allowed: inspect.Type) -> Any:
    options = allowed.types if isinstance(allowed, inspect.UnionType) else (allowed,)
    return next((each.cls for each in options if isinstance(each, inspect.StructType)), None)


def _unknown_key(key: str, kind: type[msgspec.Struct], prefix: str) -> str:
    names = kind.__struct_fields__
    message = f"unknown key {json.dumps(prefix + key, ensure_ascii=False)}"
    homes = [
        f"[{prefix}{field.name}]"
        for field in msgspec.structs.fields(kind)
        if (table := _table_in(inspect.type_info(field.type))) and key in table.__struct_fields__
    ]
    if homes:
        message += f" (it belongs under {' or '.join(homes)})"
    elif close := difflib.get_close_matches(key.lower(), names, n=1):
        message += f" (did you mean {prefix}{close[0]}?)"
    return f"{message}; allowed here: {', '.join(names)}"


def _describe(allowed: inspect.Type) -> str:
    match allowed:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            noun = "a whole number" if isinstance(allowed, inspect.IntType) else "a number"
            return noun if low is None or high is None else f"{noun} from {low} to {high}"
        case inspect.LiteralType(values=values):
            return " or ".join(map(json.dumps, values))
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType():
            return "some text in quotes"
        case inspect.StructType(fields=fields):
            return f"a table of {', '.join(field.name for field in fields)}"
        case inspect.UnionType(types=types):
            return " or ".join(_describe(t) for t in types if not isinstance(t, inspect.NoneType))
    return f"of type {type(allowed).__name__.removesuffix('Type').lower()}"
