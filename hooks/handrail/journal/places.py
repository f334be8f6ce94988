"""Which project a session's words belong to."""

import os
from contextlib import suppress

from handrail.context import Context
from handrail.errors import StoreError


def project(context: Context) -> str | None:
    """A session stays with its first project: a `cd` must not carry its conversation into another."""
    with suppress(StoreError):
        pinned = context.store.one("SELECT project FROM stream_cursors WHERE session_id = ?", [context.session_id])
        if pinned and pinned["project"]:
            return str(pinned["project"])
    return context.project.id if context.project else None


def folder(context: Context) -> str:
    return os.path.realpath(context.cwd)


def name(context: Context) -> str:
    """Outside a project, each folder stands alone."""
    return project(context) or folder(context)
