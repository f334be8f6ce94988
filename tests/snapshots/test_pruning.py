import json
import os
import random
import subprocess
import sys
import time

from freezegun import freeze_time

from handrail.trees import records, scan
from tests.snapshots.disk import put
from tests.support import git

MB = 1 << 20


def session(hooks, name, live=False):
    put(hooks.project, {"data": random.Random(name).randbytes(MB)})
    hooks.before_shell("ls", session_id=name)
    if not live:
        hooks.send("claude/SessionEnd.other", session_id=name)


def prune(cli, *args):
    return json.loads(cli("snapshot", "prune", "--json", *args).stdout)


def test_age_spares_live_sessions_and_snapshots_taken_by_hand(hooks, cli, take, listed, restore):
    with freeze_time("2020-01-01", tick=True):
        take()
        session(hooks, "ended")
        session(hooks, "live", live=True)
    hooks.before_shell("ls", session_id="live")
    hooks.settle()
    assert len(prune(cli)["removed"]) == 1
    assert [each["session_id"] for each in listed()] == ["live", None]
    restore(listed()[1]["id"])


def test_size_takes_the_oldest_first_and_frees_their_room(hooks, cli, take, listed, restore):
    hooks.configure("[snapshots]\nmax_total_mb = 4\n[drafts]\nenabled = false\n")
    take()
    for name in "abcde":
        session(hooks, name)
    result = prune(cli)
    assert [each["session_id"] for each in listed()] == ["e", "d", "c", None]
    assert result["bytes"] < 4 * MB < result["bytes"] + result["freed_bytes"]
    restore(listed()[2]["id"])
    assert (hooks.project / "data").read_bytes() == random.Random("c").randbytes(MB)


def test_linked_packs_are_free_until_the_project_drops_them(hooks, project, cli, take, restore, monkeypatch):
    put(project, {"history": random.Random(1).randbytes(MB)})
    for args in (
        ("add", "."),
        ("commit", "-qm", "Add"),
        ("rm", "-q", "history"),
        ("commit", "-qm", "Drop"),
        ("gc", "-q"),
    ):
        git(project, *args)
    monkeypatch.setattr(scan, "MANY_FILES", 0)
    monkeypatch.setattr(records, "settled_before", lambda: time.time() + 9)
    name = take()
    assert prune(cli)["bytes"] < MB / 10
    git(project, "commit", "--allow-empty", "-qm", "More")
    git(project, "gc", "-q")
    assert prune(cli)["freed_bytes"] > MB * 0.9
    (project / "a.txt").unlink()
    restore(name)
    assert (project / "a.txt").read_text() == "one\ntwo\n"


def test_leftovers_are_swept_and_an_empty_store_goes(hooks, cli, take):
    name = take()
    (store,) = hooks.state.glob("snapshots/*.git")
    put(store, {"objects/.1-a.handrail-tmp": "x"})
    prune(cli)
    assert not list(store.rglob("*.handrail-tmp"))
    assert prune(cli, name)["bytes"] == 0
    assert os.listdir(store.parent) == ["locks"]


def test_sweeping_beside_new_snapshots_takes_nothing_that_they_need(hooks, project, cli, take):
    loop = (
        "from handrail.context import Context\nfrom handrail.snapshots.pruning import prune\nwhile 1: prune(Context())"
    )
    previous = take()
    (store,) = hooks.state.glob("snapshots/*.git")
    with subprocess.Popen([sys.executable, "-c", loop]) as sweeper:
        try:
            for turn in range(60):
                put(project, {"dir/file": str(turn % 3)})
                name = take()
                (store / "refs" / "snapshots" / previous).unlink()
                assert git(store, "show", f"snapshots/{name}:dir/file") == str(turn % 3)
                previous = name
            assert sweeper.poll() is None
        finally:
            sweeper.kill()
