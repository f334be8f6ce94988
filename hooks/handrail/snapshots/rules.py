"""What was ignored when a snapshot was taken, and what is ignored now."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from handrail import process
from handrail.project import common_dir
from handrail.snapshots import tree
from handrail.snapshots.vault import Details, Vault
from handrail.trees import git, listing, records


def ask_for_global_file(root: Path, vault: Vault, deadline: float) -> process.Finished:
    git_dir = root / ".git" if (root / ".git").exists() else vault.folder
    args = "config", "-z", "--path", "--get", "core.excludesFile"
    return git.run(git_dir, *args, work_tree=root, deadline=deadline, user_config=True)


def outside_tree(
    root: Path, prefix: bytes, hidden: Sequence[bytes], answer: Sequence[process.Finished]
) -> dict[str, str]:
    """One repository's share of `Details.rules`."""
    top = root / os.fsdecode(prefix)
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    personal = root / os.fsdecode(answer[0].stdout[:-1]) if answer else usual
    found = {os.fsdecode(prefix + name): _text(top / os.fsdecode(name)) for name in hidden}
    return found | {os.fsdecode(prefix): f"{_text(personal)}\n{_text(common_dir(top) / 'info' / 'exclude')}"}


def ignored_now(root: Path, vault: Vault, details: Details, paths: Iterable[bytes], deadline: float) -> set[bytes]:
    return {
        prefix + name
        for prefix, names in _by_repository(details, paths).items()
        for name in listing.ignored(root / os.fsdecode(prefix), vault.folder, names, deadline)
    }


def ignored_then(vault: Vault, top: bytes, details: Details, paths: Iterable[bytes]) -> set[bytes]:
    """Git judges the paths in a scratch folder that has the snapshot's ignore files and nothing else."""
    import tempfile

    held, found = tree.Reader(vault.objects, top), set[bytes]()
    for prefix, names in _by_repository(details, paths).items():
        with tempfile.TemporaryDirectory(prefix="handrail-") as scratch:
            work, own = Path(scratch, "work"), git.bare(Path(scratch, "git"))
            _put(own / "info" / "exclude", os.fsencode(details.rules.get(os.fsdecode(prefix), "")))
            work.mkdir()
            for file in {b".gitignore", *(each + b"/.gitignore" for name in names for each in records.parents(name))}:
                entry = held.file(prefix + file)
                if entry and entry.mode != records.LINK:
                    _put(work / os.fsdecode(file), vault.objects.read(entry.oid))
                elif text := details.rules.get(os.fsdecode(prefix + file)):
                    _put(work / os.fsdecode(file), os.fsencode(text))
            found.update(prefix + name for name in listing.ignored(work, own, names, float("inf")))
    return found


def _by_repository(details: Details, paths: Iterable[bytes]) -> dict[bytes, list[bytes]]:
    groups = defaultdict(list)
    for path in paths:
        prefix = details.repository_of(path)
        groups[prefix].append(path[len(prefix) :])
    return groups


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes().removeprefix(b"\xef\xbb\xbf")) if file.is_file() else ""
    except OSError:
        return ""


def _put(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
