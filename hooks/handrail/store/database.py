"""Opening state.db: its schema, its version, and what becomes of a damaged one."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from handrail import files
from handrail.errors import StoreError
from handrail.text import tilde

VERSION = 1
NAME = "state.db"
_COLUMNS = """SELECT kept.name, field.name FROM sqlite_master AS kept LEFT JOIN pragma_table_info(kept.name) AS field"""
_open: dict[Path, tuple[tuple[int, ...], sqlite3.Connection]] = {}


def connect(folder: Path) -> sqlite3.Connection:
    """The process's connection, opened anew if the file was written or replaced, or its mode changed."""
    path = folder / NAME
    stamp, connection = _open.get(path, ((), None))
    if connection is None or (stamp != _stamp(path) and not connection.in_transaction):
        close()
        if not path.exists():
            _make_file(path)
        connection = _connect(path)
        _open[path] = _stamp(path), connection
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 0:
        _create(connection)
    elif version > VERSION:
        raise StoreError(
            f"{tilde(path)} was written by a newer Handrail (format {version}; this one reads {VERSION}). "
            "Upgrade Handrail and run `handrail install`."
        )
    return connection


def is_open(connection: sqlite3.Connection) -> bool:
    try:
        return connection.total_changes >= 0
    except sqlite3.ProgrammingError:
        return False


def in_memory() -> sqlite3.Connection:
    connection = _connect(":memory:")
    _create(connection)
    return connection


def close() -> None:
    while _open:
        _open.popitem()[1][1].close()


def set_aside(folder: Path) -> Path | None:
    """Rename a damaged database, unless another process has already put a sound one in its place."""
    path = folder / NAME
    close()
    with files.locked(folder / "state.lock"):
        if not path.exists() or is_sound(path):
            return None
        aside = folder / f"{NAME}.damaged.{time.strftime('%Y%m%d%H%M%S')}.{os.getpid()}"
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(f"{path}{suffix}"):
                os.rename(f"{path}{suffix}", f"{aside}{suffix}")
        return aside


def is_sound(path: Path, thorough: bool = True) -> bool:
    """It has this version's tables, or is new or newer. A `thorough` check reads all of it."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as stored, closing(in_memory()) as fresh:
            (version,) = stored.execute("PRAGMA user_version").fetchone()
            columns, expected = ({*map(tuple, each.execute(_COLUMNS))} for each in (stored, fresh))
            if version <= VERSION and (not columns >= expected if version else columns):
                return False
            return not thorough or stored.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        return not is_damage(error)


def is_damage(error: Exception) -> bool:
    """For an error that a sound statement met."""
    return code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def code_of(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_mode, status.st_mtime_ns


def _make_file(path: Path) -> None:
    with files.locked(path.with_name("state.lock")):
        # Closing any descriptor of a database drops the process's locks on it, so an existing one is not touched.
        if not path.exists():
            for suffix in ("-wal", "-shm"):  # those of a deleted database, which another process may still hold
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            files.append(path, b"")


def _connect(path: Path | str) -> sqlite3.Connection:
    # The wait is short so that the caller, who tries again, stays responsive to its deadline.
    connection = sqlite3.connect(path, timeout=0.05, isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def _create(connection: sqlite3.Connection) -> None:
    schema = "".join(file.read_text("utf-8") for file in sorted(Path(__file__).with_name("schema").glob("*.sql")))
    connection.execute("PRAGMA journal_mode = WAL")
    try:
        connection.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {VERSION}; COMMIT")
    except sqlite3.OperationalError:
        connection.rollback()
        if connection.execute("PRAGMA user_version").fetchone()[0] == 0:  # else another process was first
            raise
