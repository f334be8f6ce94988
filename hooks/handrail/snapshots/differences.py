"""What changed between two snapshots, or since one."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from handrail.snapshots import rules, tree
from handrail.snapshots.capture import Capture
from handrail.snapshots.tree import EMPTY, Difference
from handrail.snapshots.vault import Vault
from handrail.trees import git


class Lines(NamedTuple):
    """Both are None for a binary file."""

    added: int | None
    removed: int | None


def between(old: Capture, new: Capture) -> list[Difference]:
    """A file that one side does not hold, and may well have had, is no difference."""
    found = list(tree.compare(old.vault.objects, old.tree, new.tree))
    unknown = _unknown_to(old, [each.path for each in found if not each.old])
    unknown |= _unknown_to(new, [each.path for each in found if not each.new])
    return [each for each in found if each.path not in unknown]


def since(old: Capture, now: Capture) -> list[Difference]:
    """`now` is a capture of the disk, where a file that is now ignored can be looked at all the same."""
    now.hold([each.path for each in tree.compare(old.vault.objects, old.tree, now.tree) if not each.new])
    found = list(tree.compare(old.vault.objects, old.tree, now.tree))
    unknown = _unknown_to(old, [each.path for each in found if not each.old])
    return [each for each in found if each.path not in unknown and not now.details.why_left_out(each.path)]


def word(difference: Difference) -> str:
    return "added" if not difference.old else "deleted" if not difference.new else "modified"


def patch(vault: Vault, differences: Sequence[Difference], is_private: Callable[[str], bool]) -> bytes:
    """Private files are named, and their content is not shown."""
    private = {each.path: word(each) for each in differences if is_private(os.fsdecode(each.path))}
    names = [f"{what.capitalize()}, not shown: {os.fsdecode(path)!r}\n" for path, what in private.items()]
    shown = [each for each in differences if each.path not in private]
    return os.fsencode("".join(names)) + _diff(vault, shown, "--patch", "--find-renames")


def line_counts(vault: Vault, differences: Sequence[Difference]) -> dict[bytes, Lines]:
    rows = (row.split(b"\t", 2) for row in git.split(_diff(vault, differences, "--numstat", "-z")))
    return {path: Lines(*(int(each) if each.isdigit() else None for each in counts)) for *counts, path in rows}


def _diff(vault: Vault, differences: Sequence[Difference], *options: str) -> bytes:
    old = tree.graft(vault.objects, EMPTY, {each.path: each.old for each in differences if each.old})
    new = tree.graft(vault.objects, EMPTY, {each.path: each.new for each in differences if each.new})
    return git.run(vault.folder, "-c", "core.quotePath=false", "diff-tree", "-r", *options, old.hex(), new.hex()).stdout


def _unknown_to(side: Capture, paths: list[bytes]) -> set[bytes]:
    if not side.complete:
        return set(paths)
    left_out = {path for path in paths if side.details.why_left_out(path)}
    return left_out | rules.ignored_then(side.vault, side.tree, side.details, paths)
