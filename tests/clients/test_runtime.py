from tests.clients.drivers import apply_patch, bash, exec_command, write


def test_claude_changes_are_recorded_from_where_the_command_began(hooks, claude, project):
    hooks.wire()
    (project / "sub").mkdir()
    claude.run([write(project / "b.txt"), bash("cd sub && echo hi > c.txt"), "Done."])
    assert [event["path"] for event in hooks.events("file_changed")] == ["b.txt", "sub/c.txt"]


def test_codex_changes_are_recorded(hooks, codex):
    hooks.wire()
    codex.trust()
    codex.run([apply_patch("*** Add File: b.txt\n+hi"), exec_command("echo hi > c.txt"), "Done."])
    assert [event["path"] for event in hooks.events("file_changed")] == ["b.txt", "c.txt"]
