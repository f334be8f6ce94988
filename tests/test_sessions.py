import os
import time

from freezegun import freeze_time

from handrail import sessions, upkeep
from handrail.context import Context
from handrail.store import Store


def row(hooks, name="s1"):
    return Store(hooks.state).one("SELECT * FROM sessions WHERE id = ?", [name])


def test_a_session_is_followed_through_a_turn(hooks, project):
    hooks.before_shell("TOKEN=hunter2hunter2 ls\n-l")
    session = row(hooks)
    assert (session["state"], session["last_action"]) == ("working", "TOKEN=[redacted] ls -l")
    assert (session["project"], session["pid"]) == (str(project), os.getpid())
    hooks.before_write(".env")
    assert row(hooks)["state"] == "waiting"
    hooks.send("claude/Stop")
    assert [session["state"] for session in sessions.live(Store(hooks.state))] == ["idle"]
    hooks.send("claude/SessionEnd.other")
    assert sessions.live(Store(hooks.state)) == []


def test_clear_carries_the_actor_on(hooks):
    hooks.before_shell("ls")
    hooks.send("claude/SessionEnd.clear")
    hooks.send("claude/SessionStart.clear", session_id="s2")
    hooks.send("claude/SessionStart.compact", session_id="s2")
    hooks.send("claude/SessionStart.startup_interactive", session_id="s3")
    assert (row(hooks, "s2")["actor"], row(hooks, "s3")["actor"]) == ("s1", "s3")


def test_upkeep_drops_only_what_is_old(hooks):
    with freeze_time("2020-01-01"):
        hooks.write("old.txt", session_id="old")
    os.utime(hooks.state / "stream/2020-01-01.jsonl", (0, 0))
    Store(hooks.state).run("UPDATE sessions SET pid_started = -100")
    hooks.write("new.txt")
    upkeep.prune(None, Context())
    assert [event["path"] for event in hooks.events("file_changed")] == ["new.txt"]
    assert (row(hooks, "old"), row(hooks)["ended"]) == (None, None)
    assert [file.stem for file in (hooks.state / "stream").iterdir()] == [time.strftime("%Y-%m-%d")]
