"""A project's file may tighten the settings. The rest of it waits until the person trusts that exact content."""

import os
from pathlib import Path
from typing import Any

from handrail import files
from handrail.config.schema import CONFLICT_ACTIONS, GATE_ACTIONS

USER_ONLY = ("paths.", "install.", "worker.", "store.", "hooks", "snapshots.keep_days", "snapshots.max_total_mb")
_GUARDS = ("gate.enabled", "protect.enabled", "security.enabled", "claims.enabled", "evidence.enabled")
_MORE_CHECKS = ("gate.outward", "evidence.commands", "evidence.extra_commands")
_MORE_SECRECY = ("drafts.secret_commands", "drafts.extra_secret_commands")


def is_trusted(state: Path, file: Path, content: bytes) -> bool:
    try:
        return _copy(state, file).read_bytes() == content
    except OSError:
        return False


def grant(state: Path, file: Path, content: bytes) -> None:
    files.replace(_copy(state, file), content)


def revoke(state: Path, file: Path) -> None:
    _copy(state, file).unlink(missing_ok=True)


def apply(base: dict[str, Any], chosen: dict[str, Any], trusted: bool) -> tuple[dict[str, Any], list[str]]:
    """The merged values, and the keys that wait for trust. A project's lists add to the user's."""
    values, waiting = dict(base), []
    for key, value in chosen.items():
        if key.startswith(USER_ONLY):
            continue
        if isinstance(value, list):
            accepted = [item for item in value if trusted or _adds_safely(key, item)]
            values[key] = [*base[key], *accepted]
            if accepted != value:
                waiting.append(key)
        elif trusted or _tightens(key, base[key], value):
            values[key] = value
        else:
            waiting.append(key)
    return values, waiting


def _copy(state: Path, file: Path) -> Path:
    from hashlib import sha256

    return state / "trusted" / sha256(os.fsencode(file)).hexdigest()


def _adds_safely(key: str, item: Any) -> bool:
    if key.startswith("protect."):
        return not item.startswith("!")
    if key in ("gate.rules", "rules"):
        return item.get("action") not in ("pass", "run")
    return key in _MORE_CHECKS + _MORE_SECRECY


def _tightens(key: str, old: Any, new: Any) -> bool:
    if key.startswith("gate.families."):
        return GATE_ACTIONS.index(new) >= GATE_ACTIONS.index(old)
    if key == "claims.on_conflict":
        return CONFLICT_ACTIONS.index(new) >= CONFLICT_ACTIONS.index(old)
    return bool(new == old or (new is True and key in (*_GUARDS, "evidence.stop_gate")))
