"""What restoring a snapshot would change, and what it would leave alone."""

import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from handrail.project import common_dir
from handrail.snapshots import rules, tree
from handrail.snapshots.capture import Capture
from handrail.snapshots.tree import EMPTY, Difference
from handrail.snapshots.vault import Access
from handrail.trees import records


@dataclass
class Plan:
    """In each change, `old` is what is on the disk and `new` is what the snapshot holds."""

    then: Capture
    now: Capture
    undoing: bool
    changes: list[Difference] = field(default_factory=list)
    kept: dict[bytes, str] = field(default_factory=dict)
    """Files that differ and stay as they are, with the reason."""

    def access(self, change: Difference) -> Access:
        """That of the snapshot, less that of a group or of others who have since lost the right to read the file."""
        assert change.new
        mode, owner, group = self.then.details.access_of(change.path, change.new.mode)
        if change.old and not self.undoing:
            current = self.now.details.access_of(change.path, change.old.mode)[0]
            for read, rights in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
                mode &= ~rights if mode & read and not current & read else mode
        return [mode, owner, group]


def make(then: Capture, now: Capture, only: Collection[bytes] | None = None, undoing: bool = False) -> Plan:
    """`now` gains a copy of each ignored file that would be overwritten.

    `only` names files and folders. In `undoing`, it names exactly the files that a restore changed.
    """
    objects, chosen = then.vault.objects, _Choice(only, undoing, _other_work_trees(now))
    absent = (each.path for each in tree.compare(objects, now.tree, then.tree) if not each.old and each.path in chosen)
    now.hold([*absent, *(only if only and undoing else ())])
    plan = Plan(then, now, undoing)
    differences = [each for each in tree.compare(objects, now.tree, then.tree) if each.path in chosen]
    deletes = _deletes(plan, [each for each in differences if not each.new])
    disk, going = records.Disk(then.root), {each.path for each in deletes}
    for change in (each for each in differences if each.new):
        if reason := None if change.old else _obstacle(change.path, disk, going, now):
            plan.kept[change.path] = reason
        else:
            plan.changes.append(change)
    plan.changes += deletes + [each for each in _access_changes(plan) if each.path in chosen]
    plan.kept |= dict.fromkeys(sorted(chosen.passed_over), "another work tree; name it to restore it")
    plan.changes.sort(key=lambda change: change.path)
    return plan


def _other_work_trees(now: Capture) -> set[bytes]:
    """The project's linked work trees that lie inside it, where Claude Code puts those of parallel sessions."""
    own = common_dir(now.root).resolve()
    inside = (prefix[:-1] for prefix in now.details.usual if prefix)
    return {os.fsencode(folder) for folder in inside if common_dir(now.root / folder).resolve() == own}


class _Choice:
    """Named paths, what is below them, and any file that stands where one of their folders should.

    A folder in `apart` is not chosen along with one around it.
    """

    def __init__(self, only: Collection[bytes] | None, exact: bool, apart: set[bytes]) -> None:
        named = {b""} if only is None else set(only)
        self._folders, self._apart = set[bytes]() if exact else named, apart
        self._files = named.union(*map(records.parents, self._folders))
        self.passed_over: set[bytes] = set()

    def __contains__(self, path: bytes) -> bool:
        if path in self._files:
            return True
        around = [*records.parents(path), b""]
        nearest = next((n for n, folder in enumerate(around) if folder in self._folders), None)
        if nearest is None:
            return False
        between = self._apart.intersection(around[:nearest])
        self.passed_over |= between
        return not between


def _deletes(plan: Plan, candidates: list[Difference]) -> list[Difference]:
    """Those of the files that the snapshot lacks which are known to be newer than it."""
    then = plan.then
    if plan.undoing:
        return candidates
    ignored = rules.ignored_then(then.vault, then.tree, then.details, [each.path for each in candidates])
    # Where case makes no difference, a file renamed from `a` to `A` answers to both names.
    aliases = {name.casefold(): then.root / name for name in plan.now.extras}
    deletes = []
    for change in (each for each in candidates if each.path not in ignored):
        name = os.fsdecode(change.path)
        if reason := then.details.why_left_out(change.path):
            plan.kept[change.path] = f"it was left out of the snapshot ({reason})"
        elif not then.complete:
            plan.kept[change.path] = "the snapshot is incomplete"
        elif not ((alias := aliases.get(name.casefold())) and alias.lstat() == (then.root / name).lstat()):
            deletes.append(change)
    return deletes


def _obstacle(path: bytes, disk: records.Disk, going: set[bytes], now: Capture) -> str | None:
    """Why a file cannot be created without harm to something of which there is no copy."""
    if reason := now.details.why_left_out(path):
        return f"what is there now cannot be saved first ({reason})"
    for folder in records.parents(path):
        if folder not in going and disk.status(folder) and not disk.is_folder(folder):
            return f"{os.fsdecode(folder)} is in the way"
    if disk.is_folder(path):
        return None if _empties(disk.top, path, going) else "a folder with files that must stay is in the way"
    return "something that is not a file is in the way" if disk.status(path) else None


def _empties(top: bytes, folder: bytes, going: set[bytes]) -> bool:
    if not os.access(top + folder, os.R_OK | os.X_OK):
        return False
    with os.scandir(top + folder) as entries:
        inside = [(folder + b"/" + entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    return all(_empties(top, path, going) if is_folder else path in going for path, is_folder in inside)


def _access_changes(plan: Plan) -> Iterator[Difference]:
    """Files whose content is right and whose permissions are not."""
    then, now, objects = plan.then, plan.now, plan.then.vault.objects
    if then.details.usual == now.details.usual:
        paths = set(map(os.fsencode, then.details.access.keys() | now.details.access.keys()))
    else:
        paths = {each.path for each in tree.compare(objects, EMPTY, then.tree)}
    old, new = tree.Reader(objects, now.tree), tree.Reader(objects, then.tree)
    for path in paths:
        if (entry := new.file(path)) and entry == old.file(path) and entry.mode != records.LINK:
            change = Difference(path, entry, entry)
            if plan.access(change)[0] != now.details.access_of(path, entry.mode)[0]:
                yield change
