"""The project's plan: approved for as long as its file says what was approved."""

import os
import time
from pathlib import Path

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.text import printable, tilde

MAX_BYTES = 10 << 20


def approve(context: Context, file: Path) -> None:
    path = os.path.abspath(file)
    if printable(path) != path or not (digest := _digest(Path(path))):
        raise HandrailError(f"{file} is not a readable file of at most {MAX_BYTES >> 20} MB. Name the plan's file.")
    row = context.require_project().id, path, digest, time.time()
    context.store.run("INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?)", row)
    context.record("prd.approved", summary=tilde(path))


def status(context: Context) -> tuple[str, str | None]:
    """`none`, `draft` or `approved`, and the plan's file."""
    plan = context.store.one("SELECT * FROM plans WHERE project = ?", [context.require_project().id])
    if plan is None:
        return "none", None
    return "approved" if _digest(Path(plan["path"])) == plan["sha256"] else "draft", plan["path"]


def _digest(file: Path) -> str | None:
    from hashlib import sha256

    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            return None
        return sha256(file.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None
