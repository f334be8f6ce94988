"""Which files need the person before they change."""

import json
import os
from functools import cached_property, lru_cache
from pathlib import Path

from handrail import globs, manifest
from handrail.clients.environment import claude_home, codex_home
from handrail.config import PROJECT_FILE, Config
from handrail.files import within
from handrail.project import Project

RECEIPT = "receipt.json"
"""In the state folder. Its `protected` list holds the real path of everything that the installer wrote."""

_OURS = "part of Handrail"
_SETTINGS = "a client's hook settings"
_LISTED = "listed in `protect.paths`"
_BY_NAME = {
    f"/{PROJECT_FILE}": _OURS,
    "/agents/handrail-action-gate.md": _OURS,
    **dict.fromkeys(("/.claude/settings.json", "/.claude/settings.local.json"), _SETTINGS),
    **dict.fromkeys(("/.codex/hooks.json", "/.codex/config.toml"), _SETTINGS),
}


class Protected:
    def __init__(self, config: Config, project: Project | None) -> None:
        self._config = config
        self._root = str(project.root) if project else None

    def why(self, path: str, recursive: bool = False) -> str | None:
        """Words that complete "This file is ...", or None. With `recursive`, what lies below the path counts too."""
        for name in _spellings(path):
            if reason := self._wiring(name, recursive) or (self._listed(name) and _LISTED):
                return reason
        return None

    def is_listed(self, path: str) -> bool:
        """Does `protect.paths` cover it? Those are the files that hold secrets."""
        return any(map(self._listed, _spellings(path)))

    def _listed(self, path: str) -> bool:
        # macOS ignores case. Folders above the project do not count: it may lie in one called secrets.
        name = (path + "/" if os.path.isdir(path) else path).lower()
        inside = self._root is not None and within(path, self._root)
        local, rooted = _patterns(self._config, os.path.expanduser("~"))
        relative = name[len(self._root or "") :] if inside else name
        return globs.matcher(*local)(relative[1:]) or globs.matcher(*rooted)(name[1:])

    def _wiring(self, path: str, recursive: bool) -> str | None:
        lower = path.lower()
        if reason := next((reason for name, reason in _BY_NAME.items() if lower.endswith(name)), None):
            return reason
        for own, reason in self._own.items():
            if within(lower, own):
                return None if within(path, os.path.realpath(self._config.record / "journal")) else reason
            if recursive and within(own, lower):
                return f"a folder that holds {reason}"
        return None

    @cached_property
    def _own(self) -> dict[str, str]:
        config, claude, codex = self._config, claude_home(), codex_home()
        ours = config.state, config.file, Path(__file__).parent
        settings = claude / "settings.json", codex / "hooks.json", codex / "config.toml"
        own = {path.lower(): _OURS for path in _installed(config.state)}
        scripts = ["handrail", *(f"handrail-{script}" for script in manifest.scripts())]
        own |= {f"{folder}/{name}".lower(): _OURS for folder in _spellings(str(config.bin)) for name in scripts}
        for paths, reason in ((ours, _OURS), (settings, _SETTINGS)):
            own |= {name.lower(): reason for path in paths for name in _spellings(str(path))}
        return own


def _spellings(path: str) -> dict[str, None]:
    return dict.fromkeys((os.path.normpath(path), os.path.realpath(path)))


@lru_cache(maxsize=32)
def _patterns(config: Config, home: str) -> tuple[list[str], list[str]]:
    """The patterns that start at the project, and those that start at the home folder."""
    patterns = [pattern.lower() for pattern in config.with_extras("protect.paths")]
    at_home = [pattern for pattern in patterns if pattern.removeprefix("!").startswith("~/")]
    rooted = [pattern.replace("~", name.lower(), 1) for pattern in at_home for name in _spellings(home)]
    return [pattern for pattern in patterns if pattern not in at_home], rooted


def _installed(state: Path) -> list[str]:
    try:
        return [str(path) for path in json.loads((state / RECEIPT).read_bytes())["protected"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []
