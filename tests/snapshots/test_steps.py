import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail.context import Context
from handrail.snapshots import capture, taking
from handrail.trees import records, scan
from handrail.trees.git import OutOfTime
from tests.snapshots.disk import contents, put
from tests.support import git, make_repository

CHECKPOINT = "auto: session start checkpoint"


def labels(listed):
    return [each["label"] for each in listed()]


def test_one_checkpoint_a_session_and_later_calls_start_nothing(hooks, listed, monkeypatch):
    assert hooks.before_shell("ls").stdout == b""
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        hooks.before_shell("ls")
        for name in ("a.txt", "new.txt", "new.txt"):
            hooks.write(name)
    hooks.before_shell("ls", session_id="../x")
    assert [(each["label"], each["session_id"]) for each in listed()] == [(CHECKPOINT, "../x"), (CHECKPOINT, "s1")]


def test_parallel_first_calls_make_one(hooks):
    hooks.script("before-tool")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: hooks.run("claude/PreToolUse.bash", {"HANDRAIL_WORKER": "0"}), range(4)))
    assert len(hooks.events("snapshot.taken")) == 1


def test_none_for_a_denied_or_mcp_call(hooks, listed):
    hooks.configure('[gate.families]\ndiscard = "deny"\n')
    assert hooks.before_shell("git reset --hard").decision == "deny"
    hooks.send("claude/PreToolUse.mcp")
    assert listed() == []


def test_a_further_one_before_an_ask_tier_command_holds_what_git_clean_takes(hooks, project, listed, restore):
    hooks.configure('[gate.families]\ndiscard = "ask"\n')
    hooks.write("work.txt")
    put(project, {".gitignore": "local\nnode_modules\n", "local": "mine", "node_modules/x": "x"})
    assert hooks.before_shell("git clean -fdx").decision
    assert labels(listed) == ["auto: before git clean -fdx", CHECKPOINT]
    for name in ("local", "work.txt", "node_modules/x"):
        (project / name).unlink()
    restore(listed()[0]["id"])
    assert sorted(contents(project)) == [".gitignore", "a.txt", "local", "work.txt"]


@pytest.mark.parametrize("command", ["cd ../other && git clean -fdx", "git -C .. -C other clean -fdx"])
def test_an_ask_tier_command_saves_the_other_project_that_it_works_in(hooks, project, cli, restore, command):
    other = make_repository(project.parent / "other")
    put(other, {".gitignore": "local\n", "local": "mine", "work.txt": "new"})
    expected = contents(other)
    hooks.before_shell("git -C ../other log")
    assert len(hooks.events("snapshot.taken")) == 1
    assert hooks.before_shell(command).decision == "ask"
    for name in (".gitignore", "local", "work.txt"):
        (other / name).unlink()
    snapshots = json.loads(cli("snapshot", "list", "--all", "--json").stdout)
    restore(next(each["id"] for each in snapshots if each["project"] == str(other)))
    assert contents(other) == expected


def test_a_call_with_no_session_is_saved_only_before_an_ask_tier_command(hooks, listed):
    hooks.before_shell("ls", session_id="")
    hooks.before_shell("git reset --hard", session_id="")
    assert labels(listed) == ["auto: before git reset --hard"]


def test_ignored_files_are_saved_just_before_they_are_hit(hooks, project, listed, restore):
    hooks.configure("[gate]\nenabled = false\n")
    put(project, {".gitignore": "*.local\ndata/\n", "a.local": "a", "b.local": "b", "data/x/y": "y", "c.local": "c"})
    (project / "a.local").chmod(0o600)
    expected = contents(project)
    hooks.shell("touch made; sh -c 'cat a.txt | tee -a made'")
    hooks.write("a.local", "first")
    hooks.write("a.local", "second")
    hooks.shell("rm -r b.local data made")
    restore(listed()[-1]["id"])
    assert contents(project) == expected


def test_the_persons_later_edit_of_an_ignored_file_is_saved_too(hooks, project, listed, restore):
    put(project, {".gitignore": "local\n", "local": "first"})
    hooks.write("local")
    time.sleep(0.02)
    put(project, {"local": "by hand"})
    hooks.write("local")
    restore(listed()[0]["id"])
    assert (project / "local").read_text() == "by hand"


def test_a_snapshot_cut_short_says_so_saves_the_target_and_deletes_nothing(
    hooks, project, listed, restore, monkeypatch
):
    put(project, {"other": "x", "later": "old"})
    with monkeypatch.context() as patch:
        patch.setattr(scan, "READING_SHARE", 0)
        assert "is incomplete" in hooks.before_write("a.txt").notice
    put(project, {"a.txt": "changed"})
    hooks.write("later")
    (snapshot,) = listed()
    assert snapshot["complete"] is False
    restore(snapshot["id"])
    assert [file[1] for _, file in sorted(contents(project).items())] == [b"one\ntwo\n", b"old", b"x"]


def test_large_files_are_named_once(hooks, project):
    hooks.configure("[snapshots]\nmax_file_mb = 1\n")
    put(project, {"film": b"x" * (2 << 20)})
    assert "film (too large)" in hooks.before_shell("ls").notice
    assert not hooks.before_write("film").notice


def test_an_edit_in_another_project_checkpoints_that_one(hooks, home, listed, monkeypatch):
    other = make_repository(home / "other")
    hooks.before_write(other / "a.txt")
    monkeypatch.chdir(other)
    assert labels(listed) == [CHECKPOINT]


def test_it_needs_no_database_and_does_not_wait_for_the_warm_up(hooks, project, listed):
    (hooks.state / "state.db").mkdir(parents=True)
    with taking.using(project, Context()):
        hooks.before_write("a.txt")
    assert [each["complete"] for each in listed()] == [True]


def test_session_start_warms_the_store(hooks, listed):
    hooks.send("claude/SessionStart.startup_headless")
    hooks.settle()
    assert list(hooks.state.glob("snapshots/*.git/cache/*/*.index"))
    assert listed() == []


def test_with_no_time_for_all_files_the_newest_are_kept(hooks, project, listed, restore, monkeypatch):
    def advance(self, summary, before, changes, deadline, real=capture._Keeper.advance):
        return real(self, summary, before, changes, deadline if len(changes) == 1 else 0)

    time.sleep(0.02)
    put(project, {"work": "uncommitted"})
    with monkeypatch.context() as patch:
        patch.setattr(capture._Keeper, "advance", advance)
        patch.setattr(scan, "MANY_FILES", 1)
        patch.setattr(records, "settled_before", lambda: time.time() + 9)
        assert "is incomplete" in hooks.before_shell("ls").notice
    (project / "work").unlink()
    restore(listed()[0]["id"])
    assert (project / "work").read_text() == "uncommitted"


def test_when_time_is_short_uncommitted_work_comes_first(hooks, project, listed, restore, monkeypatch):
    def out_of_time(*args):
        raise OutOfTime

    put(project, {"a.txt": "edited", "untracked": "new", "staged": "safe in git"})
    git(project, "add", "staged")
    monkeypatch.setattr(scan, "MANY_FILES", 0)
    monkeypatch.setattr(scan, "FILES_PER_SECOND", 0)
    monkeypatch.setattr(scan.Scan, "_hash", out_of_time)
    assert "is incomplete" in hooks.before_shell("ls").notice
    put(project, {"a.txt": "lost", "untracked": "lost"})
    restore(listed()[0]["id"])
    assert [(project / name).read_text() for name in ("a.txt", "untracked")] == ["edited", "new"]
