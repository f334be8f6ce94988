"""The state folder's database and its append-only copy of events."""

import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from handrail import files
from handrail.errors import StoreError
from handrail.store import database
from handrail.text import tilde

Params = Sequence[Any] | Mapping[str, Any]
Row = sqlite3.Row


class Store:
    """One hook call's or command's view of the state. Every failure is a StoreError, and the first one sticks."""

    def __init__(self, folder: Path, call: str = "", patience: float = 10, dry_run: bool = False) -> None:
        self.folder = folder
        self.call = call or f"{time.time_ns():x}-{os.urandom(4).hex()}"
        """Stays the same when a hook call is run again after its worker died."""
        self.trouble: StoreError | None = None
        self._patience, self._dry_run = patience, dry_run
        self._connection: sqlite3.Connection | None = None
        self._in_transaction = False
        self._recorded: Counter[str] = Counter()
        self._copies: list[dict[str, Any]] = []

    def run(self, sql: str, params: Params = ()) -> sqlite3.Cursor:
        """Run one statement. Outside `transaction` it commits at once."""
        return self._execute(sql, params)[0]

    def all(self, sql: str, params: Params = ()) -> list[Row]:
        return self._execute(sql, params)[1]

    def one(self, sql: str, params: Params = ()) -> Row | None:
        return next(iter(self.all(sql, params)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock; keep it brief. An inner transaction is part of the outer one."""
        if self._dry_run or self._in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            self._in_transaction = True
            yield
            self.run("COMMIT")
            self._write_copies()
        finally:
            self.finish()

    def finish(self) -> None:
        """Drop whatever is uncommitted."""
        self._in_transaction = False
        self._copies.clear()
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.rollback()

    def record(
        self, kind: str, session_id: str | None, project: str | None, actor: str | None, data: Mapping[str, Any]
    ) -> None:
        """Write an event to the database and the stream, or to the stream alone if the database fails."""
        self._recorded[kind] += 1
        key = f"{self.call}:{kind}:{self._recorded[kind]}"
        event = {"key": key, "time": time.time(), "kind": kind, "session_id": session_id, "project": project}
        event["actor"] = actor
        with suppress(StoreError):
            insert = (
                "INSERT OR IGNORE INTO events VALUES (NULL, :key, :time, :kind, :session_id, :project, :actor, :data)"
            )
            if not self.run(insert, event | {"data": json.dumps(data)}).rowcount:
                return
        self._copies.append(event | {"data": data})
        if self.trouble or not self._in_transaction:
            self._write_copies()

    def once(self, *key: object) -> bool:
        """True for the first call that asks about this key, also when that call is run again."""
        name = json.dumps(key, default=str)
        row = self.one("SELECT call FROM once WHERE key = ?", [name])
        if row:
            return bool(row["call"] == self.call)
        return bool(self.run("INSERT OR IGNORE INTO once VALUES (?, ?, ?)", [name, self.call, time.time()]).rowcount)

    def _write_copies(self) -> None:
        copies, self._copies = self._copies, []
        if copies and not self._dry_run:
            lines = "".join(json.dumps(event) + "\n" for event in copies)
            try:
                files.append_lines(self.folder / "stream" / time.strftime("%Y-%m-%d.jsonl"), lines.encode())
            except OSError as error:
                self.trouble = self.trouble or self._explain(error)

    def _execute(self, sql: str, params: Params) -> tuple[sqlite3.Cursor, list[Row]]:
        give_up = time.monotonic() + self._patience
        while not self.trouble:
            try:
                cursor = self._connected().execute(sql, params)
                return cursor, cursor.fetchall()
            except UnicodeEncodeError:
                params = _storable(params)
            except StoreError as error:
                self.trouble = error
            except (sqlite3.DatabaseError, OSError) as error:
                if self._is_statements_fault(error):
                    raise
                if database.code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    self.trouble = self._explain(error)
                time.sleep(0.001)
        raise self.trouble

    def _is_statements_fault(self, error: Exception) -> bool:
        code = database.code_of(error)
        if code == sqlite3.SQLITE_ERROR:  # also what a missing table or a bad header gives
            return database.is_sound(self.folder / database.NAME, thorough=False)
        return isinstance(error, sqlite3.Error) and code in (0, sqlite3.SQLITE_CONSTRAINT)

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None or not database.is_open(self._connection):  # another Store may have reopened it
            absent = self._dry_run and not (self.folder / database.NAME).exists()
            self._connection = database.in_memory() if absent else database.connect(self.folder)
        if self._dry_run and not self._connection.in_transaction:
            self._connection.execute("BEGIN IMMEDIATE")
        return self._connection

    def _explain(self, error: Exception) -> StoreError:
        path, code = tilde(self.folder / database.NAME), database.code_of(error)
        if database.is_damage(error):
            with suppress(OSError):
                if not self._dry_run and (aside := database.set_aside(self.folder)):
                    return StoreError(f"{path} was damaged. It is kept as {aside.name}, and a new one takes its place.")
            return StoreError(f"{path} is damaged. Run `handrail doctor`.")
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(f"{path} is locked by another program. Close that program.")
        reason = error.strerror if isinstance(error, OSError) else error
        return StoreError(
            f"Cannot write {tilde(self.folder)} ({reason}). Check that the disk has room and that you may write there; "
            "inside a client's sandbox, add that folder to its writable ones."
        )


def _storable(params: Params) -> Params:
    """SQLite takes only UTF-8, and a path need not be."""

    def escaped(value: Any) -> Any:
        return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value

    if isinstance(params, Mapping):
        return {name: escaped(value) for name, value in params.items()}
    return [escaped(value) for value in params]
