"""Which paths belong to a work tree: those that git tracks, and those that it does not ignore."""

import os
import re
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from handrail import process
from handrail.project import private_dir
from handrail.trees import git

DRAFT = ".handrail-restore.tmp"
"""A file that a restore is still writing. It is never part of a work tree."""
CLOCK_TICK = 0.01
_UNREADABLE = re.compile(rb"could not open directory '(.*?)/': ", re.DOTALL)
_UNTRACKED_RULES = re.compile(rb"\0\? ((?:[^\0]*/)?\.gitignore)(?=\0)")


class Listing(NamedTuple):
    names: set[bytes]
    """Some may be missing from the disk. One that is a folder is usually a nested repository."""
    unreadable: list[bytes]
    """Folders that could not be looked into."""
    hidden_rules: list[bytes]
    """`.gitignore` files that are themselves ignored, if they were asked for."""


def ask(
    root: Path, spare: Path, *args: str, deadline: float, stdin: bytes = b"", ok: Sequence[int] = (0,)
) -> process.Finished:
    """Ask the work tree's own repository or, where it has none that works, the empty one at `spare`."""
    if not (root / ".GIT").exists():  # or a config from another system would hide `A` behind a tracked `a`
        args = "-c", "core.ignoreCase=false", *args
    attempts = [(root / ".git", True), (root / ".git", False)] if (root / ".git").exists() else []
    for git_dir, config in [*attempts, (spare, True)]:
        with suppress(git.GitError):
            where = git.bare(git_dir) if git_dir == spare else git_dir
            return git.run(where, *args, work_tree=root, stdin=stdin, deadline=deadline, user_config=config, ok=ok)
    return git.run(spare, *args, work_tree=root, stdin=stdin, deadline=deadline, ok=ok)


def read(root: Path, spare: Path, deadline: float, with_rules: bool = False) -> Listing:
    """One repository's paths, without those of the repositories inside it."""
    more = ("-t", "--exclude=!.gitignore") if with_rules else ()
    done = ask(root, spare, "ls-files", "-zco", "--exclude-standard", f"--exclude={DRAFT}", *more, deadline=deadline)
    output, hidden = b"\0" + done.stdout, []
    if with_rules:
        untracked_end = output.find(b"\0", output.rfind(b"\0? ") + 1) + 1
        hidden = ignored(root, spare, _UNTRACKED_RULES.findall(output, 0, untracked_end), deadline)
        output = re.sub(rb"(?s)\0. ", b"\0", output)
    names = set(output.replace(b"/\0", b"\0").split(b"\0"))
    names.difference_update([b"", *hidden])
    return Listing(names, _UNREADABLE.findall(done.stderr), hidden)


def uncommitted(root: Path, spare: Path, names: set[bytes], deadline: float) -> set[bytes]:
    """Those that the project's index lacks or has otherwise. The spare repository is asked, as it has no filters."""
    found = set[bytes]()
    with suppress(git.GitError):
        ask = partial(git.run, spare, work_tree=root, index=private_dir(root) / "index", deadline=deadline)
        with git.meanwhile(partial(ask, "diff-files", "-z", "--name-only", "--ignore-submodules")) as changed:
            found = names.difference(git.split(ask("ls-files", "-z").stdout))
        found.update(*(names.intersection(git.split(done.stdout)) for done in changed))
    return found


def ignored(root: Path, spare: Path, paths: Sequence[bytes], deadline: float) -> list[bytes]:
    """Those of one repository's paths that its ignore rules match."""
    if not paths:
        return []
    asked = b"".join(b"./%s\0" % path for path in paths)  # a leading colon would be read as pathspec magic
    done = ask(root, spare, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked, deadline=deadline, ok=(0, 1))
    return [path[2:] for path in git.split(done.stdout)]


def changed_since(root: Path, since: float, timeout: float) -> list[str]:
    """The regular files, ignored ones aside, that were modified since then: as many as are found in time."""
    import tempfile

    found: list[str] = []
    with tempfile.TemporaryDirectory(prefix="handrail-") as spare, suppress(git.OutOfTime):
        for path, status in _walk(root, Path(spare), time.monotonic() + timeout):
            if stat.S_ISREG(status.st_mode) and status.st_mtime >= since - CLOCK_TICK:
                found.append(os.fsdecode(path))
    return sorted(found)


def _walk(root: Path, spare: Path, deadline: float) -> Iterator[tuple[bytes, os.stat_result]]:
    top = os.fsencode(root) + b"/"
    for name in read(root, spare, deadline).names:
        git.check_time(deadline)
        try:
            status = os.lstat(top + name)
        except OSError:
            continue
        if stat.S_ISDIR(status.st_mode) and os.path.exists(top + name + b"/.git"):
            yield from ((name + b"/" + path, each) for path, each in _walk(root / os.fsdecode(name), spare, deadline))
        else:
            yield name, status
