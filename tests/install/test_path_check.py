import json
import os
import shutil
import subprocess
from contextlib import suppress

import psutil
import pytest

from handrail import __version__
from handrail.install import path_check
from handrail.store import Store
from tests.support import wait_for


@pytest.fixture
def notice(hooks, home, monkeypatch):
    """What the check says, with a PATH that has no other `handrail`."""
    monkeypatch.setenv("PATH", f"{home}/bin:/usr/bin:/bin")
    hooks.configure("snapshots.enabled = false\ndrafts.enabled = false")

    def start():
        lines = hooks.send("claude/SessionStart.startup_headless").notice.splitlines()[1:]
        return "\n".join(lines)

    return start


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(path_check, "PROBE_SECONDS", 7)


@pytest.mark.parametrize(
    ("version", "words"),
    [
        ("0.0.1", "The `handrail` on PATH (~/bin/handrail) is 0.0.1, older than the hooks"),
        (
            "99.0.0",
            f"The hooks ({__version__}) are older than the `handrail` on PATH (99.0.0). Run `handrail install`.",
        ),
    ],
)
def test_only_the_stale_part_is_named(hooks, notice, patient, version, words):
    hooks.stub("handrail", f"echo handrail {version}")
    assert words in (said := notice()) and "\n" not in said


def test_it_is_quiet_when_all_agree(hooks, notice, patient):
    hooks.stub("handrail", f"echo handrail {__version__}")
    assert notice() == ""


def test_a_missing_command_is_named(notice):
    assert 'export PATH="$HOME"/.local/bin:"$PATH"' in notice()


def test_a_newer_database_is_named_and_never_to_be_deleted(hooks, notice, patient):
    hooks.stub("handrail", "echo handrail 99.0.0")
    Store(hooks.state).run("PRAGMA user_version = 99")
    assert "older than the database and" in (said := notice()) and "delete" not in said.lower()


def test_entries_from_another_manifest_are_named(hooks, notice, cli, home, no_samples):
    cli("install", "--bin", home / "bin")
    assert notice() == ""
    receipt = hooks.state / "receipt.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"version": "0.0.1"}))
    assert notice() == ""
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"manifest": "other"}))
    assert notice().endswith("entries and files are another version's (0.0.1). Run `handrail install`.")


@pytest.mark.parametrize("body", ["sleep 600", "yes", "sleep 600 &\nexit", "setsid sleep 600 &\nsleep 600"])
def test_a_program_that_hangs_floods_or_forks_is_ended(hooks, notice, home, body):
    if "setsid" in body and not shutil.which("setsid"):
        pytest.skip("needs setsid")
    hooks.stub("handrail", body)
    assert "did not give its version" in notice()

    def survivors():
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.name() in ("sleep", "yes") and process.environ().get("HOME") == str(home):
                    yield process

    wait_for(lambda: not list(survivors()))


@pytest.mark.parametrize("entry", ["", ".", "../project", "{project}", "{home}/link", "{home}/links"])
def test_nothing_from_the_project_or_a_relative_entry_is_run(hooks, notice, home, project, monkeypatch, entry):
    hooks.stub("handrail", f"touch {home}/ran").rename(project / "handrail")
    (home / "link").symlink_to(project)
    (home / "links").mkdir()
    (home / "links/handrail").symlink_to(project / "handrail")
    monkeypatch.setenv("PATH", entry.format(home=home, project=project), prepend=os.pathsep)
    notice()
    assert not (home / "ran").exists()


@pytest.mark.parametrize("warm", [False, True])
def test_the_probe_dies_with_the_hook(hooks, notice, home, warm):
    hooks.stub("handrail", f"sleep 600 &\necho $! > {home}/new; mv {home}/new {home}/pid\nwait")
    if warm:
        hooks.run("claude/Stop")
        wait_for(lambda: list(hooks.state.glob("worker/*.sock")))
    with subprocess.Popen([hooks.script("session-start")], stdin=subprocess.PIPE) as hook:
        hook.stdin.write(json.dumps(hooks.payload("claude/SessionStart.startup_headless")).encode())
        hook.stdin.close()
        wait_for((home / "pid").exists)
        hook.kill()

    def is_gone():
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(int((home / "pid").read_text())).status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(is_gone)
