"""Logging a step's failure, and telling the person of it once."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from handrail import files
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.events import Reply
from handrail.text import one_line, timestamp

LOG = "errors.log"
MAX_LOG = 1 << 20


def report(step: str, error: BaseException, context: Context) -> Reply:
    """Log the failure with its traceback, record it as an event, and tell the person."""
    import traceback

    from handrail.redact import clip

    patterns = context.user_config["redact.patterns"]
    known = isinstance(error, HandrailError)
    summary = one_line(clip(str(error) if known else f"{type(error).__name__}: {error}", 400, patterns), 400)
    if not context.dry_run:
        trace = clip("".join(traceback.format_exception(error)), 20_000, patterns)
        with suppress(OSError):
            _log(context.state / LOG, f"{timestamp(time.time())} {step}: {summary}\n{trace}\n")
    context.store.record("step.failed", context.session_id or None, None, None, {"step": step, "summary": summary})
    message = summary if known else f"The step {step} failed and was skipped ({summary}). Run `handrail doctor`."
    return tell_once(message, context, key=step + type(error).__name__)


def tell_once(message: str, context: Context, key: str = "") -> Reply:
    """Once a session. The mark is an empty file, so that this works when the database does not."""
    name = f"{zlib.crc32(ascii((context.session_id, key or message)).encode()):08x}"
    spare = Path(os.environ.get("TMPDIR", "/tmp"), f"handrail-told-{os.getuid()}-{name}")
    for mark in () if context.dry_run or context.background else (context.state / "told" / name, spare):
        if os.path.lexists(mark):
            return Reply()
        with suppress(OSError):
            os.close(files.open_private(mark, os.O_CREAT | os.O_EXCL))
            break
    return Reply(notice=f"[handrail] {message}")


def _log(path: Path, entry: str) -> None:
    if path.exists() and path.stat().st_size > MAX_LOG:
        path.replace(path.with_suffix(".log.1"))
    files.append(path, entry.encode("utf-8", "replace"))
