"""A detached process that notes the findings which a turn starts with, so that its Stop does not report them."""

import os
import time
from contextlib import suppress

from handrail.context import Context
from handrail.edits import scan, told
from handrail.trees.listing import CLOCK_TICK, changed_since

SECONDS = 30


def main(session_id: str, worktree: str, since: str, until: str) -> None:
    """Looks at the files saved between two times. One saved later may already hold the new turn's work."""
    os.chdir(worktree)
    context, deadline = Context(background=True), time.monotonic() + SECONDS
    context.session_id, root = session_id, context.require_project().root
    for path in changed_since(root, float(since), SECONDS / 2):
        file = str(root / path)
        if time.monotonic() < deadline and (name := told.name_of(file, context)):
            text = scan.read(file)
            with suppress(OSError):
                if os.path.getmtime(file) < float(until) - CLOCK_TICK:
                    for finding in scan.whole(context.config, name, text):
                        told.first_time(name, finding, context)
