"""Payloads and transcripts that a script builds, with fewer or other fields than the clients'."""

import hashlib
import json

import pytest


def after(hooks, command="pytest", client="claude", **fields):
    hooks.send(f"{client}/PostToolUse.bash_exit0", tool_input={"command": command}, **fields)


@pytest.mark.parametrize("field", ["exit_code", "exitCode", "returncode"])
@pytest.mark.parametrize(
    ("code", "expected"), [(0, ("pass", 0)), (2, ("fail", 2)), (None, ("unknown", None)), (-9, ("unknown", None))]
)
def test_a_stated_exit_code_is_believed(hooks, listed, field, code, expected):
    after(hooks, tool_response={"stdout": "", field: code})
    assert [(each["result"], each["exit_code"]) for each in listed()] == [expected]


def test_bare_output_is_kept_and_is_no_pass(hooks, listed):
    after(hooks, tool_response="3 passed")
    [check] = listed()
    assert (check["result"], check["output_sha256"]) == ("unknown", hashlib.sha256(b"3 passed").hexdigest())


@pytest.mark.parametrize(("more", "result"), [({}, "pass"), ({"status": "in_progress"}, "unknown")])
def test_a_codex_row_needs_only_its_id_and_code(hooks, listed, home, more, result):
    row = {"type": "event_msg", "payload": {"type": "item_completed", "item": {"id": "c1", "exit_code": 0} | more}}
    (path := home / "rollout-1.jsonl").write_text(json.dumps(row) + "\n")
    after(hooks, client="codex", tool_use_id="c1", transcript_path=str(path))
    assert [each["result"] for each in listed()] == [result]


def test_verify_is_recorded_once_when_the_calls_start_was_not_seen(hooks, listed, cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    cli("verify", "--", "pytest")
    after(hooks, "handrail verify -- pytest", duration_ms=None)
    assert len(listed()) == 1
    after(hooks, "handrail verify -- pytest", duration_ms=None)  # this run could not write its own record
    assert len(listed()) == 2


def test_a_background_run_with_no_tool_use_id_is_known_by_its_task(hooks, listed):
    hooks.send("claude/PostToolUse.bash_background", tool_use_id=None)
    hooks.send("claude/UserPromptSubmit.background_bash_finished")
    assert [(each["result"], each["exit_code"]) for each in listed()] == [("fail", 1)]
