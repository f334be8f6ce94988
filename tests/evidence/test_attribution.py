import json

import pytest


def test_evidence_goes_to_the_one_claim_or_the_pinned_one_and_is_never_a_guess(hooks, cli, listed, monkeypatch):
    def owner(command="pytest", **fields):
        hooks.shell(command, **fields)
        return listed()[0]["claim_id"]

    cli("claim", "T1", "a.txt", session="s1")
    assert (owner(), owner(session_id="s2")) == (1, None)
    cli("claim", "T2", "b.txt", session="s1")
    assert (owner(), owner("HANDRAIL_CLAIM_ID=2 pytest")) == (None, 2)
    monkeypatch.setenv("HANDRAIL_CLAIM_ID", "1")
    assert (owner(), owner(session_id="s2")) == (1, None)
    monkeypatch.setenv("HANDRAIL_ACTOR", "s1")
    assert owner(session_id="s3") is None


def test_a_launcher_pins_a_claim_made_before_the_session(hooks, cli, listed, monkeypatch):
    monkeypatch.setenv("HANDRAIL_ACTOR", "bot")
    cli("claim", "a.txt")
    hooks.shell("pytest")
    monkeypatch.setenv("HANDRAIL_CLAIM_ID", "1")
    hooks.shell("pytest")
    assert [row["claim_id"] for row in listed()] == [1, None]


def test_a_claim_keeps_its_evidence_over_clear(hooks, cli, listed):
    hooks.send("claude/SessionStart.compact")
    for old, new in (("s1", "s2"), ("s2", "s3")):
        cli("claim", f"{old}.txt", session=old)
        hooks.send("claude/SessionEnd.clear", session_id=old)
        hooks.send("claude/SessionStart.clear", session_id=new)
    hooks.shell("pytest", session_id="s3")
    assert listed()[0]["claim_id"] == 1


@pytest.mark.parametrize(
    ("required", "ran", "enough"),
    [
        ("pytest", "uv run pytest -xq --tb short", True),
        ("pytest", "NO_COLOR=1 python -m pytest", True),
        ("pytest", ".venv/bin/pytest", True),
        ("npm test", "npm run test", True),
        ("ruff check .", "ruff check", True),
        ("./check.sh all", "./check.sh all", True),
        ("cd sub && pytest", "cd sub && pytest -q", True),
        ("ruff check && pytest", "pytest && ruff check", True),
        ("docker exec app pytest", "docker exec app pytest", True),
        ("uv run --python 3.9 pytest", "uv run --python 3.9 pytest -q", True),
        ("pytest", "pytest tests/test_a.py", False),
        ("pytest", "pytest -k fast", False),
        ("pytest", "pytest --lf", False),
        ("pytest", "pytest $SET_IN_AN_EARLIER_CALL", False),
        ("pytest", "cd sub && pytest", False),
        ("pytest", "PYTEST_ADDOPTS='-k fast' pytest", False),
        ("pytest", "ssh host pytest", False),
        ("pytest", "sub/pytest", False),
        ("pytest", "pytest | tail", False),
        ("jest", "pnpm --filter web exec jest", False),
        ("SLOW=1 pytest", "pytest", False),
        ("./check.sh", "sub/check.sh", False),
        ("ruff check && pytest", "pytest", False),
        ("docker exec app pytest", "docker exec other pytest", False),
        ("uv run --python 3.9 pytest", "uv run pytest", False),
    ],
)
def test_only_the_same_check_meets_a_requirement(hooks, cli, project, required, ran, enough):
    (project / "sub").mkdir()
    assert cli("claim", "a.txt", "--verify", required, session="s1").exit_code == 0
    hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": ran})
    assert json.loads(cli("submit", "--json", session="s1").stdout)["submitted"] == enough
