import os
import shutil
import time

import pytest

from handrail.snapshots.objects import Objects
from handrail.trees import records, scan
from tests.snapshots.disk import contents, put, stamps
from tests.support import git, make_repository


@pytest.fixture(params=["plain", "linked", "linked and packed"])
def route(request, monkeypatch):
    """Call it once the project's files are committed."""
    if request.param != "plain":
        monkeypatch.setattr(scan, "MANY_FILES", 0)
        monkeypatch.setattr(records, "settled_before", lambda: time.time() + 9)

    def ready(project):
        if "packed" in request.param:
            git(project, "gc", "-q")
        return request.param

    return ready


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "More")


def test_exact_bytes_outlive_the_project_whatever_its_filters(project, hooks, listed, restore, route):
    git(project, "config", "core.autocrlf", "true")
    git(project, "config", "filter.upper.clean", "tr a-z A-Z")
    attributes = "*.up filter=upper\n*.id ident\n*.u16 working-tree-encoding=UTF-16\n"
    put(project, {".gitattributes": attributes, "crlf.txt": "a\r\nb\r\n", "same-size.up": "lower\n"})
    put(project, {"x.id": "$Id: old $\n", "x.u16": "é\n".encode("utf-16"), "empty": "", "run": "#!/bin/sh\n"})
    put(project, dict.fromkeys(["new\nline", "-rf", ":(top)", "* ?", 'q"\\', "ü/名", os.fsdecode(b"\xff")], "odd"))
    (project / "run").chmod(0o755)
    (project / "dangling").symlink_to("nowhere")
    commit(project)
    route(project)
    hooks.before_shell("ls")
    expected, name = contents(project), listed()[0]["id"]
    shutil.rmtree(project)
    restore(name)
    assert contents(project) == expected


def test_a_filter_that_has_gone_leaves_no_mark(project, hooks, listed, restore, route):
    git(project, "config", "filter.upper.clean", "tr a-z A-Z")
    put(project, {".gitattributes": "*.up filter=upper\n", "x.up": "lower"})
    os.utime(project / "x.up", (1000, 1000))
    commit(project)
    (project / ".gitattributes").unlink()
    git(project, "config", "--remove-section", "filter.upper")
    route(project)
    hooks.before_shell("ls")
    (project / "x.up").unlink()
    restore(listed()[0]["id"])
    assert (project / "x.up").read_text() == "lower"


def test_the_project_is_untouched_and_none_of_its_programs_run(project, home, take, hooks, route):
    stub = hooks.stub("marker", f"touch {home}/ran")
    route(project)
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.external"):
        git(project, "config", key, str(stub))
    put(project, {".gitattributes": "* filter=x\n", "copy.txt": "one\ntwo\n"})
    before = stamps(project)
    take()
    take()
    assert stamps(project) == before
    assert not (home / "ran").exists()


def test_the_shortcut_links_and_survives_gc(project, hooks, take, restore, route):
    linked = route(project) != "plain"
    name = take()
    (store,) = hooks.state.glob("snapshots/*.git")
    assert any(path.is_file() and path.stat().st_nlink > 1 for path in store.rglob("*")) == linked
    git(project, "gc", "-q", "--prune=now")
    shutil.rmtree(project / ".git")
    (project / "a.txt").unlink()
    restore(name)
    assert (project / "a.txt").read_text() == "one\ntwo\n"
    git(store, "fsck", "--strict")
    assert git(store, "show", f"snapshots/{name}:a.txt") == "one\ntwo\n"


def test_objects_that_vanish_before_they_are_linked_are_copied(project, take, restore, route, monkeypatch):
    link = Objects.lacking

    def after_gc(*args):
        for folder in (project / ".git" / "objects").iterdir():
            shutil.rmtree(folder)
        return link(*args)

    monkeypatch.setattr(Objects, "lacking", after_gc)
    route(project)
    name = take()
    (project / "a.txt").unlink()
    restore(name)
    assert (project / "a.txt").read_text() == "one\ntwo\n"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree", "--split-index", "--index-version=4"])
def test_what_the_index_hides_is_saved(project, hooks, listed, restore, route, flag):
    git(project, "update-index", flag, "a.txt")
    put(project, {"a.txt": "ONE\nTWO\n"})
    route(project)
    hooks.before_shell("ls")
    put(project, {"a.txt": "lost"})
    restore(listed()[0]["id"])
    assert (project / "a.txt").read_text() == "ONE\nTWO\n"


def test_nested_repositories_and_submodules(project, home, take, restore, route):
    git(project, "submodule", "add", "-q", str(make_repository(home / "library")), "vendor/library")
    make_repository(project / "nested")
    put(project, {"vendor/library/new.txt": "x", "nested/.gitignore": "*.log\n"})
    route(project)
    expected, name = contents(project), take()
    shutil.rmtree(project / "vendor")
    put(project, {"nested/a.txt": "changed", "nested/more": "x", "nested/keep.log": "x"})
    restore(name)
    (project / "nested" / "keep.log").unlink()
    assert contents(project) == expected
    assert git(project / "nested", "log", "--format=%s") == "Start\n"


def test_git_variables_and_a_broken_config_make_no_difference(project, home, take, restore, monkeypatch):
    (home / ".gitconfig").write_text("[broken")
    for variable in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"):
        monkeypatch.setenv(variable, str(home / "elsewhere"))
    expected, name = contents(project), take()
    put(project, {"a.txt": "x", "b.txt": "y"})
    restore(name)
    assert contents(project) == expected
    assert not (home / "elsewhere").exists()


def test_a_marked_folder_needs_no_git(home, cli, take, restore, monkeypatch):
    put(home / "notes", {"one.md": "1"})
    monkeypatch.chdir(home / "notes")
    cli("init")
    name = take()
    put(home / "notes", {"one.md": "2"})
    restore(name)
    assert os.listdir() == ["one.md"]
    assert (home / "notes" / "one.md").read_text() == "1"


def test_a_state_folder_inside_the_project_is_not_part_of_it(project, hooks, take, restore):
    hooks.configure(f'[paths]\nstate = "{project}/state"\n')
    assert "Nothing to restore" in restore(take())
