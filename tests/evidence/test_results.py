import hashlib
import json

import pytest

from tests.support import RECORDED, make_repository

PAYLOADS = {
    "claude/PostToolUse.bash_background": ("unknown", None),
    "claude/PostToolUse.bash_diff_exit1": None,
    "claude/PostToolUse.bash_exit0": ("pass", 0),
    "claude/PostToolUse.bash_exit0_200kb": ("pass", 0),
    "claude/PostToolUse.bash_failing_pytest_and_grep": ("fail", None),
    "claude/PostToolUse.bash_failing_pytest_or_true": ("fail", None),
    "claude/PostToolUse.bash_failing_pytest_piped_to_tail": ("fail", None),
    "claude/PostToolUse.bash_grep_no_match": None,
    "claude/PostToolUse.bash_in_subagent": ("pass", 0),
    "claude/PostToolUse.bash_timeout_moved_to_background": ("unknown", None),
    "claude/PostToolUseFailure.bash_exit1": ("fail", 1),
    "claude/PostToolUseFailure.bash_exit1_200kb": ("fail", 1),
    "claude/PostToolUseFailure.bash_exit5": ("fail", 5),
    "claude/PostToolUseFailure.bash_in_subagent": ("fail", 1),
    "claude/PostToolUseFailure.bash_timeout_background_disabled": ("unknown", None),
    # With no transcript, only the output can tell.
    "codex/PostToolUse.bash_exit0": ("unknown", None),
    "codex/PostToolUse.bash_exit1": ("fail", None),
    "codex/PostToolUse.bash_exit1_200kb": ("unknown", None),
    "codex/PostToolUse.bash_exit5": ("unknown", None),
    "codex/PostToolUse.bash_long_running_polled": ("fail", None),
}


def test_every_recorded_shell_payload_gives_the_right_result(hooks, listed):
    found = {}
    for file in (RECORDED / "payloads").glob("*/PostToolUse*.bash_*.json"):
        name = f"{file.parent.name}/{file.stem}"
        hooks.send(name, session_id=name)
        found[name] = None
    assert found | {row["session_id"]: (row["result"], row["exit_code"]) for row in listed()} == PAYLOADS


@pytest.mark.parametrize(
    ("command", "results"),
    [
        ("uv run pytest -q", ["pass"]),
        ("echo pytest", []),
        ("pytest --collect-only", []),
        ("pytest --help; ruff --version; npm test -v", []),
        ("PYTEST_ADDOPTS=--co pytest", []),
        ("pytest | tail -1", ["unknown"]),
        ("pytest; echo done", ["unknown"]),
        ("pytest fail >/dev/null || true", ["unknown"]),
        ("true || pytest", ["unknown"]),
        ("! pytest fail >/dev/null", ["unknown"]),
        ("pytest & wait", ["unknown"]),
        ("set -o pipefail; pytest | tail -1", ["pass"]),
        ("cd . && npm test fail", ["fail"]),
        ("cd nowhere; pytest", ["unknown"]),
        ("ruff check && pytest", ["pass", "pass"]),
        ("ruff check && pytest fail", ["unknown", "fail"]),
        ("ruff check fail && pytest", ["fail", "unknown"]),
        ("ruff check fail; pytest", ["fail", "pass"]),
        ("pytest && ls nothing", ["unknown"]),
        ("cd .. && pytest", []),
    ],
)
def test_a_pass_needs_the_checks_own_status(hooks, listed, command, results):
    hooks.shell(command)
    assert [row["result"] for row in reversed(listed())] == results


@pytest.mark.parametrize(
    "command",
    [
        *("ssh host pytest", "docker exec app pytest", "make -n test", "go test -list .", "pytest -qh"),
        *("MAKEFLAGS=i make test", "MAKEFLAGS='-j2 -n' make test", "./gradlew test -x test", "pytest -o addopts=--co"),
    ],
)
def test_a_run_elsewhere_or_of_nothing_is_no_evidence(hooks, listed, command):
    hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": command})
    assert listed() == []


def test_a_monitor_launch_is_no_pass(hooks, listed):
    hooks.send("claude/PostToolUse.monitor", tool_name="Bash", tool_input={"command": "pytest"})
    assert [row["result"] for row in listed()] == ["unknown"]


def test_a_run_in_another_project_is_evidence_there(hooks, listed, home, monkeypatch):
    other = make_repository(home / "other")
    hooks.shell("cd ../other && pytest")
    assert listed() == []
    monkeypatch.chdir(other)
    assert [(row["result"], row["fresh"]) for row in listed()] == [("pass", True)]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [("fail", 1)]),
        ({"exit_code": 0, "status": "completed"}, [("pass", 0)]),
        ({"exit_code": 0, "status": "declined"}, [("fail", None)]),
        ({"exit_code": 0, "status": "completed", "cwd": "file:///"}, []),
    ],
)
def test_codex_status_and_folder_come_from_its_transcript(hooks, listed, home, project, change, expected):
    rows = [json.loads(line) for line in (RECORDED / "transcripts/codex_headless.jsonl").read_text().splitlines()]
    for item in (row["payload"].get("item", {}) for row in rows):
        if item.get("id") == "call_0002":
            item |= {"cwd": project.as_uri()} | change
    transcript = home / "rollout-1.jsonl"
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"cut off": "call_0002"')
    hooks.send("codex/PostToolUse.bash_exit0", transcript_path=str(transcript))
    assert [(row["result"], row["exit_code"]) for row in listed()] == expected


def test_the_hash_covers_all_output_and_the_excerpt_keeps_its_redacted_end(hooks, listed, home):
    token = "ghp_" + "a1" * 18
    output = "line\n" * 60_000 + f"key {token}\n\x1b[32m3 passed\x1b[0m\n"
    (home / "all.txt").write_text(output)
    response = {"stdout": output[:30_000], "persistedOutputPath": str(home / "all.txt")}
    hooks.send("claude/PostToolUse.bash_exit0", tool_response=response, tool_input={"command": f"T={token} pytest"})
    (row,) = listed()
    assert row["output_sha256"] == hashlib.sha256(output.encode()).hexdigest()
    assert len(row["excerpt"]) == 4000 and row["excerpt"].endswith("key [redacted]\n3 passed\n")
    assert not any(token.encode() in file.read_bytes() for file in hooks.state.rglob("*") if file.is_file())


def test_the_agent_is_told_once_how_to_make_a_masked_run_count(hooks):
    assert "handrail verify --" in hooks.shell("pytest | tail -1").context
    assert "handrail verify" not in hooks.shell("pytest || true").context


def test_users_add_their_own_checks(hooks, listed):
    hooks.configure('evidence.extra_commands = ["run-* all"]')
    hooks.stub("run-suite", "true")
    hooks.shell("run-suite one && run-suite all")
    assert [(row["command"], row["result"]) for row in listed()] == [("run-suite one && run-suite all", "pass")]


@pytest.mark.parametrize("command", ["uv run suite", "python -m suite", "npx suite", "bash suite.sh", "./suite.sh"])
def test_a_users_check_may_be_named_as_it_is_typed(hooks, listed, command):
    hooks.configure(f'evidence.extra_commands = ["{command}"]')
    for text in (f"{command} -q", command.replace("suite", "other")):
        hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": text})
    assert [(row["command"], row["result"]) for row in listed()] == [(f"{command} -q", "pass")]


@pytest.mark.parametrize(
    "command", ["mise run lint", "pnpm vitest run", "./gradlew :app:test", "mvn clean verify", "python manage.py test"]
)
def test_the_usual_spellings_count(hooks, listed, command):
    hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": command})
    assert [row["result"] for row in listed()] == ["pass"]
