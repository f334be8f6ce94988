import pytest


def patch(hooks, body):
    return hooks.send(
        "codex/PreToolUse.apply_patch", tool_input={"command": f"*** Begin Patch\n{body}\n*** End Patch\n"}
    )


@pytest.mark.parametrize(
    "path",
    [
        *(".env", "api/.env.production", "secrets/db.txt", "certs/server.key", ".git/config", "src/../.env"),
        *(".handrail.toml", ".claude/settings.json", "../.claude/agents/handrail-action-gate.md", "../.ssh/config"),
        *("../.local/state/handrail/gate-off", "../.config/handrail/config.toml", "../.codex/hooks.json"),
    ],
)
def test_an_edit_to_a_protected_file_asks(hooks, path):
    answer = hooks.before_write(path)
    assert answer.decision == "ask"
    assert answer.reason.startswith("[handrail]")
    assert path in answer.reason or path.rpartition("/")[2] in answer.reason


@pytest.mark.parametrize("path", [".env.example", "src/env.py", ".gitignore", ".github/ci.yml", "id_rsa.pub"])
def test_other_edits_pass(hooks, path):
    assert hooks.before_write(path).decision is None


def test_a_symlink_is_followed(hooks, project):
    (project / "notes.txt").symlink_to(".env")
    assert hooks.before_write("notes.txt").decision == "ask"


def test_a_notebook_is_covered(hooks, project):
    tool_input = {"notebook_path": str(project / "secrets/a.ipynb"), "new_source": "x"}
    assert hooks.send("claude/PreToolUse.notebook_edit", tool_input=tool_input).decision == "ask"


@pytest.mark.parametrize(
    "body",
    [
        "*** Add File: b.txt\n+hi\n*** Add File: .env\n+A=1",
        "*** Delete File: .env",
        "*** Update File: a.txt\n*** Move to: secrets/a.txt\n@@\n-one\n+1",
    ],
)
def test_every_path_of_a_patch_counts_and_codex_gets_a_code(hooks, body):
    answer = patch(hooks, body)
    assert answer.decision == "deny"
    assert "handrail allow " in answer.reason


def test_the_hold_is_recorded_without_the_content(hooks):
    hooks.before_write(".env", "PLAIN=words-to-keep-private", permission_mode="dontAsk")
    (event,) = hooks.events("gate.held")
    assert (event["family"], event["target"], event["tier"]) == ("protected", "local", "ask")
    assert ".env" in event["summary"]
    assert b"words-to-keep-private" not in b"".join(file.read_bytes() for file in hooks.state.glob("state.db*"))


def test_only_its_own_switch_turns_it_off(hooks):
    hooks.state.mkdir(parents=True)
    (hooks.state / "gate-off").touch()
    assert hooks.before_write(".env").decision == "ask"
    (hooks.state / "protect-off").touch()
    assert hooks.before_write(".env").decision is None
