"""Which project a folder belongs to."""

import os
from dataclasses import dataclass
from pathlib import Path

from handrail import files
from handrail.errors import HandrailError


@dataclass(frozen=True)
class Project:
    root: Path
    """The work tree, with symlinks resolved."""
    id: str
    """The main work tree's path, which its linked worktrees share."""

    def relative(self, path: str) -> str | None:
        """Where an absolute path lies in the project ("." for the root), or None. Its last part may be a symlink."""
        folder, name = os.path.split(path)
        real, root = os.path.normpath(os.path.join(os.path.realpath(folder), name)), str(self.root)
        return real[len(root) + 1 :] or "." if files.within(real, root) else None


def find(folder: str, state: Path) -> Project | None:
    """The nearest git work tree or marked folder around this one."""
    marked, here, home = _marked(state), os.path.realpath(folder), _home()
    while here not in ("/", home):
        git = f"{here}/.git"
        if os.path.isfile(git):
            return Project(Path(here), _main_worktree(Path(here)))
        if os.path.isfile(f"{git}/HEAD") or here in marked:
            return Project(Path(here), here)
        here = os.path.dirname(here)
    return None


def mark(folder: str, state: Path) -> None:
    """Make a folder a project. The mark is kept in the state folder, so the folder itself is untouched."""
    root = os.path.realpath(folder)
    if files.within(_home(), root):
        raise HandrailError(f"{root} is too wide to be a project. Run `handrail init` in a folder inside your home.")
    if root not in _marked(state):
        files.append(state / "projects", os.fsencode(root) + b"\0")


def private_dir(root: Path) -> Path:
    """The folder with a work tree's index. It need not exist."""
    return _named_in(root / ".git", b"gitdir:") or root / ".git"


def common_dir(root: Path) -> Path:
    """The folder with a work tree's objects and `info/exclude`. It need not exist."""
    private = private_dir(root)
    return _named_in(private / "commondir") or private


def _named_in(file: Path, prefix: bytes = b"") -> Path | None:
    try:
        folder = file.parent / os.fsdecode(file.read_bytes().removeprefix(prefix).strip())
    except OSError:
        return None
    return folder if os.path.isdir(folder) else None


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def _marked(state: Path) -> list[str]:
    try:
        return os.fsdecode((state / "projects").read_bytes()).split("\0")
    except OSError:
        return []


def _main_worktree(root: Path) -> str:
    common = common_dir(root)
    return str(root) if common == private_dir(root) else os.path.realpath(common).removesuffix("/.git")
