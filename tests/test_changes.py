def changed(hooks):
    return [(event["path"], event["deleted"]) for event in hooks.events("file_changed")]


def test_only_real_changes_inside_the_project_are_recorded(hooks):
    hooks.shell("echo x > b.txt; false && echo y > a.txt; rm -f absent; echo z > ../outside; touch .git/../c")
    assert changed(hooks) == [("b.txt", False), ("c", False)]


def test_a_glob_is_expanded_before_its_files_are_gone(hooks):
    hooks.shell("rm *.txt")
    assert changed(hooks) == [("a.txt", True)]


def test_each_path_of_a_patch_is_recorded(hooks):
    hooks.send("codex/PostToolUse.apply_patch")
    assert changed(hooks) == [("new.txt", False), ("a.txt", True), ("sub/b.txt", False)]


def test_a_write_through_a_symlink_changes_its_target(hooks, project):
    (project / "link").symlink_to("a.txt")
    hooks.write("link")
    assert changed(hooks) == [("a.txt", False)]


def test_calls_with_no_id_do_not_share_what_was_seen_before_them(hooks, project):
    hooks.shell("ls", tool_use_id="")
    (project / "n.txt").touch()
    hooks.send("claude/PostToolUse.bash_exit0", tool_use_id="", tool_input={"command": "echo 1 > n.txt"})
    assert changed(hooks) == [("n.txt", False)]
