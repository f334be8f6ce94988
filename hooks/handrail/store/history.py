"""The latest events, found through the indexes however many are stored."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import product

from handrail.store import Row, Store


def kinds_stored(store: Store) -> list[str]:
    return list(_distinct(store, "kind"))


def latest(store: Store, limit: int, kinds: list[str], project: str | None, session: str | None) -> list[Row]:
    """Newest first. `session` is an id or its end."""
    slices: list[tuple[str, str | None]]
    if session:
        ids = store.all("SELECT id FROM sessions WHERE substr(id, -length(?1)) = ?1", [session])
        column, slices = "session_id", list(product(kinds, {session, *(row["id"] for row in ids)}))
    elif project:
        column, slices = "project", list(product(kinds, [project]))
    else:
        column, slices = (
            "project",
            [(kind, each) for kind in kinds for each in (None, *_distinct(store, "project", kind))],
        )
    query = f"SELECT id FROM events WHERE kind = ? AND {column} IS ? ORDER BY id DESC LIMIT ?"
    newest = nlargest(limit, (row["id"] for pair in slices for row in store.all(query, [*pair, limit])))
    return [row for number in newest for row in store.all("SELECT * FROM events WHERE id = ?", [number])]


def _distinct(store: Store, column: str, kind: str | None = None) -> Iterator[str]:
    """Hop from each value to the next, where SELECT DISTINCT would read the whole index."""
    query = f"SELECT min({column}) FROM events WHERE {column} > :last" + (" AND kind = :kind" if kind else "")
    last = ""
    while last := store.all(query, {"last": last, "kind": kind})[0][0]:
        yield last
