"""Freeing the room in a store that no snapshot needs. Files are only ever unlinked: some are the project's too."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handrail import files
from handrail.snapshots import restore
from handrail.snapshots.vault import Vault
from handrail.trees import cache, git

SLICE = 0.1
"""How long a hook can be kept waiting for the store."""
PATIENCE = 2.0
WORTH_REPACKING = 0.8


def size(vault: Vault) -> int:
    """The bytes that the store alone keeps alive."""
    return sum(status.st_size for _, status in _files(vault.folder) if status.st_nlink == 1)


def sweep(vault: Vault) -> bool:
    """False if the store was busy, and some of the work is left for next time."""
    with suppress(git.OutOfTime):
        _drop_leftovers(vault)
        roots = _roots(vault)
        needed = _needed(vault, roots)
        objects = vault.folder / "objects"
        unneeded = [path for path in objects.glob("??/*") if path.parent.name + path.name not in needed]
        packs = (_replace_pack(vault, index, needed) for index in list(objects.glob("pack/pack-*.idx")))
        return _remove(vault, roots, unneeded) and all(_remove(vault, roots, paths) for paths in packs)
    return False


def discard(vault: Vault) -> bool:
    """Remove a store that has no snapshots."""
    with suppress(git.OutOfTime), vault.lock("objects", time.monotonic() + PATIENCE):
        if not vault.ids():
            vault.folder.rename(vault.folder.with_name(f"{os.urandom(8).hex()}.discarded"))
    return not vault.folder.exists()


def drop_discarded(state: Path) -> None:
    for folder in state.glob("snapshots/*.discarded"):
        shutil.rmtree(folder, ignore_errors=True)


def _drop_leftovers(vault: Vault) -> None:
    drafts = [path for path, _ in _files(vault.folder) if path.endswith(".handrail-tmp")]
    with vault.lock("objects", time.monotonic() + PATIENCE):  # so whoever was writing them has finished or died
        for path in [*map(Path, drafts), *vault.folder.glob("objects/pack/tmp_*")]:
            path.unlink(missing_ok=True)
        for half, whole in (("objects/pack/*.pack", ".idx"), ("cache/*/*.index", ".base")):
            for path in vault.folder.glob(half):
                if not path.with_suffix(whole).exists():
                    path.unlink()
        for path in vault.session_locks():
            path.unlink()
    with vault.lock("restore", time.monotonic() + PATIENCE):
        restore.drop_drafts(vault)


def _roots(vault: Vault) -> tuple[list[bytes], list[Path]]:
    return [files.read_or_empty(vault.refs / name) for name in vault.ids()], sorted(vault.caches.glob("*/*.base"))


def _needed(vault: Vault, roots: tuple[list[bytes], list[Path]]) -> set[str]:
    """Raises GitError if the store is damaged, and then nothing is removed."""
    trees = [f"{base[1][0].hex()}\n".encode() for path in roots[1] if (base := cache.load(path))]
    args = "rev-list", "--objects", "--no-object-names", "--stdin"
    return set(git.run(vault.folder, *args, stdin=b"".join([*roots[0], *trees])).stdout.decode().split())


def _remove(vault: Vault, roots: tuple[list[bytes], list[Path]], paths: list[Path]) -> bool:
    """False if a newer snapshot may need them after all."""
    while paths:
        with vault.lock("objects", time.monotonic() + PATIENCE):
            if _roots(vault) != roots:
                return False
            for recent in vault.caches.glob(f"*/{cache.RECENT}"):  # these name objects that no tree need have
                recent.unlink()
            pause = time.monotonic() + SLICE
            while paths and time.monotonic() < pause:
                paths.pop().unlink(missing_ok=True)
        time.sleep(SLICE / 5 if paths else 0)
    return True


def _replace_pack(vault: Vault, index: Path, needed: set[str]) -> list[Path]:
    """The files to remove, once what is needed of a pack that the project has dropped is in a smaller one."""
    pack = index.with_suffix(".pack")
    listed = git.run(vault.folder, "show-index", stdin=index.read_bytes()).stdout.decode().splitlines()
    status, starts = pack.stat(), sorted((int(line.split()[0]), line.split()[1]) for line in listed)
    ends = [*(start for start, _ in starts[1:]), status.st_size]
    wanted = {name: end - start for (start, name), end in zip(starts, ends, strict=True) if name in needed}
    if wanted and (status.st_nlink > 1 or len(wanted) == len(starts)):
        return []
    if sum(wanted.values()) > status.st_size * WORTH_REPACKING:
        return []
    if wanted:
        args = "-c", "pack.writeReverseIndex=false", "pack-objects", "-q", "--threads=1", str(index.with_name("pack"))
        try:
            git.run(vault.folder, *args, stdin="".join(f"{name}\n" for name in sorted(wanted)).encode())
        except git.GitError:
            return []  # there is no room for it yet
    return [pack, index]


def _files(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names):
            with suppress(FileNotFoundError):
                yield path, os.lstat(path)
