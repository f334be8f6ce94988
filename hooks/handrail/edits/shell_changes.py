"""The security patterns in what a session's shell calls wrote, which no payload shows."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from handrail import files
from handrail.context import Context
from handrail.edits import scan, told
from handrail.edits.programs import upward
from handrail.edits.versions import Repository
from handrail.store import Row
from handrail.trees.listing import CLOCK_TICK, changed_since
from handrail.trees.records import object_id

SECONDS = 4


class Version(NamedTuple):
    repository: Repository
    revision: str
    root: Path
    """The folder that the revision's paths start from."""


def findings(worktree: str, since: float, context: Context) -> Iterator[tuple[str, scan.Finding]]:
    """As many as there is time for. Earlier versions are read only for a file that has a finding."""
    root, seconds = Path(worktree), min(SECONDS, context.remaining() - 2)
    deadline = time.monotonic() + seconds
    versions_in = cache(lambda folder: _versions(root, folder, since, context, deadline + 1.5))
    blobs_of = cache(lambda version: version.repository.blobs(version.revision))
    for file in _written(root, since, context, seconds / 2) if root.is_dir() else ():
        if time.monotonic() > deadline:
            return
        name = told.name_of(str(file), context)
        if not (name and any(scan.whole(context.config, name, text := scan.read(str(file))))):
            continue
        versions = versions_in(next((each for each in upward(file.parent, root) if (each / ".git").exists()), None))
        earlier = [git.texts([f"{revision}:{file.relative_to(top)}"])[0] for git, revision, top in versions]
        if not any(earlier):
            content = files.read_or_empty(file)
            blob = object_id(len(content), [content]).hex()
            if any(blob in blobs_of(version) for version in versions):
                continue  # a copy of an old file
        yield from ((name, finding) for finding in scan.new_to_all(context.config, name, earlier, text))


def _written(root: Path, since: float, context: Context, seconds: float) -> Iterator[Path]:
    """The files that changed during this session's shell calls, or that it has edited since one may have."""
    query = "SELECT * FROM shell_spans WHERE ended >= ? AND worktree = ?"
    spans = context.store.all(query, [since - CLOCK_TICK, str(root)])
    last_named = {change["path"]: change for change in _named_changes(root, since, context)}
    for path in changed_since(root, since, seconds):
        named = last_named.get(path)
        if named and (named["session_id"] != context.session_id or named["tool"] != "Bash"):
            writer = named["session_id"]
        else:
            writer = _caller(root / path, spans)
        if writer == context.session_id:
            yield root / path


def _caller(file: Path, spans: list[Row]) -> str | None:
    """The session whose shell call was running when the file was written. Of several, the one that began nearest."""
    with suppress(OSError):
        moment = file.lstat().st_mtime
        running = (span for span in spans if span["started"] - CLOCK_TICK <= moment <= span["ended"])
        if span := min(
            running, key=lambda span: (span["started"] > moment, abs(moment - span["started"])), default=None
        ):
            return str(span["session_id"])
    return None


def _named_changes(root: Path, since: float, context: Context) -> list[Row]:
    """The changes that any session's calls named since then, oldest first."""
    query = """SELECT session_id, json_extract(data, '$.path') AS path, json_extract(data, '$.tool') AS tool
        FROM sessions CROSS JOIN events ON session_id = sessions.id
        WHERE last_seen >= :since AND kind = 'file_changed' AND time >= :since
        AND json_extract(data, '$.worktree') = :root ORDER BY events.id"""
    return context.store.all(query, {"since": since, "root": str(root)})


def _versions(root: Path, checkout: Path | None, since: float, context: Context, deadline: float) -> list[Version]:
    """Where a line may have come from other than the agent: the session's checkpoint, and others' commits."""
    versions = _checkpoint(root, context, deadline)
    if checkout:
        git = Repository(checkout, deadline)
        versions += [Version(git, name, checkout) for name in (git.checked_out(since), *git.being_merged()) if name]
    return versions


def _checkpoint(root: Path, context: Context, deadline: float) -> list[Version]:
    """The session's first snapshot of this work tree, if it has one. It is a commit in a plain git store."""
    query = """SELECT json_extract(data, '$.id') FROM events INDEXED BY events_by_session
        WHERE session_id = ? AND kind = 'snapshot.taken' AND json_extract(data, '$.worktree') = ? ORDER BY id LIMIT 1"""
    taken = context.store.one(query, [context.session_id, str(root)])
    refs = context.state.glob(f"snapshots/*.git/refs/snapshots/{taken[0]}") if taken else ()
    return [
        Version(Repository(ref.parents[2], deadline, bare=True), f"refs/snapshots/{ref.name}", root) for ref in refs
    ]
