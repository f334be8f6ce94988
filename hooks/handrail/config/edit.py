"""Changing one setting in the user's file, with its comments and layout kept."""

import stat
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from handrail import files
from handrail.config import schema
from handrail.errors import HandrailError
from handrail.text import tilde


def read_value(key: str, text: str) -> Any:
    """A value as typed on the command line: TOML, except that text needs no quotes."""
    value: Any = text
    if not isinstance(schema.defaults().get(key), str):
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = [word.strip() for word in text.split(",")]
    if fault := schema.check(key, value):
        raise HandrailError(f"Cannot set `{key}`: {fault}")
    return value


def change(file: Path, key: str, value: Any) -> None:
    """A value of None removes the setting."""
    try:
        document = tomlkit.parse(files.read_or_empty(file).decode("utf-8-sig"))
        *sections, name = key.split(".")
        table: Any = document
        for section in sections:
            if section not in table and value is None:
                return
            table = table.setdefault(section, tomlkit.table())
            if not isinstance(table, dict):
                raise HandrailError(f"{tilde(file)}: `{section}` is not a table. Run `handrail config edit`.")
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise HandrailError(f"{tilde(file)} is not valid TOML: {error}. Run `handrail config edit`.") from error
    if value is None:
        table.pop(name, None)
        _drop_empty(document, sections)
    else:
        table[name] = value
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600
    files.replace(file.resolve(), tomlkit.dumps(document).encode(), mode)


def _drop_empty(table: Any, sections: list[str]) -> None:
    if sections:
        inner = table[sections[0]]
        _drop_empty(inner, sections[1:])
        if not inner and "#" not in tomlkit.dumps({"it": inner}):
            del table[sections[0]]
