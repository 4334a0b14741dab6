"""The one file that holds the settings."""

from pathlib import Path
from typing import Any

import msgspec

from edge import schema
from edge.files import default_settings_path, replacing
from edge.settings import Settings

SAVED_KEYS = (
    ("camera", "exposure_us"),
    ("camera", "gain"),
    ("camera", "auto_exposure"),
    ("tracker", "roi"),
    ("tracker", "second_roi"),
    ("led", "level"),
    ("link", "stream"),
    ("link", "rate_hz"),
)
"""All that a command can put in the file. The LED's cap is not among them."""


class SettingsFile:
    """Without a path, it is the file in the user's settings folder, which need not exist."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_settings_path()
        self.settings = self._parse(schema.read_text(path) if path else self._text_if_any())

    def save(self, settings: Settings) -> None:
        """Write what commands have changed, keeping comments and any edits made meanwhile."""
        changes = {
            key: value
            for key in SAVED_KEYS
            if (value := _value(settings, *key)) != _value(self.settings, *key)
        }
        if changes:
            self._rewrite(changes)
        self.settings = settings

    def _rewrite(self, changes: dict[tuple[str, str], Any]) -> None:
        import tomlkit

        old_text = self._text_if_any()
        self._parse(old_text)
        document: Any = tomlkit.parse(old_text)
        for (table, key), value in changes.items():
            if table not in document:
                document[table] = {}
            if value is None:
                document[table].pop(key, None)
            elif isinstance(value, dict) and key in document[table]:
                document[table][key].update(value)
            elif isinstance(value, dict):
                document[table][key] = tomlkit.inline_table()
                document[table][key].update(value)
            else:
                document[table][key] = value
        text = document.as_string()
        # Never leave a file that the next start would refuse, as one whose cap has been lowered.
        self._parse(text)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as draft:
            draft.write_bytes(text.encode())

    def _text_if_any(self) -> str:
        return schema.read_text(self.path) if self.path.exists() else ""

    def _parse(self, text: str) -> Settings:
        return schema.parse(text, Settings, self.path)


def _value(settings: Settings, table: str, key: str) -> Any:
    return msgspec.to_builtins(getattr(getattr(settings, table), key))
