"""hooks.json: the only list of events, matchers and timeouts."""

import json
from functools import cache
from typing import Any

from handrail.files import DATA


@cache
def events() -> dict[str, list[dict[str, Any]]]:
    """Each event's matcher groups. Shared: copy before changing."""
    groups: dict[str, list[dict[str, Any]]] = json.loads((DATA / "hooks.json").read_bytes())["hooks"]
    return groups


def script_of(handler: dict[str, Any]) -> str:
    """A handler's script, without its prefix: `before-tool`."""
    return str(handler["command"].rpartition("/handrail-")[2])


@cache
def scripts() -> dict[str, dict[str, int]]:
    """Each script's events, with their timeouts."""
    found: dict[str, dict[str, int]] = {}
    for event, groups in events().items():
        for handler in (handler for group in groups for handler in group["hooks"]):
            found.setdefault(script_of(handler), {})[event] = handler["timeout"]
    return found


def timeout(script: str) -> int:
    return min(scripts()[script].values())
