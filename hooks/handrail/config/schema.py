"""Which settings exist and which values they take. Names and types come from the defaults in config.toml."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from handrail import manifest
from handrail.files import DATA

MAX_BYTES = 1 << 20
MAX_PROBLEMS = 50
GATE_ACTIONS = ("pass", "review", "ask", "deny")
CONFLICT_ACTIONS = ("warn", "ask", "deny")
RULE_ACTIONS = ("context", "warn", "ask", "deny", "run")
FREE_TABLES = ("install.settings_defaults",)
IDLE_MARGIN = 30

# For each array of tables: its fields, each with a sample value or its choices.
RECORDS: dict[str, dict[str, Any]] = {
    "gate.rules": {"command": "", "tool": "", "family": "", "action": GATE_ACTIONS, "reason": ""},
    "format.custom": {"path": "", "run": []},
    "rules": {
        **dict.fromkeys(("name", "tool", "path", "command", "message"), ""),
        "when": ("before", "after"),
        "action": RULE_ACTIONS,
        "run": [],
        "enabled": True,
    },
    "hooks": {},  # the installer checks these against each client
}
_ITEM_BY_ITEM = (*RECORDS, "redact.patterns")
"""Lists in which one bad item must not take the good ones with it."""
_REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "gate.rules": [("command", "tool")],
    "format.custom": [("path",), ("run",)],
    "rules": [("action",)],
}
_NEEDED_BY_ACTION = {"run": [("run",)], "context": [("message",)], "warn": [("message",)]}
_CHOICES = {
    "claims.on_conflict": CONFLICT_ACTIONS,
    "stream.scope": ("client", "project", "all"),
    "format.formatters": ("ruff", "black", "prettier", "biome", "gofmt", "rustfmt", "shfmt"),
}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", dict: "a table"}


@cache
def defaults() -> dict[str, Any]:
    table = tomllib.loads((DATA / "config.toml").read_text("utf-8"))
    return dict(_flatten(table)) | {"rules": [], "hooks": []}


def parse(content: bytes) -> tuple[dict[str, Any] | None, list[str]]:
    """The valid settings of a file, or None if it cannot be read at all, and what is wrong with the others."""
    try:
        settings = list(_flatten(tomllib.loads(content.decode("utf-8-sig"))))
    except UnicodeDecodeError:
        return None, ["it is not UTF-8, so it is ignored. Save it as UTF-8."]
    except (ValueError, RecursionError) as error:
        return None, [f"it is not valid TOML, so it is ignored: {error}."]
    values: dict[str, Any] = {}
    problems: list[str] = []
    for key, value in settings:
        if key in _ITEM_BY_ITEM and isinstance(value, list):
            values[key] = []
            for number, item in enumerate(value, 1):
                if fault := _check_record(key, item) if key in RECORDS else check(key, [item]):
                    problems.append(
                        f"{f'[[{key}]]' if key in RECORDS else f'`{key}`'} number {number} is ignored: {fault}"
                    )
                else:
                    values[key].append(item)
                if len(problems) > MAX_PROBLEMS:
                    break
        elif fault := check(key, value):
            problems.append(f"`{key}` is ignored: {fault}")
        else:
            values[key] = value
        if len(problems) > MAX_PROBLEMS:
            return None, [*problems[:3], f"it has over {MAX_PROBLEMS} mistakes, so all of it is ignored."]
    return values, problems


def check(key: str, value: Any) -> str | None:
    """What is wrong with this setting, if anything."""
    if key in RECORDS or (
        key.startswith(("hooks.", "rules.")) and key.partition(".")[2] in RECORDS["rules"].keys() - {"enabled"}
    ):
        return f"write each entry under [[{key if key in RECORDS else key.partition('.')[0]}]]."
    if key not in defaults():
        return f"there is no such setting. {suggest(key, defaults())}"
    fault = _check_type(value, defaults()[key])
    choices = GATE_ACTIONS if key.startswith("gate.families.") else _CHOICES.get(key)
    if not fault and choices:
        items = value if isinstance(value, list) else [value]
        fault = next(filter(None, (_check_type(item, choices) for item in items)), None)
    return fault or _check_meaning(key, value)


def suggest(name: str, names: Collection[str]) -> str:
    from difflib import get_close_matches

    return f"Did you mean `{get_close_matches(name[:200], names, 1, 0)[0]}`?"


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and prefix + name not in FREE_TABLES:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _check_type(value: Any, sample: Any) -> str | None:
    if isinstance(sample, tuple):
        return (
            None if value in sample else f"{value!r} is not one of {', '.join(sample)}. {suggest(str(value), sample)}"
        )
    if isinstance(sample, list):
        fits = isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)
        return None if fits else 'it must be a list of text, such as ["a", "b"].'
    if type(value) is not type(sample) and (type(value), type(sample)) != (int, float):
        return f"it must be {_KINDS[type(sample)]}."
    return "it must be from 0 to 1,000,000,000." if type(value) in (int, float) and not 0 <= value <= 1e9 else None


def _check_meaning(key: str, value: Any) -> str | None:
    if key.startswith("day.") and not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", value):
        return 'it must be a time such as "04:15".'
    if key.startswith("paths.") and value != defaults()[key] and not re.fullmatch(r"~?/[^\0]*", value):
        return "it must be a path that starts with / or ~/."
    if key == "idle.wait" and value > (most := manifest.timeout("idle") - IDLE_MARGIN):
        return f"it must be at most {most}, to fit inside the hook's timeout."
    if key == "redact.patterns":
        try:
            for pattern in value:
                re.compile(pattern)
        except (re.error, OverflowError, ValueError, RecursionError) as error:
            return f"it is not a regular expression: {error}."
    return None


def _check_record(key: str, record: Any) -> str | None:
    if not isinstance(record, dict):
        return "it must be a table."
    fields = RECORDS[key]
    for name, value in record.items() if fields else ():
        if name not in fields:
            return f"it has no field `{name}`. {suggest(name, fields)}"
        if fault := _check_type(value, fields[name]):
            return f"`{name}`: {fault}"
    required = [*_REQUIRED.get(key, ())]
    if key == "rules":
        if record.get("when") == "after" and record.get("action") in ("ask", "deny"):
            return "only a rule that runs before a tool can ask or deny."
        required += _NEEDED_BY_ACTION.get(record.get("action", ""), [])
    missing = next((names for names in required if not any(map(record.get, names))), None)
    return f"it needs `{'` or `'.join(missing)}`." if missing else None
