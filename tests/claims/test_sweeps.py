import json
from datetime import timedelta

import pytest
from freezegun import freeze_time

from handrail.claims import steps
from handrail.clients import payloads
from handrail.context import Context
from tests.support import git

SWEEPING = [
    "git stash",
    "git stash push -m wip",
    "git stash -- a.txt",
    "git stash -u -- new.txt",
    "git stash save mine.txt",
    "git checkout .",
    "git checkout HEAD -- a.txt",
    "git checkout -f main",
    "git switch --discard-changes main",
    "git restore '*.txt'",
    "git reset --hard",
    "git clean -fd",
    "cd sub && git stash",
    "cd / && git -C {project} stash",
    'git checkout -- "$(cat list)"',
]
HARMLESS = [
    "git stash list",
    "git stash pop",
    "git stash push mine.txt",
    "git stash -- new.txt",
    "git checkout -b topic",
    "git checkout main",
    "git checkout -- mine.txt",
    "git restore --staged a.txt",
    "git reset HEAD",
    "git clean -n",
    "git clean -fX",
    "cd sub && git clean -f",
    "ssh host git stash",
    "echo git stash",
    "git",
]


def ask(hooks, command, session="s2"):
    payload = hooks.payload("claude/PreToolUse.bash", session_id=session, tool_input={"command": command})
    event = payloads.parse(json.dumps(payload).encode())
    context = Context(event)
    reply = steps.check(event, context)
    assert context.irreversible == (reply.decision == "ask")
    return reply.reason


@pytest.fixture
def shared(hooks, project):
    (project / "sub").mkdir()
    (project / "mine.txt").write_text("x")
    git(project, "add", "mine.txt")
    git(project, "commit", "-qm", "Mine")
    hooks.write("a.txt")
    hooks.write("new.txt")
    hooks.write("mine.txt", session_id="s2")


def test_only_commands_that_reach_their_files_need_the_person(hooks, shared, project):
    held = [command for command in SWEEPING + HARMLESS if ask(hooks, command.replace("{project}", str(project)))]
    assert held == SWEEPING
    assert "1 uncommitted file of another live session (s1): a.txt." in ask(hooks, "git stash")
    assert hooks.before_shell("git stash", session_id="s2").decision == "ask"


def test_committed_work_and_ended_sessions_do_not_count(hooks, shared, project):
    git(project, "commit", "-qm", "Theirs", "a.txt")
    assert not ask(hooks, "git stash")
    assert ask(hooks, "git stash -u")
    hooks.send("claude/SessionEnd.other")
    assert not ask(hooks, "git stash -u")


def test_work_outlasts_its_lease(hooks, shared):
    with freeze_time("2099-01-01"):
        assert ask(hooks, "git stash")


@pytest.mark.parametrize(("since", "decision"), [("own", None), ("theirs too", "ask"), ("unrecorded", "ask")])
def test_a_file_is_no_longer_theirs_once_they_have_committed_it(hooks, project, since, decision):
    hooks.write("shared é.txt", session_id="s7")
    git(project, "add", "shared é.txt")
    git(project, "commit", "-qm", "Theirs")
    with freeze_time(timedelta(seconds=5)):
        if since == "theirs too":
            hooks.write("shared é.txt", "more", session_id="s7")
        if since != "unrecorded":
            hooks.write("shared é.txt", "mine", session_id="s8")
        (project / "shared é.txt").write_text("changed")
        answer = hooks.before_shell("git stash push 'shared é.txt'", session_id="s8")
    assert answer.decision == decision
