import json
import os
import subprocess

import pytest
from freezegun import freeze_time

from handrail.context import Context
from handrail.journal import drafts, folding, idle
from handrail.store import Store
from tests.journal import rows
from tests.support import wait_for

IDLE = "claude/Notification.idle_prompt"


@pytest.fixture
def transcript(hooks, home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_IDLE_WAIT", "0")
    path = str(rows.append(home, "s1", rows.turn()))
    hooks.send("claude/UserPromptSubmit.typed", transcript_path=path)
    return path


@pytest.fixture
def wakes(hooks, transcript):
    def send(clock="12:00", **fields):
        with freeze_time(f"2099-01-04 {clock}"):
            answer = hooks.send(IDLE, transcript_path=transcript, **fields)
        return answer.stderr.decode() if answer.status == 2 else ""

    return send


def test_it_wakes_once_per_quiet_spell(wakes, home):
    assert "/handrail-checkpoint" in wakes()
    rows.append(home, "s1", [rows.prompt("<task-notification>x", promptSource="system"), rows.said("No.")])
    assert not wakes()
    rows.append(home, "s1", rows.turn())
    assert wakes()


def test_it_needs_a_prompt_since_the_fold_mark(wakes, home, transcript):
    folding.fold(Context(), str(drafts.draft(Context(), "s1", transcript)))
    rows.append(home, "s1", [rows.prompt("<command-name>/handrail-checkpoint</command-name>"), rows.said("Made.")])
    assert not wakes()
    rows.append(home, "s1", [rows.prompt("More")])
    assert wakes()


@pytest.mark.parametrize("setting", ["HANDRAIL_ROLE=x", "HANDRAIL_HEADLESS=1", "CLAUDE_CODE_SESSION_ATTENDED=0"])
def test_only_a_persons_session_waits(wakes, monkeypatch, setting):
    monkeypatch.setenv(*setting.split("="))
    monkeypatch.setenv("HANDRAIL_IDLE_WAIT", "1000")
    assert not wakes()


def test_other_notifications_do_not_wake(wakes):
    assert not wakes(notification_type="permission_prompt")


@pytest.mark.parametrize(
    ("close", "clock", "expected"),
    [
        ("00:30", "23:59", True),
        ("00:30", "00:00", False),
        ("00:30", "04:29", False),
        ("00:30", "04:30", True),
        ("22:00", "21:59", True),
        ("22:00", "22:00", False),
    ],
)
def test_not_at_night(wakes, hooks, close, clock, expected):
    hooks.configure(f'day.close = "{close}"')
    assert bool(wakes(clock)) == expected


def test_the_test_switch_asks_for_pong(wakes, monkeypatch):
    monkeypatch.setenv("HANDRAIL_IDLE_TEST", "1")
    assert wakes() == idle.TEST


@pytest.fixture
def waiter(hooks, transcript):
    """Starts the real script, and returns once it is waiting."""
    started = []

    def start(seconds, **env):
        environ = os.environ | rows.noon() | {"HANDRAIL_IDLE_WAIT": str(seconds)} | env
        process = subprocess.Popen(
            [hooks.script("idle")], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environ
        )
        started.append(process)
        with process.stdin:
            process.stdin.write(json.dumps(hooks.payload(IDLE, transcript_path=transcript)).encode())
        wait_for(lambda: Store(hooks.state).one("SELECT 1 FROM idle_waiters WHERE call LIKE ?", [f"%-{process.pid:x}"]))
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_the_newest_waiter_replaces_the_one_before(waiter):
    first, second = waiter(600), waiter(0.2)
    assert (first.wait(20), second.wait(20)) == (0, 2)


def test_a_conversation_that_moves_is_not_woken_but_its_next_quiet_spell_is(waiter, home):
    first = waiter(2)
    rows.append(home, "s1", [rows.said("Still here.")])
    assert (first.wait(20), waiter(0).wait(20)) == (0, 2)


@pytest.mark.parametrize(
    ("event", "session"), [("SessionEnd.clear", "s1"), ("SessionStart.clear", "s2"), ("UserPromptSubmit.typed", "s1")]
)
def test_a_clear_or_a_new_turn_ends_the_wait(waiter, hooks, event, session):
    waiting = waiter(600)
    hooks.send(f"claude/{event}", session_id=session)
    assert waiting.wait(20) == 0


def test_the_wait_ends_with_its_client(waiter):
    with subprocess.Popen(["sleep", "600"]) as client:
        try:
            waiting = waiter(600, CLAUDE_PID=str(client.pid))
        finally:
            client.kill()
    assert waiting.wait(20) == 0


def test_switching_off_during_the_wait_counts(waiter, hooks):
    waiting = waiter(2)
    (hooks.state / "idle-off").touch()
    assert waiting.wait(20) == 0
