"""Which files a session is told about, and which findings it need not hear again."""

import zlib

from handrail.context import Context
from handrail.edits import scan


def name_of(file: str, context: Context) -> str | None:
    """The name to report a file by, or None if it is not to be searched."""
    path = (context.project and context.project.relative(file)) or file
    # A protected file is where secrets belong.
    return path if scan.covers(context.config, path) and not context.protected.is_listed(file) else None


def first_time(path: str, finding: scan.Finding, context: Context) -> bool:
    """True once a session for each finding."""
    mark = zlib.crc32(ascii(finding.key).encode()) >> 8  # too short to give a secret away
    return context.store.once("security", context.session_id, path, finding.rule, mark)
