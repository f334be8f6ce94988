"""Which snapshots go: automatic ones, by age and then by the total size."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from handrail import files, sessions
from handrail.context import Context
from handrail.errors import StoreError
from handrail.snapshots import sweep
from handrail.snapshots.vault import Snapshot, Vault
from handrail.trees import git

DAY = 86400


@dataclass
class Pruned:
    removed: list[Snapshot] = field(default_factory=list)
    size_before: int = 0
    size: int = 0
    limit: int = 0
    unswept: dict[Path, str] = field(default_factory=dict)
    """Stores, with the reason."""


def prune(context: Context, chosen: Sequence[Snapshot] = (), thorough: bool = True) -> Pruned:
    """`chosen` snapshots go whatever their kind. Unless `thorough`, a store that loses none is swept once a day."""
    with files.locked(context.state / "snapshots" / "locks" / "prune", wait=thorough):
        return _prune(context, chosen, thorough)


def _prune(context: Context, chosen: Sequence[Snapshot], thorough: bool) -> Pruned:
    state, config = context.state, context.user_config
    oldest = time.time() - config["snapshots.keep_days"] * DAY
    vaults = Vault.every(state)
    sizes = {vault.folder: sweep.size(vault) for vault in vaults}
    result = Pruned(size_before=sum(sizes.values()), limit=int(config["snapshots.max_total_mb"] * (1 << 20)))
    spare, busy = _spare(vaults, context)

    def remove(snapshots: Sequence[Snapshot], also: Sequence[Vault] = ()) -> None:
        touched = {vault.folder: vault for vault in also}
        for snapshot in snapshots:
            vault = Vault.of(Path(snapshot.project), state)
            touched[vault.folder] = vault
            vault.remove(snapshot)
            result.removed.append(snapshot)
        for folder, vault in touched.items():
            _tidy(vault, folder in busy, result)
            sizes[folder] = sweep.size(vault)

    expired = [snapshot for snapshot in spare if snapshot.created < oldest and snapshot not in chosen]
    remove([*chosen, *expired], [vault for vault in vaults if thorough or _last_swept(vault) < time.time() - DAY])
    spare = [snapshot for snapshot in spare if snapshot not in result.removed]
    # While a store is unswept its size is overstated, and no reason to give up more snapshots.
    while spare and sum(size for folder, size in sizes.items() if folder not in result.unswept) > result.limit:
        few = len(spare) // 10 + 1
        remove(spare[:few])
        del spare[:few]
    sweep.drop_discarded(state)
    for folder in state.glob("trees/*"):
        if folder.suffix != ".git" and all(each.stat().st_mtime < oldest for each in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)
    result.size = sum(sizes.values())
    return result


def _spare(vaults: Sequence[Vault], context: Context) -> tuple[list[Snapshot], set[Path]]:
    """The snapshots that may go, oldest first, and the stores of projects with a live session."""
    recently = time.time() - DAY
    try:
        live, unsure = sessions.live(context.store), False
    except StoreError:
        live, unsure = [], True
    names = {context.session_id, *(session["id"] for session in live)}
    roots = [*(session["worktree"] for session in live), context.event and context.project and context.project.root]
    spare = [
        snapshot
        for vault in vaults
        for snapshot in vault.snapshots()
        if snapshot.kind != "manual"
        and snapshot.session_id not in names
        and not (snapshot.created > recently and (unsure or snapshot.kind == "restore"))
    ]
    busy = {Vault.of(Path(root), context.state).folder for root in roots if root}
    return sorted(spare, key=lambda snapshot: snapshot.created), busy


def _tidy(vault: Vault, busy: bool, result: Pruned) -> None:
    result.unswept[vault.folder] = "it is in use"
    try:
        if sweep.sweep(vault) if busy or vault.ids() else sweep.discard(vault):
            del result.unswept[vault.folder]
            with suppress(OSError):
                (vault.folder / "swept").touch(0o600)
    except git.GitError as error:
        vault.objects.distrust_caches()
        result.unswept[vault.folder] = str(error)


def _last_swept(vault: Vault) -> float:
    return (vault.folder / "swept").stat().st_mtime if (vault.folder / "swept").exists() else 0
