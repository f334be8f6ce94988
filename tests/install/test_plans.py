import json
import os
import re
import shutil
import stat
import sys

import pytest
from freezegun import freeze_time

from handrail import config, files
from handrail.install import backups, launchers, purge, rewrites
from tests.install.helpers import ENTRIES, THEIRS, commands, configure, edit, handlers, state, tree

pytestmark = pytest.mark.usefixtures("no_samples")
KEPT = (".local", ".config")
AGENT = ".claude/agents/handrail-action-gate.md"
ORIGINALS = [
    None,
    b"",
    b" \r\n",
    b"{}",
    b'\xef\xbb\xbf{\r\n    "model": "opus"\r\n}',
    b'{"a": 1, "a": "\\u00e9", "hooks": {"Stop": [ ]}}\n',
    json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}}, indent="\t").encode(),
]


@pytest.mark.parametrize("lose_receipt", [False, True])
@pytest.mark.parametrize("original", ORIGINALS)
def test_uninstall_restores_every_byte(cli, home, settings, original, lose_receipt):
    if original is not None:
        settings.write_bytes(original)
    before = tree(home, KEPT)
    assert cli("install").exit_code == 0
    assert sum("handrail-" in command for command in commands(settings)) == ENTRIES
    if lose_receipt:
        (state() / "receipt.json").unlink()
    assert cli("uninstall").exit_code == 0
    assert tree(home, KEPT) == before
    assert not list(home.glob(".local/bin/*"))


def test_folders_that_install_created_go_away(cli, home):
    cli("install", "--codex", "--bin", home / "a/b")
    assert (home / ".codex/hooks.json").exists()
    cli("uninstall")
    assert tree(home, KEPT) == {}


def test_a_second_run_touches_nothing(cli, home, settings, hooks_json):
    settings.write_text("{}")
    cli("install")
    stamps = {path: path.stat().st_mtime_ns for path in home.rglob("*") if path.is_file()}
    assert "Nothing to change." in cli("install").output
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*") if path.is_file()} == stamps


def test_a_dry_run_prints_the_diff_and_writes_nothing(cli, home, settings):
    settings.write_text('{\n  "model": "opus"\n}\n')
    before = tree(home)
    assert '+            "command": "~/.local/bin/handrail-stop",' in cli("install", "--dry-run").output
    assert tree(home) == before
    cli("install")
    before = tree(home)
    assert "Would remove 7 hook scripts" in cli("uninstall", "--dry-run", "--purge").output
    assert tree(home) == before


def test_a_link_and_its_mode_survive(cli, home, settings):
    real = home / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o640)
    settings.symlink_to(real)
    cli("install")
    assert settings.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640 and len(commands(real)) == ENTRIES
    protected = json.loads((state() / "receipt.json").read_text())["protected"]
    assert {str(real), str(home / AGENT), str(home / ".local/bin/handrail")} <= set(protected)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{\n  // mine\n  "a": 1\n}', "line 2, column 3: JSON has no comments"),
        (b'{\n  "a": 1,\n}', "line 2, column 9: JSON allows no trailing comma"),
        (b'{"a": NaN}', "NaN is not a JSON value"),
        ("{}".encode("utf-16"), "Save it as UTF-8"),
        (b"[]", "the top level: it must be an object"),
        (b'{"hooks": []}', "hooks: it must be an object"),
        (b'{"hooks": {"Stop": {}}}', "hooks.Stop: it must be an array"),
        (b'{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}', "hooks.PreToolUse[0].hooks[0]: it needs"),
    ],
)
def test_a_file_that_cannot_be_merged_changes_nothing(cli, home, settings, hooks_json, content, words):
    settings.write_bytes(content)
    before, result = tree(home), cli("install")
    assert result.exit_code == 1 and "~/.claude/settings.json" in result.stderr and words in result.stderr
    assert tree(home) == before


def test_one_bad_target_stops_the_other(cli, home, settings, hooks_json):
    hooks_json.write_bytes(b"\xef\xbb\xbf{}")
    assert "without a BOM" in cli("install").stderr
    hooks_json.write_bytes(b"{}")
    hooks_json.chmod(0o444)
    assert "chmod u+w ~/.codex/hooks.json" in cli("install").stderr
    assert set(tree(home)) == {".claude", ".codex", ".codex/hooks.json"}


def test_uninstall_is_stopped_only_by_a_broken_file_that_has_our_entries(cli, home, settings):
    cli("install")
    files.append(home / ".codex/hooks.json", b"{")
    wired = settings.read_bytes()
    settings.write_bytes(wired + b",")
    assert "Nothing was changed" in cli("uninstall").stderr and (home / ".local/bin/handrail-stop").exists()
    settings.write_bytes(wired)
    assert cli("uninstall").exit_code == 0 and not settings.exists()


def test_a_change_made_meanwhile_is_merged(cli, settings, monkeypatch):
    settings.write_text("{}")
    prepare = rewrites._prepare

    def client_writes_once(*args):
        prepare(*args)
        monkeypatch.setattr(rewrites, "_prepare", prepare)
        settings.write_text('{"model": "opus"}')

    monkeypatch.setattr(rewrites, "_prepare", client_writes_once)
    assert "Wrote 7 hook scripts" in cli("install").output
    assert json.loads(settings.read_text())["model"] == "opus" and len(commands(settings)) == ENTRIES


def test_backups_do_not_collide_and_the_first_is_kept(home):
    first, second = home / "a/settings.json", home / "b/settings.json"
    with freeze_time("2030-01-02 03:04:05"):
        for number in range(5):
            backups.save(home, first, b"%d" % number, keep=2)
            backups.save(home, second, b"other", keep=2)
    assert [path.read_bytes() for path in backups.listed(home, first)] == [b"0", b"3", b"4"]
    assert backups.listed(home, first)[0] == home / "backups/settings.json.bak.20300102030405"


def test_the_folder_and_the_targets_are_remembered(cli, home, settings):
    other = home / "other.json"
    cli("install", "--bin", home / "my bin", "--settings", other)
    assert "Nothing to change." in cli("install").output
    assert commands(other, "Stop") == ["~/'my bin/handrail-stop'"] and not settings.exists()
    configure('paths.bin = "~/new"')
    cli("install")
    assert commands(other, "Stop") == ["~/new/handrail-stop"] and not list(home.glob("my bin/*"))
    cli("uninstall")
    assert tree(home, KEPT) == {".claude": False}


def test_a_second_claude_home_is_added(cli, home, settings, monkeypatch):
    cli("install")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    cli("install")
    assert commands(home / "work/settings.json") == commands(settings)
    assert (home / AGENT).exists() and (home / "work/skills/handrail-checkpoint/SKILL.md").exists()


def test_later_edits_and_a_rewrite_by_the_client_are_kept(cli, settings):
    cli("install")
    edit(settings, lambda value: (value.update(model="opus"), value["hooks"]["Stop"][0]["hooks"].append(THEIRS)))
    assert "Nothing to change." in cli("install").output
    cli("uninstall")
    assert json.loads(settings.read_text()) == {"model": "opus", "hooks": {"Stop": [{"hooks": [THEIRS]}]}}


def test_files_that_are_not_ours_are_never_overwritten(cli, home):
    (home / "b").mkdir()
    (home / "b/handrail").symlink_to("/pipx/handrail")
    (home / "b/handrail-stop").write_text("mine")
    assert "~/b/handrail-stop is not Handrail's" in cli("install", "--bin", home / "b").stderr
    (home / "b/handrail-stop").unlink()
    configure("# mine")
    assert "~/b is not on PATH" in cli("install", "--bin", home / "b").output
    cli("uninstall")
    assert os.listdir(home / "b") == ["handrail"] and config.user_file().read_text() == "# mine"


def test_the_agent_is_updated_and_removed_only_while_unedited(cli, home, monkeypatch):
    cli("install")
    shutil.copytree(files.DATA, home / "data")
    monkeypatch.setattr(files, "DATA", home / "data")
    shipped = home / "data/agents/handrail-action-gate.md"
    shipped.write_text("second")
    cli("install")
    assert (home / AGENT).read_text() == "second"
    (home / AGENT).write_text("mine")
    shipped.write_text("third")
    assert f"Left ~/{AGENT} alone" in cli("install").output
    cli("uninstall")
    assert (home / AGENT).read_text() == "mine" and not (home / ".claude/skills").exists()


def test_codex_gets_only_what_it_supports_and_hooks_that_move_are_named(cli, home, hooks_json):
    assert "trust them when it asks" in cli("install").output
    assert not {"Notification", "PostToolUseFailure"} & set(json.loads(hooks_json.read_text())["hooks"])
    assert handlers(hooks_json, "SessionEnd")[0]["timeout"] == 3 and os.listdir(home / ".codex") == ["hooks.json"]
    edit(hooks_json, lambda value: value["hooks"]["Stop"].append({"hooks": [THEIRS]}))
    assert "has moved" not in cli("install", "--bin", home / "b").output
    assert "Stop hook `notify` has moved" in cli("uninstall").output


def test_defaults_are_set_only_where_there_is_no_value(cli, settings):
    settings.write_text('{"enabledPlugins": {"a@m": false}}')
    configure('[install.settings_defaults]\nmodel = "opus"\nenabledPlugins = { "a@m" = true, "b@m" = true }')
    cli("install")
    assert json.loads(settings.read_text())["enabledPlugins"] == {"a@m": False, "b@m": True}
    edit(settings, lambda value: value.update(model="mine"))
    cli("uninstall")
    assert json.loads(settings.read_text()) == {"enabledPlugins": {"a@m": False}, "model": "mine"}
    configure("install.settings_defaults.permissions = 1")
    assert "permissions: it must be an object" in cli("install").stderr


def test_the_summary_names_overrides_and_the_idle_hook(cli):
    files.append(state() / "gate-off", b"")
    output = cli("install").output
    assert "On: protect," in output and "~/.local/state/handrail/gate-off" in output
    assert "spends a model turn" in output and "`handrail off idle`" in output
    assert (state() / "gate-off").exists() and config.load().problems == ()


def test_purge_needs_confirming_and_spares_what_shares_its_folder(cli, home, settings, monkeypatch):
    shared = home / "Application Support/handrail"
    for kind in ("config", "data", "state"):
        monkeypatch.setattr(f"platformdirs.user_{kind}_dir", lambda name: str(shared))
    settings.write_text("{}")
    cli("install")
    for name in ("record/journal/day.md", "snapshots/p/HEAD", "state.db", "environments/e/ready"):
        files.append(shared / name, b"x")
    assert cli("uninstall", "--purge", input="n\n").exit_code == 1 and len(commands(settings)) == ENTRIES
    assert cli("uninstall", "--purge", input="y\n").exit_code == 0
    assert sorted(os.listdir(shared)) == ["backups", "config.toml", "record"]


def test_purge_takes_only_our_files_from_a_folder_that_the_user_chose(home):
    configure('paths.state = "~/Documents"')
    for name in ("thesis.tex", "kick-off", "projects/a.txt", "state.db"):
        files.append(home / "Documents" / name, b"x")
    assert purge.doomed(config.load()) == [home / "Documents/state.db"]


def test_purge_knows_each_name_that_the_package_puts_in_the_state_folder():
    source = "".join(path.read_text() for path in files.DATA.parent.rglob("*.py"))
    assert {*re.findall(r'\bstate(?: / |\.glob\(f?)"([\w.]+)', source)} <= {*purge._FILES, *purge._FOLDERS}


def test_uninstall_names_a_hook_of_the_users_that_wraps_our_script(cli, settings):
    cli("install")
    wrapped = "nice ~/.local/bin/handrail-stop"
    edit(settings, lambda value: value["hooks"]["Stop"][0]["hooks"][0].update(command=wrapped))
    assert f"Your Stop hook `{wrapped}`" in cli("uninstall").output and commands(settings) == [wrapped]


def test_a_package_managers_command_is_named_only_when_uninstalling(cli, home, monkeypatch):
    files.append(home / ".local/bin/handrail", b"from pipx")
    monkeypatch.setattr(sys, "argv", [str(home / ".local/bin/handrail")])
    assert "Left" not in cli("install").output and "pipx uninstall" in cli("uninstall").output


def test_a_package_in_a_cache_is_refused(cli, home, monkeypatch):
    environment = home / "cache/environment"
    shutil.copytree(files.DATA, environment / "handrail/data")
    monkeypatch.setattr(launchers, "DATA", environment / "handrail/data")
    for name in ("CACHEDIR.TAG", "pyvenv.cfg"):
        (environment / name).touch()
    assert cli("install", "--dry-run").exit_code == 0
    (home / "cache/CACHEDIR.TAG").touch()
    assert "in the cache ~/cache," in cli("install").stderr and not (home / ".claude").exists()
