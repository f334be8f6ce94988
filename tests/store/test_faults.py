"""With the state unusable, prompts and safe calls go through, holds hold, and the person is told once."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from handrail.store import database
from tests.support import in_own_mounts


def check_hooks(hooks, words):
    outputs = [hooks.send("claude/UserPromptSubmit.typed"), hooks.before_shell("ls"), hooks.send("claude/Stop")]
    assert [(output.status, output.decision) for output in outputs] == [(0, None)] * 3
    holds = [hooks.before_shell(command) for command in ("git reset --hard", "systemctl restart app")]
    holds += [hooks.before_write(".env"), hooks.before_shell("git reset --hard", "codex")]
    assert all(hold.decision in ("ask", "deny") for hold in holds)
    assert sum(output.notice.count(words) for output in outputs + holds) == 1


@pytest.fixture
def db(hooks):
    hooks.write("b.txt")
    database.close()
    return hooks.state / database.NAME


def test_a_locked_database(hooks, db, monkeypatch):
    monkeypatch.setattr("handrail.context.LOCK_PATIENCE", 0)
    with closing(sqlite3.connect(db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        check_hooks(hooks, "is locked")
        assert hooks.before_shell("systemctl restart app").decision == "ask"


def test_a_newer_database_is_left_alone(hooks, db):
    with closing(sqlite3.connect(db)) as other:
        other.execute("PRAGMA user_version = 99")
    before = db.read_bytes()
    check_hooks(hooks, "newer Handrail")
    assert db.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_database_is_set_aside_and_snapshots_still_restore(hooks, db, cli, project, kept):
    snapshot = cli("snapshot", "list", "--json").stdout.split('"id": "')[1].partition('"')[0]
    database.close()
    damaged = db.read_bytes()[:kept].ljust(db.stat().st_size, b"\xab")
    db.write_bytes(damaged)
    check_hooks(hooks, "was damaged")
    assert damaged in [file.read_bytes() for file in hooks.state.glob("state.db.damaged.*")]
    (project / "a.txt").unlink()
    assert cli("snapshot", "restore", snapshot, "--yes").exit_code == 0
    assert (project / "a.txt").read_text() == "one\ntwo\n"


def test_a_state_folder_that_cannot_be_made(hooks, home):
    (home / ".local").write_text("in the way")
    check_hooks(hooks, "Cannot write")


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_full_or_read_only_disk(hooks, request, fault):
    if not in_own_mounts(request):
        return
    hooks.state.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", hooks.state], check=True)
    hooks.write("b.txt")
    database.close()
    if fault == "full":
        subprocess.run(["cp", "/dev/zero", hooks.state / "filler"], capture_output=True)
    else:
        subprocess.run(["mount", "-o", "remount,ro", hooks.state], check=True)
    check_hooks(hooks, "Cannot write")
    doctor = subprocess.run(
        [sys.executable, "-m", "handrail", "doctor"], capture_output=True, text=True, env=os.environ
    )
    assert (doctor.returncode, "Traceback" in doctor.stderr) == (1, False)
    database.close()
    subprocess.run(["umount", "--lazy", hooks.state], check=True)
