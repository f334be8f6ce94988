"""Background work at the start of a session."""

import time
from contextlib import suppress

from handrail import files
from handrail.context import Context
from handrail.events import Event
from handrail.snapshots import pruning, taking
from handrail.trees import cache, scan
from handrail.trees.identity import content_id

SETTLING = 2.0


def warm(event: Event, context: Context) -> None:
    """Read now what the session's checkpoint would have to. No checkpoint waits for this."""
    if not context.project or context.dry_run:
        return
    root, deadline = context.project.root, time.monotonic() + context.remaining() / 2
    with (
        suppress(BlockingIOError),
        files.locked(context.state / "snapshots" / "locks" / cache.key_of(root), wait=False),
    ):
        for last_try in (False, True):
            with taking.using(root, context) as capture:
                capture.scan(context.state, deadline, tidy=True)
            if last_try or capture.unsettled <= scan.MANY_FILES:
                break
            time.sleep(SETTLING)
        if context.enabled("evidence"):
            content_id(root, context.state, deadline - time.monotonic(), tidy=True)


def prune(event: Event, context: Context) -> None:
    if context.dry_run:
        return
    with suppress(BlockingIOError):
        if removed := pruning.prune(context, thorough=False).removed:
            context.record("snapshot.pruned", summary=" ".join(snapshot.id for snapshot in removed[:20]))
