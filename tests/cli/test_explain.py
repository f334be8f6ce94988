import json


def test_each_command_is_shown_with_its_host_rule_and_tier(cli, hooks):
    command = "ls && ssh web1 'uptime; sudo systemctl restart app'; git clean -fd"
    result = json.loads(cli("explain", command, "--json").output)
    assert result["tier"] == "ask"
    assert [(row["host"], row["family"], row["tier"]) for row in result["commands"]] == [
        ("local", None, "pass"),
        ("web1", None, "pass"),
        ("web1", "service", "review"),
        ("local", "discard", "ask"),
    ]
    assert "changes a service" in cli("explain", command).output
    assert not hooks.state.exists()


def test_a_switch_that_would_let_it_pass_is_named(cli, hooks):
    cli("off", "gate")
    assert "because of gate-off" in cli("explain", "reboot").output


def test_an_unreadable_command_gives_the_reason(cli, project):
    assert "cannot be checked" in cli("explain", "echo 'open").output


def test_a_payload_is_a_dry_run_of_every_step(cli, hooks):
    hooks.before_shell("ls")
    cli("off", "claims")
    payload = json.dumps(hooks.payload("codex/PreToolUse.bash", tool_input={"command": "git reset --hard"}))
    result = json.loads(cli("explain", "--payload", "-", "--json", input=payload).stdout)
    steps = {step["step"]: step for step in result["steps"]}
    assert steps["gate.steps:check"]["decision"] == "ask"
    assert steps["claims.steps:check"]["state"] == "off"
    assert result["answer"]["decision"] == "deny"
    assert "discards work in git" in cli("explain", "--payload", "-", input=payload).output
    assert not hooks.events("gate.held")
    assert cli("allow").output == "No call is waiting for a code.\n"


def test_bad_input_is_refused(cli, project):
    assert cli("explain").exit_code == 2
    result = cli("explain", "--payload", "-", input="{")
    assert (result.exit_code, "not JSON" in result.output) == (1, True)
