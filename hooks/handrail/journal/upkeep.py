"""Dropping the journal's bookkeeping once nothing needs it. Waiting drafts and the journal are never touched."""

import os

from handrail.context import Context


def prune(context: Context) -> None:
    store, cutoff = context.store, context.kept_since()
    for table in ("stream_cursors", "idle_waiters"):
        store.run(f"DELETE FROM {table} WHERE time < ?", [cutoff])
    # These must last as long as the transcript, which could be resumed or scanned.
    for table in ("fold_marks", "session_roles"):
        for row in store.all(f"SELECT * FROM {table} WHERE time < ?", [cutoff]):
            if not os.path.exists(row["transcript"]):
                store.run(f"DELETE FROM {table} WHERE session_id = ?", [row["session_id"]])
    for file in (context.state / "folded").glob("*.md"):
        if file.stat().st_mtime < cutoff:
            file.unlink(missing_ok=True)
