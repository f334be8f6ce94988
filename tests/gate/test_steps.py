import json

import pytest

from handrail.clients import payloads
from handrail.config import trust
from handrail.context import Context
from handrail.gate import steps

RESET = "git reset --hard"


def rule(**fields):
    return "[[gate.rules]]\n" + "".join(f'{name} = "{value}"\n' for name, value in fields.items())


def switch_off(hooks, feature):
    hooks.state.mkdir(parents=True, exist_ok=True)
    (hooks.state / f"{feature}-off").touch()


def is_irreversible(hooks, command):
    event = payloads.parse(
        json.dumps(hooks.payload("claude/PreToolUse.bash", tool_input={"command": command})).encode()
    )
    steps.check(event, context := Context(event))
    return context.irreversible


@pytest.mark.parametrize(("name", "value"), [("HANDRAIL_ROLE", "bot"), ("HANDRAIL_HEADLESS", "1")])
def test_a_launchers_role_passes(hooks, monkeypatch, name, value):
    assert hooks.before_shell(f"{name}={value} {RESET}").decision == "ask"
    monkeypatch.setenv(name, value)
    assert hooks.before_shell(f"{RESET}; reboot").decision is None
    assert is_irreversible(hooks, RESET)


def test_gate_off_passes_and_logs_what_would_have_been_held(hooks):
    switch_off(hooks, "gate")
    for command in ("ls", "reboot", RESET):
        assert hooks.before_shell(command).decision is None
    logged = [(event["family"], event["by"]) for event in hooks.events("gate.passed")]
    assert logged == [("power", "gate-off"), ("discard", "gate-off")]
    assert not hooks.events("gate.held")
    assert is_irreversible(hooks, RESET)


def test_only_the_ask_tier_calls_for_a_snapshot(hooks):
    hooks.configure('gate.families.discard = "pass"')
    assert [is_irreversible(hooks, command) for command in ("ls", "reboot", RESET)] == [False, False, True]


def test_protect_off_frees_listed_files_but_not_handrails_own(hooks):
    switch_off(hooks, "protect")
    assert hooks.before_shell("echo A=1 > .env").decision is None
    assert hooks.before_shell(f"touch {hooks.state}/gate-off").decision == "ask"


@pytest.mark.parametrize(("action", "decision"), [("pass", None), ("ask", "ask"), ("deny", "deny")])
def test_a_familys_action_is_config(hooks, action, decision):
    hooks.configure(f'gate.families.service = "{action}"')
    answer = hooks.before_shell("sudo systemctl restart app")
    assert answer.decision == decision
    assert "handrail allow" not in answer.reason


def test_opening_one_family_leaves_another_in_the_same_command(hooks):
    hooks.configure('[gate.families]\ndiscard = "pass"\nprotected = "pass"')
    assert "family: push" in hooks.before_shell("git push --force origin :old").reason
    assert "family: sudo" in hooks.before_shell("sudo tee .env").reason


def test_users_rules(hooks):
    hooks.configure(
        rule(command="deployctl status", action="pass")
        + rule(command="deployctl", family="deploy", reason="it ships")
        + rule(command="make wipe", family="database")
        + rule(command="docker compose up", action="pass")
        + rule(tool="create_*", action="ask")
        + rule(tool="mcp__scratch__*", action="pass")
    )
    reason = hooks.before_shell("ssh web1 deployctl push").reason
    assert "it ships (family: deploy, target: web1)" in reason
    assert hooks.before_shell("make wipe").decision == "ask"
    for command in ("deployctl status", "deployctl --help", "docker compose up -d", "echo deployctl"):
        assert hooks.before_shell(command).decision is None
    assert hooks.before_shell(f"docker compose up > {hooks.state}/off").decision == "ask"
    assert hooks.before_shell("docker compose up; docker compose down").decision == "deny"
    assert hooks.send("claude/PreToolUse.mcp", tool_name="mcp__jira__create_issue").decision == "ask"
    assert hooks.send("claude/PreToolUse.mcp", tool_name="mcp__scratch__delete").decision is None


def test_the_outward_list_is_config(hooks):
    hooks.configure('gate.outward = ["page oncall"]')
    assert "family: outward" in hooks.before_shell("page oncall now").reason
    assert hooks.before_shell("tg-send hi").decision is None


def test_an_untrusted_project_adds_holds_and_lowers_none(hooks, project):
    hooks.configure('gate.families.service = "pass"')
    file = project / ".handrail.toml"
    file.write_text(
        rule(command="make ship")
        + rule(command="git reset", family="service")
        + rule(command="git clean", action="review")
        + rule(command="git stash drop", action="pass")
    )
    assert hooks.before_shell("make ship").decision == "deny"
    for command in (RESET, "git clean -f", "git stash drop"):
        assert hooks.before_shell(command).decision == "ask"
    trust.grant(hooks.state, file, file.read_bytes())
    assert hooks.before_shell("git stash drop").decision is None
