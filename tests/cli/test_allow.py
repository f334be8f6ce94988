import json


def test_without_a_code_it_lists_and_approves_nothing(cli, hooks):
    command = "git reset --hard &&\n  ssh web1 reboot"
    hooks.before_shell(command, "codex")
    (waiting,) = json.loads(cli("allow", "--json").output)
    assert (waiting["command"], waiting["reviews"]) == (command, [{"family": "power", "target": "web1"}])
    assert waiting["code"] in cli("allow").output
    assert hooks.before_shell(command, "codex").decision == "deny"


def test_it_works_from_the_clients_own_shell_escape(cli, hooks):
    hooks.before_shell("git reset --hard", "codex")
    (waiting,) = json.loads(cli("allow", "--json").output)
    assert cli("allow", waiting["code"], session="s1").exit_code == 0
    assert "git reset --hard" in hooks.events("gate.allowed")[0]["summary"]


def test_an_unknown_code_is_refused(cli, project):
    result = cli("allow", "NOSUCH")
    assert (result.exit_code, "no code NOSUCH" in result.output) == (1, True)
    assert cli("allow", "--session").exit_code == 2
