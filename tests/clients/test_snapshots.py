import json

from tests.clients.drivers import apply_patch, bash, exec_command
from tests.snapshots.disk import contents, put

SHELL_WORK = ["sed -i.bak s/one/uno/ a.txt", "cat > new.py <<'EOF'\nprint(1)\nEOF", "rm notes/todo.md local.cfg"]


def restores_fully(hooks, cli, project, session):
    hooks.wire()
    put(project, {"notes/todo.md": "unsaved\n", ".gitignore": "local.cfg\n", "local.cfg": "ignored\n"})
    before = contents(project)
    session()
    assert sorted(contents(project)) == [".gitignore", "a.txt", "a.txt.bak", "new.py"]
    checkpoint = json.loads(cli("snapshot", "list", "--json").stdout)[-1]
    assert checkpoint["label"] == "auto: session start checkpoint"
    assert cli("snapshot", "restore", checkpoint["id"], "--yes").exit_code == 0
    assert contents(project) == before


def test_a_claude_session_of_sed_heredocs_and_rm_is_restored(hooks, claude, cli, project):
    restores_fully(hooks, cli, project, lambda: claude.run([*map(bash, SHELL_WORK), "Done."]))


def test_a_codex_session_is_restored(hooks, codex, cli, project):
    def session():
        codex.trust()
        codex.run([apply_patch("*** Add File: new.py\n+x"), *map(exec_command, SHELL_WORK), "Done."])

    restores_fully(hooks, cli, project, session)
