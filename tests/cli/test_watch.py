import json

import pytest

from handrail.store import Store


@pytest.fixture
def three(hooks):
    hooks.stub("pytest", "exit 1")
    hooks.write("a.txt")
    hooks.shell("pytest -q")
    hooks.before_shell("git stash", session_id="s2")
    hooks.before_shell("echo '[bold red]x[/] \x1b[2J\x1b]0;title\x07'", session_id="s3")
    hooks.send("claude/Stop", session_id="s3")
    Store(hooks.state).record("gate.held", "s3", None, "s3", {"summary": "[/oops] \x1b[1m"})


@pytest.mark.parametrize("columns", [80, 160])
def test_the_view_fits_and_stored_text_stays_text(cli, three, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    screen = cli("watch").stdout
    assert max(map(len, screen.splitlines())) <= columns
    assert "\x1b" not in screen and "\x07" not in screen
    for text in (
        "3 sessions",
        "working",
        "waiting for approval",
        "idle",
        "a.txt",
        "fail pytest -q",
        "[bold red]x[/]",
        "1 [/oops]",
    ):
        assert text in screen


def test_ended_sessions_leave_the_view(cli, hooks, three):
    hooks.send("claude/SessionEnd.other", session_id="s3")
    sessions = json.loads(cli("watch", "--json").stdout)
    assert [(each["id"], each["state"]) for each in sessions] == [("s1", "working"), ("s2", "waiting")]
