"""A work tree less what checks write, and when it last changed. It settles what a content id cannot."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handrail.context import Context
from handrail.trees import git, listing, records

SECONDS = 120
# Reports, logs and caches. A file that git tracks is never taken for one.
_WRITTEN_BY_CHECKS = re.compile(
    rb"""(?x) (?:^|/) (?: __pycache__ | \.\w+_cache | \.hypothesis | \.nyc_output | htmlcov | test-results
                       | (?:playwright|lcov)-report ) /
    | (?:^|/) (?: \.coverage (?:\.[^/]+)? | \.eslintcache | lcov\.info | [^/]+ \. (?:pyc|log|out|prof|tsbuildinfo)
        | (?:[\w.-]*[_.-])? (?:coverage|clover|junit|reports?|results?|out|output) (?:[_.-][\w.-]*)? \.(?:xml|json|txt)
    ) \Z"""
)


def fingerprint(root: Path, context: Context) -> str | None:
    """It differs after any change to a source, even one that was undone. None if they could not be read in time."""
    with suppress(OSError, git.GitError, git.OutOfTime):
        stamps = sorted(name + b"\0" + records.stamp(status) for name, status in _sources(root, context))
        return hashlib.sha256(b"".join(stamps)).hexdigest()
    return None


def changed_since(root: Path, moment: float, context: Context, removals: bool = False) -> bool:
    """True also if it cannot be told. A removal shows only in its folder's time, as does a new ignored file."""
    with suppress(OSError, git.GitError, git.OutOfTime):
        found = dict(_sources(root, context))
        folders = {b".", *(folder for name in found for folder in records.parents(name))} if removals else set()
        statuses = [*found.values(), *(os.lstat(root / os.fsdecode(folder)) for folder in folders)]
        return any(status.st_ctime >= moment - listing.CLOCK_TICK for status in statuses)
    return True


def _sources(root: Path, context: Context) -> Iterator[tuple[bytes, os.stat_result]]:
    deadline = time.monotonic() + min(context.remaining() * 0.6, SECONDS)
    spare, top = context.state / "trees" / "empty.git", os.fsencode(root) + b"/"
    listed = listing.ask(root, spare, "ls-files", "-tzco", "--exclude-standard", deadline=deadline).stdout
    for entry in git.split(listed):
        git.check_time(deadline)
        name = entry[2:].rstrip(b"/")
        if entry.startswith(b"?") and _WRITTEN_BY_CHECKS.search(name):
            continue
        try:
            status = os.lstat(top + name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if not stat.S_ISDIR(status.st_mode):
            yield name, status
        elif os.path.exists(top + name + b"/.git"):
            yield from ((name + b"/" + inner, each) for inner, each in _sources(root / os.fsdecode(name), context))
