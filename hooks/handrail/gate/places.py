"""Where a path lies: in the project, in a temp folder, or somewhere that no snapshot covers."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property

from handrail.context import Context
from handrail.files import within

TEMP_FOLDERS = (
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
    "/dev/shm",
)
BUILD_FOLDERS = frozenset(
    "build dist out target coverage htmlcov node_modules venv __pycache__ .venv .tox .nox .next .nuxt .turbo .gradle "  # noqa: SIM905
    ".pytest_cache .mypy_cache .ruff_cache .parcel-cache .svelte-kit".split()
)
_DEVICE = r"/dev/(?!(?:null|zero|full|u?random|std(?:in|out|err)|console|kmsg)$|tty|cu\.|(?:pts|fd|shm|tcp|udp)/)."


def is_device(path: str) -> bool:
    return path.startswith("/dev/") and bool(re.match(_DEVICE, path))


def is_everything(name: str) -> bool:
    """Is this a glob for all that a folder holds?"""
    return name in ("*", "**", "*.*", "?*")


class Places:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._root = str(context.project.root) if context.project else None

    def is_temporary(self, path: str) -> bool:
        """The nearest known folder decides, since a project or a home folder may itself lie in /tmp."""
        around = [folder for folder in (self._root, self._home, *self._temps) if folder and within(path, folder)]
        nearest = max(around, key=len, default=None)
        return nearest not in (None, self._root, self._home, path)

    def loss(self, path: str, selective: bool) -> str | None:
        """What a recursive delete of this absolute path would take, if that is more than may go unasked."""
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        whole = os.path.dirname(path) if is_everything(name) else path
        for place, words in ((self._home, "the home folder"), (self._root, "the whole project")):
            if place and not selective and _covers(whole, place):
                return words if whole == place else f"a folder that holds {words}"
        if self.is_temporary(f"{path}/*" if selective else path):
            return None
        if ".git" in path.split("/") or (name.startswith(".") and fnmatchcase(".git", name)):
            return "a repository's history"
        if within(path, self._root) if self._root else self._is_spare(path):
            return None
        return "files outside the project and the temp folders"

    def _is_spare(self, path: str) -> bool:
        """With no project, what is below the current folder may go if it is a build folder or is not there."""
        here = os.path.realpath(self._context.cwd)
        if within(self._home, here) or not within(path, here):
            return False
        parts = os.path.relpath(path, here).split("/")
        first = os.path.join(here, parts[0])
        absent = not os.path.lexists(here if any(mark in parts[0] for mark in "*?[$`{") else first)
        return not BUILD_FOLDERS.isdisjoint(parts) or (absent and parts[0] != "." and not is_everything(parts[0]))

    @cached_property
    def _temps(self) -> list[str]:
        own = os.environ.get("TMPDIR", "")
        return [*TEMP_FOLDERS, *([os.path.realpath(own)] if own.startswith("/") and own.strip("/") else [])]


def _covers(pattern: str, place: str) -> bool:
    """Is the place this path or below it? The path may hold globs."""
    wanted, parts = pattern.rstrip("/").split("/"), place.split("/")
    return len(wanted) <= len(parts) and all(
        part == name or fnmatchcase(part, name) for part, name in zip(parts, wanted, strict=False)
    )
