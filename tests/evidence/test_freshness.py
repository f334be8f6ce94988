import json
import subprocess
import time
from datetime import timedelta
from pathlib import Path

import pytest
from freezegun import freeze_time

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
        ("touch b && pytest && git -c user.name=T -c user.email=t@example.com commit --allow-empty -m x", True),
        ("pytest --junitxml /dev/null --basetemp ~/tmp", True),
        ("pytest && echo x > a.txt", False),
        ("pytest && sed -i s/one/1/ a.txt", False),
        ("pytest && echo x | tee a.txt", False),
        ("pytest && generate", False),
        ("pytest && git rm -q a.txt", False),
        ("generate & pytest", False),
        ("make test format", False),
        ("make -j 2 test lint V=1", True),
        ("pytest -q ~/tmp", False),
        ("npm --prefix=../tmp test", False),
        ("pytest linked", False),
        ("handrail verify -- sh -c 'pytest && generate'", False),
        ("handrail verify -- sh -c 'pytest && sed -i s/one/1/ a.txt'", False),
        ("handrail verify -- sh -c 'generate && pytest > out.log'", True),
    ],
)
def test_the_rest_of_the_call_may_spoil_a_pass(hooks, listed, project, command, fresh):
    hooks.stub("generate", "echo x >> a.txt")
    hooks.stub("make", "echo x >> a.txt")
    hooks.stub("handrail", 'shift 2; exec "$@"')  # as in a sandbox, where it records nothing
    if "linked" in command:
        git(project, "worktree", "add", "-q", "linked")
    hooks.shell(command)
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", fresh)]


def test_a_fixer_spoils_the_checks_before_it(hooks, listed):
    hooks.stub("ruff", "echo x >> a.txt")
    hooks.shell("pytest && ruff check --fix")
    assert [row["fresh"] for row in listed()] == [True, False]


@pytest.mark.parametrize(("commit_hook", "fresh"), [("true", True), ("echo x >> a.txt", False), ("rm a.txt", False)])
def test_what_ran_after_a_check_spoils_it_only_if_files_changed(hooks, listed, project, commit_hook, fresh):
    git(project, "config", "core.hooksPath", hooks.stub("pre-commit", commit_hook).parent)
    time.sleep(0.03)
    hooks.shell("pytest && git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m x")
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", fresh)]


@pytest.mark.parametrize(("written", "fresh"), [("a.txt", False), ("new.py", False), ("junit.xml", True), ("", True)])
def test_another_sessions_script_may_change_files_during_a_run(hooks, listed, written, fresh):
    hooks.stub("generate", 'test -z "$1" || echo x >> "$1"')
    time.sleep(0.03)
    hooks.before_shell("pytest", tool_use_id="t1")
    hooks.shell(f"generate {written}", session_id="s2")
    hooks.send("claude/PostToolUse.bash_exit0", tool_use_id="t1")
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", fresh)]


def test_a_file_that_is_formatted_after_the_call_is_not_the_one_tested(hooks, listed):
    hooks.stub("tidy", 'echo tidy > "$1"')
    hooks.configure('format.custom = [{ path = "*.txt", run = ["tidy"] }]')
    hooks.shell("echo x > a.txt && pytest")
    assert listed()[0]["stale_because"] == "a formatter rewrote a file after it"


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
def test_a_codex_result_collected_late_is_stale_if_a_file_changed_meanwhile(hooks, listed, home, project, busy):
    hooks.before_shell("pytest", "codex", tool_use_id="call_0002")
    time.sleep(0.03)
    ended = time.time()
    if busy:
        (project / "a.txt").write_text("saved in an editor")
    item = {"id": "call_0002", "status": "completed", "exit_code": 0}
    row = {"type": "item_completed", "item": item, "completed_at_ms": int(ended * 1000)}
    (home / "rollout-1.jsonl").write_text(json.dumps({"payload": row}))
    with freeze_time(timedelta(seconds=10)):
        hooks.send("codex/PostToolUse.bash_exit0", transcript_path=str(home / "rollout-1.jsonl"))
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", not busy)]


@pytest.mark.parametrize("later", ["pytest", "pytest tests/test_a.py"])
def test_a_later_failure_supersedes_a_pass(hooks, listed, later):
    hooks.shell("pytest -q")
    hooks.shell("ruff check fail")
    assert listed()[-1]["fresh"]
    hooks.send("claude/PostToolUseFailure.bash_exit1", session_id="s2", tool_input={"command": later})
    assert listed()[-1]["stale_because"] == f"`{later}` failed after it"


@pytest.mark.parametrize(
    ("passed", "failed", "fresh"),
    [
        ("go test ./...", "go test -run TestA ./cart", False),
        ("pytest tests", "pytest", False),
        ("npm run test:unit", "npm run test:unit -- cart", False),
        ("npm run test:unit", "npm run test:e2e", True),
        ("go vet ./...", "go test ./...", True),
    ],
)
def test_a_later_failure_with_other_arguments_supersedes_it_too(hooks, listed, passed, failed, fresh):
    hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": passed})
    hooks.send("claude/PostToolUseFailure.bash_exit1", tool_input={"command": failed})
    assert [(row["result"], row["fresh"]) for row in listed()] == [("fail", True), ("pass", fresh)]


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


@pytest.mark.parametrize(
    ("also", "fresh"),
    [("true", True), ("echo x > a.txt", False), ("rm a.txt", False), ("touch b.py", False), ("echo x > b.log", False)],
)
def test_a_background_checks_reports_leave_it_fresh(hooks, listed, project, also, fresh):
    (project / "b.log").write_text("a fixture")
    git(project, "add", "b.log")
    run = Background(hooks)
    reports = "mkdir __pycache__; touch __pycache__/a.pyc .coverage test-output.txt"
    subprocess.run(f"{reports}; {also}", shell=True, check=True)
    hooks.shell("true")
    (project / "coverage.xml").write_text("x")
    run.announce()
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", fresh)]


def test_a_change_during_a_background_run_spoils_it_even_if_undone(hooks, listed, project):
    run = Background(hooks)
    time.sleep(0.03)
    for text in ("stashed", "one\ntwo\n"):
        (project / "a.txt").write_text(text)
    run.announce()
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", False)]
