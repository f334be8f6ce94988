import json

import pytest

from handrail import config


def test_set_keeps_comments_a_symlink_and_the_mode(cli, hooks, home):
    real = home / "dotfiles.toml"
    real.write_text("# mine\n[idle]\nwait = 60  # short\n")
    real.chmod(0o644)
    config.user_file().parent.mkdir(parents=True)
    config.user_file().symlink_to(real)
    cli("config", "set", "idle.wait", "90")
    cli("config", "set", "gate.families.push", "pass")
    cli("config", "set", "format.formatters", "ruff,gofmt")
    assert real.read_text().startswith("# mine\n[idle]\nwait = 90  # short\n")
    assert real.stat().st_mode & 0o777 == 0o644
    assert json.loads(cli("config", "get", "format.formatters", "--json").stdout) == ["ruff", "gofmt"]
    assert cli("config", "get", "gate.families.push").stdout == "pass\n"
    cli("config", "unset", "gate.families.push")
    assert cli("config", "get", "gate.families.push").stdout == "review\n"
    assert "gate" not in real.read_text()


@pytest.mark.parametrize("args", [("set", "idle.wiat", "5"), ("get", "idle.wiat"), ("unset", "idle.wiat")])
def test_a_wrong_key_gets_the_nearest_name(cli, args):
    result = cli("config", *args)
    assert (result.exit_code, "`idle.wait`" in result.stderr) == (1, True)


def test_show_fails_on_a_mistake(cli, hooks):
    assert json.loads(cli("config", "--json").stdout)["paths.state"] == str(hooks.state)
    hooks.configure("oops = 1")
    assert cli("config", "show").exit_code == 1


def test_off_and_on_are_the_override_files(cli, hooks):
    cli("off", "gate")
    cli("off")
    assert sorted(path.name for path in hooks.state.iterdir()) == ["gate-off", "off"]
    assert "still off" in cli("on", "gate").stdout
    cli("off", "idle")
    cli("on")
    assert list(hooks.state.iterdir()) == []


def test_on_names_a_setting_that_keeps_a_feature_off(cli, hooks):
    hooks.configure("idle.enabled = false")
    assert "config unset idle.enabled" in cli("on").stdout


def test_log_filters_by_kind_session_and_project(cli, hooks, home, monkeypatch):
    hooks.write("first\x1b[2J.txt")
    hooks.write("second.txt", session_id="8978b499-18d8-4c3d-bfb4-6dae44e07274")

    def paths(*args):
        return [event["path"] for event in json.loads(cli("log", "--json", "--kind", "file", *args).stdout)]

    assert paths() == ["second.txt", "first\x1b[2J.txt"]
    assert paths("-n", "1") == paths("--session", "44e07274") == ["second.txt"]
    assert "first\ufffd[2J.txt" in cli("log").stdout
    (home / "other").mkdir()
    monkeypatch.chdir(home / "other")
    cli("init")
    assert (paths(), len(paths("--all"))) == ([], 2)


def test_a_mistyped_command_gets_the_nearest_name(cli):
    assert "Did you mean `status`?" in cli("stauts").stderr
