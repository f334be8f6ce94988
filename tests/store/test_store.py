import json
import sqlite3

import pytest

from handrail.errors import StoreError
from handrail.store import Store, database


def stream(folder):
    return [
        json.loads(line)["kind"] for file in (folder / "stream").glob("*") for line in file.read_text().splitlines()
    ]


def kinds(folder):
    return [row["kind"] for row in Store(folder).all("SELECT kind FROM events")]


def test_a_call_that_is_run_again_repeats_nothing_and_gets_the_same_answers(home):
    for _ in range(2):
        store = Store(home, call="same")
        store.record("a", None, None, None, {})
        store.record("a", None, None, None, {})
        assert store.once("note", 1)
    assert kinds(home) == stream(home) == ["a", "a"]
    assert not Store(home, call="other").once("note", 1)


def test_a_failed_transaction_leaves_nothing(home):
    store = Store(home)
    with pytest.raises(KeyError), store.transaction():
        store.record("a", None, None, None, {})
        raise KeyError
    assert kinds(home) == stream(home) == []


def test_a_dry_run_leaves_nothing(home):
    for _ in range(2):
        store = Store(home / "state", dry_run=True)
        store.record("a", None, None, None, {})
        assert store.one("SELECT kind FROM events")["kind"] == "a"
        store.finish()
        assert kinds(home / "state") == stream(home / "state") == []


def test_with_the_database_locked_an_event_still_reaches_the_stream(home):
    kinds(home)
    other = sqlite3.connect(home / database.NAME, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    store = Store(home, patience=0)
    store.record("a", None, None, None, {})
    with pytest.raises(StoreError, match="locked"):
        store.one("SELECT 1")
    other.close()
    assert stream(home) == ["a"]


def test_a_torn_stream_line_hides_no_later_one(home):
    Store(home).record("a", None, None, None, {})
    (file,) = (home / "stream").iterdir()
    file.write_bytes(file.read_bytes()[:20])
    Store(home).record("b", None, None, None, {})
    assert json.loads(file.read_text().splitlines()[-1])["kind"] == "b"
