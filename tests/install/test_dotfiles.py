"""Homes that a dotfile manager keeps: links to files and folders, and settings that reach other machines."""

import json
import os
import shutil

import pytest

from handrail import files
from tests.install.helpers import ENTRIES, THEIRS, commands, state, tree

pytestmark = pytest.mark.usefixtures("no_samples")
AGENT = ".claude/agents/handrail-action-gate.md"


def adopt(path, home):
    kept = files.private_folder(home / "dotfiles") / path.name
    path.rename(kept)
    path.symlink_to(kept)
    return kept


def test_linked_folders_stay_links_and_are_left_as_found(cli, home, settings, hooks_json):
    settings.write_text("{}")
    for folder in (".claude", ".codex", ".local/bin"):
        adopt(files.private_folder(home / folder), home)
    before = tree(home / "dotfiles")
    cli("install")
    assert len(commands(home / "dotfiles/.claude/settings.json")) == ENTRIES
    assert "Nothing to change." in cli("install").output
    cli("uninstall")
    assert tree(home / "dotfiles") == before and settings.parent.is_symlink()


def test_adopted_files_are_updated_through_their_links(cli, home, settings, monkeypatch):
    cli("install")
    links = [home / AGENT, home / ".local/bin/handrail-stop", settings]
    agent, script, kept_settings = (adopt(link, home) for link in links)
    assert "Left" not in (output := cli("install").output) and "Nothing to change." in output
    shutil.copytree(files.DATA, home / "data")
    monkeypatch.setattr(files, "DATA", home / "data")
    monkeypatch.syspath_prepend(home / "new/site-packages")
    (home / "data/agents" / agent.name).write_text("second")
    cli("install")
    assert agent.read_text() == "second" and "new/site-packages" in script.read_text()
    assert all(link.is_symlink() for link in links)
    cli("uninstall")
    assert [os.path.lexists(link) for link in links] == [False, False, True]
    assert json.loads(kept_settings.read_text()) == {} and agent.exists()


def test_a_link_to_other_content_is_never_written_through(cli, home):
    source = shutil.copy(files.DATA / "scripts/handrail-stop", home)
    files.private_folder(home / ".local/bin").joinpath("handrail-stop").symlink_to(source)
    before = tree(home)
    assert "is not Handrail's" in cli("install").stderr and tree(home) == before


def test_settings_synced_to_another_home_need_no_change_there(cli, home, settings, monkeypatch):
    original = json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}})
    settings.write_text(original)
    cli("install")
    other = home / "Zo\u00eb's home"
    shutil.copytree(home / ".claude", other / ".claude")
    monkeypatch.setenv("HOME", str(other))
    cli("install")
    assert tree(other / ".claude") == tree(home / ".claude") and not (state() / "backups").exists()
    assert (other / ".local/bin/handrail-stop").exists()
    cli("uninstall")
    assert (other / ".claude/settings.json").read_text() == original and len(commands(settings)) == ENTRIES + 1


def test_a_copied_home_leaves_the_first_one_alone(cli, home, monkeypatch):
    first, second = home / "first", home / "second"
    first.mkdir()
    monkeypatch.setenv("HOME", str(first))
    cli("install")
    before = tree(first)
    shutil.copytree(first, second)
    monkeypatch.setenv("HOME", str(second))
    cli("install")
    cli("uninstall")
    assert tree(first) == before and tree(second, (".local", ".config")) == {}


def test_a_generated_file_gets_a_remedy_that_can_work(cli, settings, monkeypatch):
    settings.write_text("{}")
    settings.chmod(0o444)
    monkeypatch.setattr(os, "geteuid", lambda: settings.stat().st_uid + 1)
    assert "chmod" not in (said := cli("install").stderr) and "`--settings`" in said
