"""Nothing odd about a project or the state turns a hold into a pass."""

import os
import sqlite3
from contextlib import closing

import pytest

from handrail import dispatch
from handrail.store import database
from tests.support import make_repository


def holds(hooks, **fields):
    push = hooks.before_shell("git push --force", **fields)
    return bool(push.decision and hooks.before_write(".env", **fields).decision)


@pytest.mark.parametrize(
    "text",
    [
        "redact.patterns = ['a{99999999999}', '(?a)(?u)x', '" + "(" * 2000 + "']",
        "x = " + "9" * 5000,
        "a." * 1500 + "a = 1",
        "".join(f"key_{number} = 1\n" for number in range(5000)),
        "rules = [1, {action = []}]\ngate.rules = 3",
    ],
    ids=range(5),
)
def test_a_project_file_that_cannot_be_used(hooks, project, text):
    (project / ".handrail.toml").write_text(text)
    assert holds(hooks)


def test_a_pattern_that_takes_for_ever(hooks, project, monkeypatch):
    monkeypatch.setattr(dispatch, "RESERVE", 5)
    (project / ".handrail.toml").write_text(f"protect.paths = ['{'*a' * 30}*b']")
    assert "in time" in hooks.before_write("a" * 200 + ".env").reason
    (hooks.state / "errors.log").unlink()


@pytest.mark.parametrize("content", [bytes(40), b"x" * 300, b""], ids=range(3))
def test_a_damaged_git_file(hooks, home, content):
    (home / "linked").mkdir()
    (home / "linked/.git").write_bytes(content)
    assert holds(hooks, cwd=str(home / "linked"))


def test_unreadable_state_and_a_project_file(hooks, project):
    hooks.state.parent.mkdir(parents=True)
    hooks.state.symlink_to(hooks.state)
    (project / ".handrail.toml").write_text("gate.enabled = true")
    assert holds(hooks)


def test_a_project_whose_path_is_not_utf8(hooks, home, cli, monkeypatch):
    root = make_repository(home / os.fsdecode(b"caf\xe9"))
    (home / "plain").symlink_to(root)
    assert holds(hooks, cwd=str(home / "plain"))
    monkeypatch.chdir(root)
    name = cli("snapshot", "take", "--json").stdout.split('"id": "')[1].partition('"')[0]
    (root / "a.txt").unlink()
    assert cli("snapshot", "restore", name, "--yes").exit_code == cli("timeline").exit_code == 0
    assert (root / "a.txt").read_text() == "one\ntwo\n"


@pytest.mark.parametrize("harm", ["PRAGMA user_version = 0", "DROP TABLE events", "DROP TABLE sessions", "header"])
def test_damage_that_sqlite_reports_as_a_plain_error(hooks, harm):
    hooks.write("b.txt")
    database.close()
    path = hooks.state / database.NAME
    if harm == "header":
        path.write_bytes(path.read_bytes()[:47] + b"\x55" + path.read_bytes()[48:])
    else:
        with closing(sqlite3.connect(path)) as other:
            other.execute(harm)
    assert holds(hooks)
    assert list(hooks.state.glob("state.db.damaged.*"))
    assert hooks.before_shell("git push --force").decision == "deny"


def test_a_database_deleted_while_another_holds_it(hooks):
    hooks.write("b.txt")
    with closing(sqlite3.connect(hooks.state / database.NAME)) as other:
        other.execute("SELECT * FROM events").fetchall()
        (hooks.state / database.NAME).unlink()
        output = hooks.run("claude/PreToolUse.bash", {"HANDRAIL_WORKER": "0"}, tool_input={"command": "git push -f"})
    assert (output.decision, output.notice) == ("deny", "")
