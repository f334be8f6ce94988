"""Override files: the person's switches, which need neither a valid config nor a database."""

import os
from pathlib import Path

FEATURES = (
    *("gate", "protect", "snapshots", "claims", "evidence", "stream", "drafts", "idle"),
    *("brief", "path_check", "format", "security", "rules"),
)
ALL = "all"


def file_for(state: Path, feature: str = ALL) -> Path:
    return state / ("off" if feature == ALL else f"{feature}-off")


def in_force(state: Path) -> list[str]:
    """The features that are switched off; ALL comes first if it is among them."""
    try:
        names = set(os.listdir(state))
    except OSError:
        names = set()
    everything = "off" in names or os.environ.get("HANDRAIL_OFF") == "1"
    return [ALL] * everything + [feature for feature in FEATURES if f"{feature}-off" in names]


def describe(state: Path, overrides: list[str]) -> str:
    """What is off, and what turns it on."""
    if ALL not in overrides:
        return f"off: {', '.join(overrides)} (`handrail on` turns that on)"
    return f"every hook is off ({'`handrail on` turns them on' if file_for(state).exists() else 'HANDRAIL_OFF=1'})"
