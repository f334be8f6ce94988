import json
import os
import shutil
import stat
import time

import click
import pytest

from handrail.store import database
from tests.snapshots.disk import contents, put
from tests.support import git


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_it_shows_asks_and_touches_only_what_differs(project, cli, take):
    put(project, {"same": "x", "gone": "x"})
    name, inode = take(), (project / "same").stat().st_ino
    (project / "gone").unlink()
    put(project, {"a.txt": "changed", "deep/er/new": "x"})
    changed = contents(project)
    for answer in ("n\n", ""):
        refused = cli("snapshot", "restore", name, input=answer)
        assert (refused.exit_code, contents(project)) == (1, changed)
    assert "  revert  a.txt\n  delete  deep/er/new\n  create  gone\n" in refused.output
    assert cli("snapshot", "restore", name[:5], input="y\n").exit_code == 0
    assert sorted(os.listdir()) == [".git", "a.txt", "gone", "same"]
    assert (project / "same").stat().st_ino == inode


def test_undo_reverses_the_restore_and_keeps_later_work(project, cli, take, restore):
    name = take()
    put(project, {"a.txt": "work", "new": "work"})
    restore(name)
    put(project, {"later": "work"})
    assert cli("snapshot", "undo", "--yes").exit_code == 0
    assert {name: file[1] for name, file in contents(project).items()} == dict.fromkeys(
        ["a.txt", "new", "later"], b"work"
    )


def test_named_paths_are_from_the_current_folder(project, cli, take, restore, monkeypatch):
    put(project, {"sub/x": "old", "sub2/x": "old"})
    name = take()
    put(project, {"sub/x": "new", "sub2/x": "new"})
    monkeypatch.chdir(project / "sub")
    restore(name, ".")
    assert [(project / each / "x").read_text() for each in ("sub", "sub2")] == ["old", "new"]
    assert "neither in snapshot" in cli("snapshot", "restore", name, "typo").output
    assert "is outside" in cli("snapshot", "restore", name, "../..").output


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude", "data/.gitignore", "../.config/git/ignore"])
def test_files_that_were_ignored_stay_when_the_rules_have_gone(project, take, restore, rules):
    put(project, {rules: "*\n" if "data" in rules else "data/\n", "data/old": "x"})
    name = take()
    (project / rules).unlink()
    put(project, {"data/new": "y"})
    restore(name)
    assert {"old", "new"} <= set(os.listdir("data"))


def test_files_that_are_ignored_now_stay_or_are_saved_first(project, cli, take, restore):
    name = take()
    put(project, {".gitignore": "*.txt\n", "new.txt": "x", "a.txt": "precious"})
    shutil.rmtree(project / ".git")
    cli("init")
    restore(name)
    assert sorted(os.listdir()) == ["a.txt", "new.txt"]
    cli("snapshot", "undo", "--yes")
    assert (project / "a.txt").read_text() == "precious"


def test_what_has_no_copy_is_never_replaced(project, hooks, cli, take, restore):
    hooks.configure("[snapshots]\nmax_file_mb = 1\n")
    big = b"x" * (2 << 20)
    put(project, {"shrinks": big, ".gitignore": "*.log\n", "file": "x", "pipe": "x"})
    assert "Left out: shrinks (too large)" in cli("snapshot", "take").output
    name = take()
    for each in ("file", "pipe"):
        (project / each).unlink()
    os.mkfifo(project / "pipe")
    put(project, {"shrinks": "small", "a.txt": big, "new": big, "file/kept.log": "x"})
    before = contents(project)
    assert restore(name).count("  keep  ") == 4
    assert contents(project) == before


def test_nothing_is_written_through_a_link(project, home, take, restore):
    put(project, {"dir/x": "inside", "hard": "inside"})
    expected, name = contents(project), take()
    put(home, {"outside/x": "outside", "outside/y": "outside"})
    shutil.rmtree(project / "dir")
    (project / "dir").symlink_to(home / "outside")
    for each, link in (("a.txt", os.symlink), ("hard", os.link)):
        (project / each).unlink()
        link(home / "outside" / "y", project / each)
    outside = contents(home / "outside")
    restore(name, "dir/x")
    restore(name)
    assert (contents(project), contents(home / "outside")) == (expected, outside)


def test_a_restored_file_is_no_more_readable_than_it_was(project, take, restore):
    put(project, {"secret": "x", "widened": "x", "private/x": "x"})
    for each, private in (("secret", 0o600), ("widened", 0o600), ("private", 0o700)):
        (project / each).chmod(private)
    name = take()
    (project / "secret").unlink()
    (project / "widened").chmod(0o644)
    shutil.rmtree(project / "private")
    put(project, {"a.txt": "changed"})
    (project / "a.txt").chmod(0o600)
    restore(name)
    assert [mode(project / each) for each in ("secret", "widened", "a.txt", "private")] == [0o600] * 3 + [0o700]


def test_a_file_that_changes_while_the_person_thinks_is_left(project, cli, take, monkeypatch):
    name = take()
    put(project, {"a.txt": "first", "new": "first"})
    monkeypatch.setattr(click, "confirm", lambda _: not put(project, {"a.txt": "second", "new": "second"}))
    result = cli("snapshot", "restore", name)
    assert (result.exit_code, result.output.count("changed meanwhile")) == (1, 2)
    assert (project / "a.txt").read_text() == (project / "new").read_text() == "second"


def test_a_damaged_object_stops_it_before_any_change(project, hooks, cli, take):
    name = take()
    (blob,) = hooks.state.glob("snapshots/*.git/objects/81/4f4a*")
    blob.write_bytes(blob.read_bytes()[:-6])
    put(project, {"a.txt": "work", "new": "work"})
    before = contents(project)
    assert "missing or damaged" in cli("snapshot", "restore", "--yes", name).output
    assert contents(project) == before


def test_session_only_flags_what_others_changed_too(project, hooks, cli, listed):
    put(project, {"both": "old", "person": "old", "theirs": "old"})
    for each in ("a.txt", "both", "person"):
        hooks.write(each)
    name = listed()[0]["id"]
    for each in ("both", "theirs"):
        hooks.write(each, "other", session_id="s2")
    time.sleep(0.02)
    put(project, {"person": "by hand"})
    result = json.loads(cli("snapshot", "restore", name, "--session-only", "--yes", "--json").stdout)
    flags = {change["path"]: change["flag"] for change in result["changes"]}
    assert flags == {"a.txt": None, "both": "also changed by session s2", "person": flags["person"] or "a flag"}
    assert (project / "theirs").read_text() == "other"


def test_snapshots_outlive_the_database(project, hooks, listed, restore):
    hooks.write("a.txt")
    database.close()
    for file in hooks.state.glob("state.db*"):
        file.write_bytes(b"not a database" * 500)
    restore(listed()[0]["id"])
    assert (project / "a.txt").read_text() == "one\ntwo\n"


def test_folders_that_were_there_stay_and_newer_ones_go(project, take, restore):
    put(project, {".gitignore": "*.log\n", "logs/x.log": "x", "src/x": "x"})
    put(project, {f"many/{n}.log": "x" for n in range(150)})
    old = ["empty", "deep/er/est", "logs/old", "src/empty", "many/empty"]
    for folder in old:
        (project / folder).mkdir(parents=True)
    name, before = take(), sorted(project.rglob("*"))
    put(project, {f"{folder}/new": "x" for folder in [*old, "empty/newer", "deep/newer", "logs/newer", "newer/still"]})
    restore(name)
    assert sorted(project.rglob("*")) == before


def test_a_linked_work_tree_inside_is_restored_only_by_name(project, take, restore):
    git(project, "worktree", "add", "-q", "trees/old")
    name = take()
    git(project, "worktree", "add", "-q", "trees/new")
    put(project, dict.fromkeys(["a.txt", "trees/old/a.txt", "trees/new/a.txt"], "work"))
    theirs = contents(project / "trees")
    assert restore(name).count("another work tree") == restore(name, "trees").count("another work tree") == 2
    assert (contents(project / "trees"), (project / "a.txt").read_text()) == (theirs, "one\ntwo\n")
    restore(name, "trees/old")
    assert (project / "trees/old/a.txt").read_text() == "one\ntwo\n"
