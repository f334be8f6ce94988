import os
import shutil
import time

import pytest

from handrail.trees import records, scan
from handrail.trees.identity import content_id
from handrail.trees.listing import changed_since
from tests.support import git, make_repository


@pytest.fixture(params=["fresh", "settled"])
def identify(request, home, project, monkeypatch):
    """Files count as just written, or as old enough for the cache to speak for them."""
    if request.param == "settled":
        monkeypatch.setattr(records, "settled_before", lambda: time.time() + 9)
        monkeypatch.setattr(scan, "MANY_FILES", 0)
    return lambda root=project: content_id(root, home / "state", 30)


def test_staging_and_committing_keep_the_id(identify, project):
    (project / "b.txt").write_text("new")
    first = identify()
    git(project, "add", ".")
    assert identify() == first
    git(project, "commit", "-qm", "More")
    assert identify() == first is not None


def test_every_change_gives_another_id_and_undoing_it_the_old_one(identify, project):
    file, seen = project / "a.txt", [identify()]
    for change in (
        lambda: file.write_text("longer than before"),
        lambda: file.chmod(0o755),
        lambda: file.rename(project / "b.txt"),
        lambda: file.symlink_to("nowhere"),
        lambda: make_repository(project / "nested"),
        lambda: (project / "nested" / "a.txt").write_text("x"),
    ):
        change()
        assert identify() not in seen
        seen.append(identify())
    shutil.rmtree(project / "nested")
    (project / "b.txt").unlink()
    git(project, "checkout", ".")
    assert identify() == seen[0]


def test_a_change_that_keeps_size_and_time_is_seen(home, project):
    seen = set()
    for text in "abc":
        (project / "a.txt").write_text(text)
        os.utime(project / "a.txt", (1000, 1000))
        seen.add(content_id(project, home / "state", 30))
    assert len(seen) == 3


def test_ignored_files_count_only_when_tracked(identify, project):
    (project / "b.log").write_text("x")
    with_log = identify()
    (project / ".git" / "info" / "exclude").write_text("*.log\n")
    without = identify()
    (project / "cache").mkdir()
    (project / "cache" / ".gitignore").write_text("*\n")
    assert identify() == without != with_log
    git(project, "add", "-f", "b.log")
    assert identify() == with_log


def test_a_plain_folder_has_the_id_of_the_same_files_in_git(identify, home):
    (home / "plain").mkdir()
    (home / "plain" / "a.txt").write_text("one\ntwo\n")
    assert identify(home / "plain") == identify()


def test_no_content_is_kept(identify, home):
    identify()
    assert not list((home / "state").rglob("objects/*"))


def test_none_when_out_of_time(home, project):
    assert content_id(project, home / "state", 0) is None


def test_changed_since_lists_new_work_and_leaves_the_index(project):
    make_repository(project / "nested")
    (project / ".gitignore").write_text("*.log\n")
    for name in ("a.txt", ".gitignore"):
        os.utime(project / name, (1000, 1000))
    for name in ("b.txt", "c.log"):
        (project / name).write_text("x")
    index = (project / ".git" / "index").stat()
    assert changed_since(project, 2000, 30) == ["b.txt", "nested/a.txt"]
    assert (project / ".git" / "index").stat().st_mtime_ns == index.st_mtime_ns
