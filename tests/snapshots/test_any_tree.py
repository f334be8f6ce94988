import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.trees import scan
from handrail.trees.identity import content_id
from tests.snapshots.disk import contents
from tests.support import git

names = st.sampled_from(["a", "b", "a.b", "a b", "-", "é\n", os.fsdecode(b"\xfe")])
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
kinds = st.sampled_from(["file", "file", "program", "link", "remove", "folder", "repository", "stage"])
steps = st.lists(st.tuples(kinds, paths, st.sampled_from([b"", b"x", b"y", b"a\r\n", b"\0\xff"])), max_size=8)


def clear(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def perform(root, kind, name, content):
    path = root / name
    for folder in reversed(Path(name).parents[:-1]):
        if (root / folder).is_symlink() or not (root / folder).is_dir():
            clear(root / folder)
            (root / folder).mkdir()
    if kind == "stage":
        subprocess.run(["git", "add", "--ignore-errors", "-A"], cwd=root, capture_output=True, check=False)
        return
    clear(path)
    if kind in ("file", "program"):
        path.write_bytes(content)
        path.chmod(0o755 if kind == "program" else 0o644)
        os.utime(path, (1000, 1000))
    elif kind == "link":
        path.symlink_to("../b" if content else "a")
    elif kind != "remove":
        path.mkdir()
        if kind == "repository":
            git(path, "init", "-q", "--template=")


@settings(max_examples=60)
@given(first=steps, second=steps, many=st.sampled_from([0, 200]))
def test_any_tree_changed_in_any_way_restores_and_undoes(home, cli, take, monkeypatch, first, second, many):
    root = Path(tempfile.mkdtemp())
    git(root, "init", "-q", "--template=")
    monkeypatch.chdir(root)
    monkeypatch.setattr(scan, "MANY_FILES", many)
    for step in first:
        perform(root, *step)
    before, name, identity = contents(root), take(), content_id(root, home / "ids", 30)
    for step in second:
        perform(root, *step)
    after = contents(root)
    assert after == before or content_id(root, home / "ids", 30) != identity
    result = cli("snapshot", "restore", "--yes", name)
    # No snapshot holds a `.git`, so a new repository where a file was is the one thing that stays.
    blocked = [path for path in before if list((root / path).glob("**/.git")) and not (root / path).is_symlink()]
    assert contents(root) == {path: file for path, file in before.items() if path not in blocked}, result.output
    if "Restored" in result.output:
        cli("snapshot", "undo", "--yes")
        assert contents(root) == after


def test_files_old_enough_for_the_cache_are_still_watched(project, take, restore):
    for name in "abcd":
        (project / name).write_text("old")
    time.sleep(2.1)
    expected, name = contents(project), take()
    times = (project / "a").stat()
    (project / "a").write_text("new")
    os.utime(project / "a", ns=(times.st_atime_ns, times.st_mtime_ns))
    (project / "b").chmod(0o666)
    perform(project, "file", "c/c", b"x")
    perform(project, "link", "d", b"")
    restore(name)
    assert contents(project) == expected
