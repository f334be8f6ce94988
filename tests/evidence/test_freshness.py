import json
import time
from pathlib import Path

import pytest

from tests.support import git


def test_any_change_makes_evidence_stale_and_a_commit_does_not(hooks, listed, project):
    hooks.write("b.txt")
    hooks.shell("pytest")
    git(project, "add", ".")
    git(project, "commit", "-qm", "B")
    assert listed()[0]["fresh"]
    (project / "a.txt").write_text("one\nTWO\n")
    assert listed()[0]["stale_because"] == "files have changed since"


@pytest.mark.parametrize(
    ("command", "fresh"),
    [
        ("echo x > a.txt && pytest", True),
        ("pytest > out.log 2>&1 && tail -1 out.log", True),
        ("set -o pipefail; pytest | tee out.log", True),
        ("pytest && git add -A && git status", True),
        ("pytest --junitxml /dev/null --basetemp ~/tmp", True),
        ("pytest && echo x > a.txt", False),
        ("pytest && sed -i s/one/1/ a.txt", False),
        ("pytest && echo x | tee a.txt", False),
        ("pytest && generate", False),
        ("pytest && git checkout -q -b other", False),
        ("generate & pytest", False),
        ("pytest -q ~/tmp", False),
        ("npm --prefix=../tmp test", False),
        ("pytest linked", False),
        ("handrail verify -- sh -c 'pytest && generate'", False),
        ("handrail verify -- sh -c 'pytest && sed -i s/one/1/ a.txt'", False),
        ("handrail verify -- sh -c 'generate && pytest > out.log'", True),
    ],
)
def test_the_rest_of_the_call_may_spoil_a_pass(hooks, listed, project, command, fresh):
    hooks.stub("generate", "true")
    hooks.stub("handrail", 'shift 2; exec "$@"')  # as in a sandbox, where it records nothing
    if "linked" in command:
        git(project, "worktree", "add", "-q", "linked")
    hooks.shell(command)
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", fresh)]


def test_a_fixer_spoils_the_checks_before_it(hooks, listed):
    hooks.shell("pytest && ruff check --fix")
    assert [row["fresh"] for row in listed()] == [True, False]


def test_files_that_the_check_wrote_leave_it_fresh(hooks, listed):
    hooks.stub("pytest", "echo x > report.xml")
    hooks.shell("pytest")
    assert listed()[0]["fresh"]


def test_an_edit_recorded_during_the_run_makes_it_stale(hooks, listed):
    hooks.before_shell("pytest", tool_use_id="t1")
    hooks.write("a.txt", session_id="s2")
    hooks.send("claude/PostToolUse.bash_exit0", tool_use_id="t1")
    assert listed()[0]["stale_because"] == "a file was edited while it ran"


@pytest.mark.parametrize("busy", [False, True])
def test_a_codex_result_collected_late_is_stale_if_the_agent_went_on(hooks, listed, home, busy):
    hooks.before_shell("pytest", "codex", tool_use_id="call_0002")
    if busy:
        hooks.before_shell("./generate", "codex", tool_use_id="call_0003")
    item = {"id": "call_0002", "status": "completed", "exit_code": 0}
    row = {"type": "item_completed", "item": item, "completed_at_ms": int(time.time() - 10) * 1000}
    (home / "rollout-1.jsonl").write_text(json.dumps({"payload": row}))
    hooks.send("codex/PostToolUse.bash_exit0", transcript_path=str(home / "rollout-1.jsonl"))
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", not busy)]


@pytest.mark.parametrize("later", ["pytest", "pytest tests/test_a.py"])
def test_a_later_failure_supersedes_a_pass(hooks, listed, later):
    hooks.shell("pytest -q")
    hooks.shell("ruff check fail")
    assert listed()[-1]["fresh"]
    hooks.send("claude/PostToolUseFailure.bash_exit1", session_id="s2", tool_input={"command": later})
    assert listed()[-1]["stale_because"] == f"`{later}` failed after it"


class Background:
    def __init__(self, hooks):
        self.hooks = hooks
        hooks.before_shell("pytest slow 1", tool_use_id="toolu_0012")
        hooks.send("claude/PostToolUse.bash_background")
        self.file = Path(hooks.payload("claude/PostToolUse.bash_background")["tool_response"]["backgroundOutputPath"])
        self.file.parent.mkdir(parents=True)
        self.file.write_text("collecting\n")

    def announce(self, status="completed", summary='"pytest slow 1" completed (exit code 0)'):
        name = "claude/UserPromptSubmit.background_bash_finished"
        prompt = self.hooks.payload(name)["prompt"].replace(">failed<", f">{status}<")
        self.hooks.send(name, prompt=prompt.replace('"pytest slow 1" failed with exit code 1', summary))


@pytest.mark.parametrize(
    ("status", "summary", "expected"),
    [
        ("completed", '"x" completed (exit code 0)', ("pass", 0)),
        ("failed", '"exit code 0" failed with exit code 2', ("fail", 2)),
        ("killed", '"completed (exit code 0)" was stopped', ("unknown", None)),
    ],
)
def test_a_background_result_is_filled_in(hooks, listed, status, summary, expected):
    Background(hooks).announce(status, summary)
    (row,) = listed()
    assert ((row["result"], row["exit_code"]), row["fresh"], row["excerpt"]) == (expected, True, "collecting\n")


def test_a_background_result_is_read_from_its_file_with_no_notification(hooks, listed):
    run = Background(hooks)
    assert listed()[0]["result"] == "unknown"
    run.file.write_text("3 passed\n\n[exited with code 0]\n")
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", True)]


def test_a_change_during_a_background_run_spoils_it_even_if_undone(hooks, listed, project):
    run = Background(hooks)
    (project / "b.txt").write_text("x")
    hooks.shell("true")
    (project / "b.txt").unlink()
    run.announce()
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", False)]
