import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from handrail import files
from handrail.install import doctor, launchers
from handrail.store import Store, database
from handrail.text import timestamp
from tests.install.helpers import configure, edit, state
from tests.support import in_own_mounts


@pytest.fixture
def said(cli):
    """Run doctor, and give the messages with that status."""

    def run(status="broken"):
        result = cli("doctor", "--json")
        findings = json.loads(result.stdout)["findings"]
        assert result.exit_code == any(finding["status"] == "broken" for finding in findings)
        return "\n".join(finding["message"] for finding in findings if finding["status"] == status)

    return run


@pytest.fixture
def installed(cli, home, settings, no_samples):
    assert cli("install", "--bin", home / "bin").exit_code == 0


def test_a_fresh_install_in_an_odd_home_is_sound_and_the_samples_leave_nothing(cli, said, home, monkeypatch):
    odd = home / 'J\u00fcrgen\'s "home" $x'
    odd.mkdir()
    monkeypatch.setenv("HOME", str(odd))
    monkeypatch.chdir(odd)
    assert "held a sample write to .env" in cli("install", "--bin", odd / "my bin").output
    assert said() == ""
    assert sorted(os.listdir(state())) == ["install.lock", "receipt.json"] and os.listdir(home / "tmp") == []
    again = subprocess.run([odd / "my bin/handrail", "install"], capture_output=True, text=True, check=True)
    assert "Nothing to change." in again.stdout


def test_scripts_that_do_not_work_are_reported(cli, said, home, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(launchers, "package_path", lambda: ["/gone"])
        result = cli("install", "--bin", home / "bin")
    assert result.exit_code == 1 and "package is gone" in result.stderr and "is installed" not in result.output
    script = home / "bin/handrail-stop"
    script.write_text("#!/gone/python -IS\n" + script.read_text().partition("\n")[2])
    (home / "bin/handrail-idle").unlink()
    assert "handrail-stop in ~/bin: the interpreter /gone/python is gone. Run `handrail install`." in (text := said())
    assert "handrail-idle in ~/bin: no such file" in text


def test_nothing_installed(said, settings):
    assert said() == "Handrail is not installed in ~/.claude/settings.json. Run `handrail install`."


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda value: value["hooks"].pop("Stop"),
            "Missing from ~/.claude/settings.json: Stop. Run `handrail install`",
        ),
        (lambda value: value["hooks"]["Stop"].extend(value["hooks"]["Stop"]), "Doubled in"),
        (lambda value: value["hooks"]["PreToolUse"][0].update(matcher="Bash"), "Out of date in"),
        (lambda value: value.update(disableAllHooks=True), "`disableAllHooks` is set"),
        (lambda value: value.update(permissions=[]), "Claude Code ignores the whole file"),
    ],
)
def test_settings_that_lose_hooks(installed, said, settings, change, words):
    edit(settings, change)
    assert words in said()


def test_a_project_that_disables_hooks_and_has_a_formatter(installed, said, project):
    files.append(project / ".claude/settings.local.json", b'{"disableAllHooks": true}')
    (project / "ruff.toml").touch()
    assert "~/project/.claude/settings.local.json" in said()
    assert "`handrail config set format.formatters ruff`" in said("note")


def test_overrides_and_recent_errors_are_notes(installed, said):
    files.append(state() / "gate-off", b"")
    log = f"{timestamp(0)} old:step: long ago\n{timestamp(time.time())} gate.steps:check: KeyError: 1\nTraceback\n"
    files.append(state() / "errors.log", log.encode())
    notes = said("note")
    assert "Run `handrail on gate`" in notes and "gate.steps:check failed 1 time" in notes and "old:step" not in notes
    assert said() == ""
    configure("gate.enable = false")
    assert "Did you mean `gate.enabled`?" in said()


def test_a_locked_database(installed, said, monkeypatch):
    monkeypatch.setattr(doctor, "LOCK_SECONDS", 0.05)
    Store(state()).run("SELECT 1")
    with closing(sqlite3.connect(state() / database.NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked by another program. Close that program." in said()


def test_a_newer_database(installed, said):
    Store(state()).run("PRAGMA user_version = 99")
    assert "Upgrade Handrail and run `handrail install`" in said()


def test_a_damaged_database_is_set_aside(installed, said):
    (state() / database.NAME).write_bytes(b"garbage" * 1000)
    assert "It is now kept as state.db.damaged." in said()
    assert said() == "" and ".recover" in said("note")
    assert [path.read_bytes() for path in state().glob("*.damaged.*")] == [b"garbage" * 1000]


def test_a_full_disk_and_read_only_state(request, said, settings):
    if in_own_mounts(request):
        for options, remedy in (("size=4k", "The disk is full: free some space"), ("ro", "Mount it writable")):
            subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", files.private_folder(state())], check=True)
            assert remedy in said()
