from handrail.project import find
from tests.support import git


def test_a_subfolder_and_a_symlink_lead_to_the_root(project, home):
    (project / "a/b").mkdir(parents=True)
    (home / "link").symlink_to(project / "a")
    found = find(str(home / "link/b"), home)
    assert (found.root, found.id) == (project, str(project))
    assert [found.relative(str(home / name)) for name in ("link/x", "project", "project2/x")] == ["a/x", ".", None]


def test_linked_worktrees_share_an_id(project, home):
    git(project, "worktree", "add", "-q", "../linked")
    found = find(str(home / "linked"), home)
    assert (found.root, found.id) == (home / "linked", str(project))


def test_the_home_folder_is_never_a_project(home, cli):
    git(home, "init", "-q")
    (home / "notes").mkdir()
    assert find(str(home / "notes"), home) is None
    assert cli("init", home).exit_code == cli("init", "/").exit_code == 1


def test_init_marks_a_folder_without_writing_into_it(home, cli, hooks):
    (home / "notes").mkdir()
    cli("init", home / "notes")
    assert find(str(home / "notes"), hooks.state).root == home / "notes"
    assert list((home / "notes").iterdir()) == []
