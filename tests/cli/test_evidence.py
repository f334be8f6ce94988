import hashlib
import json
import subprocess
import sys

import pytest

from tests.support import wait_for

HANDRAIL = [sys.executable, "-m", "handrail"]


def listed(cli):
    return json.loads(cli("evidence", "--json").stdout)


def test_verify_passes_output_and_status_through_and_records_them(cli, hooks):
    hooks.stub("suite", r"printf 'out\377'; sleep 0.05; printf err >&2; exit 3")
    done = subprocess.run([*HANDRAIL, "verify", "--", "suite", "--all"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, b"out\xff", b"err")
    (row,) = listed(cli)
    assert (row["command"], row["result"], row["exit_code"], row["fresh"]) == ("suite --all", "fail", 3, True)
    assert row["output_sha256"] == hashlib.sha256(b"out\xfferr").hexdigest()
    assert "out\ufffderr" in cli("evidence", "1").stdout


@pytest.mark.parametrize("argv", [["pytest", "--collect-only"], ["sh", "-c", "pytest | cat"]])
def test_verify_is_not_fooled_either(cli, hooks, argv):
    hooks.stub("pytest", "true")
    result = cli("verify", "--", *argv)
    assert result.exit_code == 0 and "does not count" in result.stderr
    assert [row["result"] for row in listed(cli)] == ["unknown"]


def test_verify_names_a_missing_program(cli, project):
    result = cli("verify", "--", "pytest -q")
    assert result.exit_code == 127 and "sh -c" in result.stderr


def test_verify_passes_a_signal_on(cli, hooks, home):
    hooks.stub("suite", f"touch {home}/started; exec sleep 60")
    with subprocess.Popen([*HANDRAIL, "verify", "--", "suite"]) as process:
        wait_for((home / "started").exists)
        process.terminate()
    assert process.returncode == 143
    assert [row["result"] for row in listed(cli)] == ["unknown"]


@pytest.mark.parametrize("writable", [True, False])
@pytest.mark.parametrize(("status", "result"), [(0, "pass"), (4, "fail")])
def test_a_shell_call_of_verify_is_recorded_exactly_once(cli, hooks, home, writable, status, result):
    (home / "sandbox.toml").write_text(f'paths.state = "{home}/sandbox.toml/state"')
    sandbox = "" if writable else f"HANDRAIL_CONFIG={home}/sandbox.toml"
    hooks.stub("handrail", f'CLAUDE_CODE_SESSION_ID=s1 {sandbox} exec {sys.executable} -m handrail "$@"')
    hooks.stub("suite", f"exit {status}")
    cli("claim", "a.txt", session="s1")
    hooks.shell("handrail verify -- suite")
    (row,) = listed(cli)
    assert (row["command"], row["result"], row["exit_code"], row["claim_id"]) == ("suite", result, status, 1)
    assert ("Cannot write" in row["excerpt"]) != writable


def test_verify_in_the_background_replaces_the_hooks_record_of_its_launch(cli, hooks):
    hooks.stub("pytest", "true")
    hooks.send("claude/PostToolUse.bash_background", tool_input={"command": "handrail verify -- pytest"})
    cli("verify", "--", "pytest", session="s1")
    hooks.send("claude/UserPromptSubmit.background_bash_finished")
    assert [row["result"] for row in listed(cli)] == ["pass"]
