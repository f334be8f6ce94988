"""Finding snapshots, from the stores alone."""

import os
from pathlib import Path

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.snapshots.vault import Snapshot, Vault

SHORTEST_ID = 4


def root_here(context: Context) -> Path | None:
    """The current project, or the nearest folder around this one that has snapshots, having lost its `.git`."""
    here = Path(os.path.realpath(context.cwd))
    for folder in (here, *here.parents):
        if (context.project and folder == context.project.root) or Vault.of(folder, context.state).ids():
            return folder
    return None


def here(context: Context) -> list[Snapshot]:
    """Newest first."""
    root = root_here(context)
    return Vault.of(root, context.state).snapshots() if root else []


def everywhere(context: Context) -> list[Snapshot]:
    found = (snapshot for vault in Vault.every(context.state) for snapshot in vault.snapshots())
    return sorted(found, key=lambda snapshot: -snapshot.created)


def latest(context: Context) -> Snapshot | None:
    return next(iter(here(context)), None)


def find(context: Context, start: str) -> Snapshot:
    """The snapshot of any project whose id begins so."""
    vaults = Vault.every(context.state) if len(start) >= SHORTEST_ID else []
    found = [each for vault in vaults for name in vault.ids() if name.startswith(start) and (each := vault.get(name))]
    if len(found) > 1:
        raise HandrailError(f"{start} could be any of {', '.join(each.id for each in found)}. Give the whole id.")
    if not found:
        raise HandrailError(f"There is no snapshot {start}. Run `handrail snapshot list --all` to see the ids.")
    return found[0]
