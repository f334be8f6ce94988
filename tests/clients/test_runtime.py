from tests.clients.drivers import apply_patch, bash, exec_command, write
from tests.support import wait_for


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


def test_the_clients_own_permission_prompt_shows_as_waiting(hooks, claude, cli):
    hooks.wire()
    with claude.interactive([bash("touch made.txt"), "Done."]) as (screen, _):
        screen.type("Make a file")
        screen.expect("Do you want to proceed?")
        wait_for(lambda: "waiting for approval" in cli("watch", "--once").stdout)
