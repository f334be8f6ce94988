"""Earlier versions of files, read from git."""

import io
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from handrail import files, process
from handrail.edits import scan
from handrail.errors import HandrailError
from handrail.project import private_dir
from handrail.text import one_line, tilde

_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
_FILE_MODES = ("100644", "100755")


class Staged(NamedTuple):
    path: str
    blob: str | None
    """None for a symlink or a submodule."""
    earlier: str
    """The blob that it replaces, under whatever name; all zeros for a new file."""


class Repository:
    """A work tree or a bare store. GIT_* is obeyed: a commit hook learns from it which index is being committed."""

    def __init__(self, folder: Path, deadline: float = float("inf"), bare: bool = False) -> None:
        self.folder, self._deadline = folder, deadline
        self._program = ["git", "-c", "core.fsmonitor=", *(["--git-dir=."] if bare else [])]

    def staged(self) -> list[Staged]:
        """The files that a commit would add or change."""
        options = "--cached", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--diff-filter=AMRT"
        output = os.fsdecode(self._git("diff", *options))
        entries = re.finditer(r":\d+ (\d+) (\w+) (\w+) (?:R\d+\0[^\0]+|\w)\0([^\0]+)\0", output)
        return [Staged(entry[4], entry[3] if entry[1] in _FILE_MODES else None, entry[2]) for entry in entries]

    def paths(self) -> list[str]:
        """The tracked files below the folder, and the untracked ones that are not ignored."""
        return os.fsdecode(self._git("ls-files", "-zco", "--exclude-standard")).split("\0")[:-1]

    def texts(self, names: Sequence[str]) -> list[str]:
        """Each blob, named by its id or as `REVISION:PATH`. One that is missing, binary or too large is empty."""
        asked = b"".join(os.fsencode(name).replace(b"\n", b"?") + b"\n" for name in names)
        found = (re.fullmatch(rb"(\w+) blob (\d+)", line) for line in self._describe(asked))
        blobs = [blob[1] if blob and int(blob[2]) <= scan.MAX_BYTES else None for blob in found]
        output = io.BytesIO(self._git("cat-file", "--batch", stdin=b"".join(blob + b"\n" for blob in blobs if blob)))
        return [scan.decode(output.read(int(output.readline().split()[2]) + 1)[:-1]) if blob else "" for blob in blobs]

    def blobs(self, revision: str) -> set[str]:
        """The ids of every file in a revision."""
        listing = self._git("ls-tree", "-rz", revision)
        return {blob.decode() for blob in re.findall(rb"(?:^|\0)\d+ blob (\w+)", listing)}

    def being_merged(self) -> list[str]:
        """The commits whose lines a merge, cherry-pick or rebase in progress has put in the files."""
        return [name for name in _IN_PROGRESS if (private_dir(self.folder) / name).exists()]

    def checked_out(self, since: float) -> str | None:
        """The commit at HEAD, or the one under those that were made here since then. None before the first."""
        entries = files.read_or_empty(private_dir(self.folder) / "logs" / "HEAD").splitlines()
        head = "HEAD"
        for entry in reversed(entries):
            made = re.match(rb"(\w+) \w+ .*> (\d+) \S+\tcommit(?: \((?:amend|initial)\))?:", entry)
            if not made or int(made[2]) < int(since):
                break
            head = made[1].decode()
        return head if b" commit " in self._describe(head.encode())[0] else None

    def _describe(self, names: bytes) -> list[bytes]:
        return self._git("cat-file", "--batch-check", stdin=names).split(b"\n")[:-1]

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        argv, env = [*self._program, *args], os.environ | {"GIT_NO_LAZY_FETCH": "1"}
        done = process.run(argv, cwd=self.folder, timeout=self._deadline - time.monotonic(), stdin=stdin, env=env)
        if done.status != 0:
            reason = one_line(os.fsdecode(done.stderr)) or "it ran out of time"
            raise HandrailError(f"git {args[0]} failed in {tilde(self.folder)}: {reason}")
        return done.stdout
