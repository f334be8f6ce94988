import json
import sys

import pytest

from tests.clients.drivers import bash, exec_command, seen, write


@pytest.fixture(autouse=True)
def wired(hooks):
    hooks.wire()
    hooks.stub("pytest", 'case "$*" in *slow*) sleep 1;; esac; case "$*" in *fail*) exit 3;; esac; echo 3 passed')


def results(cli):
    rows = reversed(json.loads(cli("evidence", "--json").stdout))
    return [(row["command"], row["result"], row["exit_code"]) for row in rows]


def test_claude_claims_checks_and_submits(claude, cli, project):
    steps = [
        bash("handrail claim T1 b.txt --verify pytest"),
        write(project / "b.txt"),
        bash("pytest fail"),
        bash("pytest fail && grep x a.txt"),
        bash("pytest | tail -1"),
        bash("handrail submit"),
        bash("handrail verify -- pytest -q"),
        bash("handrail submit"),
        "Done.",
    ]
    told = seen(claude.run(steps).requests)
    assert results(cli) == [
        ("pytest fail", "fail", 3),
        ("pytest fail && grep x a.txt", "unknown", None),
        ("pytest | tail -1", "unknown", None),
        ("pytest -q", "pass", 0),
    ]
    assert "hides its exit status" in told and "stays open" in told and "- **pass** `pytest -q`" in told
    assert "is in claim" not in told


def test_claude_background_results_arrive(claude, cli):
    launch = [bash("pytest slow", run_in_background=True), bash("pytest slow fail", run_in_background=True)]
    claude.run([*launch, bash("sleep 2"), "Done."])
    assert results(cli) == [("pytest slow", "pass", 0), ("pytest slow fail", "fail", 3)]


def test_claude_is_sent_back_once_by_the_stop_gate(claude, hooks):
    hooks.configure("evidence.stop_gate = true")
    told = seen(claude.run([bash("pytest fail"), "Done.", "Still done.", "Never said."]).requests)
    assert "`pytest fail`, failed (exit 3)" in told and "Still done." not in told


def test_codex_evidence_works_from_inside_its_sandbox(codex, cli):
    codex.trust()
    elsewhere = exec_command("pytest -v")
    elsewhere["input"]["workdir"] = "/usr"
    commands = [
        "pytest",
        "pytest fail",
        "handrail verify -- pytest -q",
        "handrail verify -- pytest fail",
        "handrail claim a.txt",
    ]
    # Scratch homes lie in the temporary folder, which the sandbox would otherwise leave writable.
    strict = [f"-csandbox_workspace_write.exclude_{name}=true" for name in ("slash_tmp", "tmpdir_env_var")]
    told = seen(codex.run([*map(exec_command, commands), elsewhere, "Done."], *strict).requests)
    assert results(cli) == [
        ("pytest", "pass", 0),
        ("pytest fail", "fail", 3),
        ("pytest -q", "pass", 0),
        ("pytest fail", "fail", 3),
    ]
    assert "inside a client's sandbox" in told and "hook will record this run instead" in told


def test_claude_announces_a_run_that_outlasted_its_timeout(claude, cli, hooks):
    hooks.stub("pytest", "sleep 4; echo 3 passed")
    steps = [bash("pytest", timeout=1000), "Waiting.", "Heard."]
    with claude.interactive(steps, "--allowedTools", "Bash") as (session, box):
        session.type("Run the tests.")
        session.expect("Heard.")
        assert "<task-notification>" in seen(box.requests())
    assert [event["result"] for event in hooks.events("evidence.recorded")] == ["unknown", "pass"]
    assert json.loads(cli("evidence", "--json").stdout)[0]["fresh"]


def test_claude_submits_a_real_background_run_with_no_claim_made(claude, hooks, project):
    hooks.stub("pytest", f'sleep 1; exec "{sys.executable}" -m pytest "$@"')
    steps = [
        write(project / "test_a.py", "def test_a():\n    assert True\n"),
        bash("pytest --junitxml=junit.xml > pytest.log", run_in_background=True),
        bash("until grep -q passed pytest.log; do sleep 0.1; done; sleep 1"),
        bash("handrail submit"),
        "Done.",
    ]
    told = seen(claude.run(steps).requests)
    assert "- `test_a.py`" in told and "- **pass** `pytest --junitxml" in told
