import json

import pytest

from tests.snapshots.disk import put


def take(cli):
    return json.loads(cli("snapshot", "take", "--json").stdout)["id"]


def test_list_is_newest_first_and_labels_stay_text(cli, project):
    cli("snapshot", "take", "-m", "first")
    cli("snapshot", "take", "-m", "second\n\x1b[2J", session="s1")
    newest, oldest = json.loads(cli("snapshot", "list", "--json").stdout)
    assert (oldest["label"], oldest["complete"], newest["session_id"]) == ("first", True, "s1")
    assert "\x1b" not in newest["label"]


def test_diff_since_and_between_from_any_folder(cli, project, home, monkeypatch):
    first = take(cli)
    put(project, {"a.txt": "one\nthree\n", "new": b"\0"})
    assert "-two\n+three\n" in cli("snapshot", "diff").output
    second = take(cli)
    monkeypatch.chdir(home)
    stat = cli("snapshot", "diff", first, second, "--stat").output
    assert stat == "modified  a.txt  +1 -1\nadded     new  binary\n2 files changed.\n"
    assert cli("snapshot", "diff", second).output == "No changes.\n"
    assert "no snapshot" in cli("snapshot", "diff", "../../HEAD").output


def test_diff_does_not_show_secrets(cli, project):
    take(cli)
    put(project, {".env": "KEY=hunter2\n"})
    assert cli("snapshot", "diff").output == "Added, not shown: '.env'\n"


def pre_edit(cli, payload):
    result = cli("hook", "pre-edit", "--json", input=payload if isinstance(payload, bytes) else json.dumps(payload))
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_pre_edit_exits_0_whatever_else_a_harness_passes(cli, project):
    result = cli("hook", "pre-edit", "--json", "--tool", "Edit", input='{"session_id": "s1"}')
    assert (result.exit_code, json.loads(result.stdout)["action"]) == (0, "snapshotted")


def test_pre_edit_takes_one_checkpoint(cli, project):
    payload = {"session_id": "s1", "cwd": str(project), "tool_input": 7}
    first = pre_edit(cli, payload)
    assert (first["action"], first["project"], first["session_id"]) == ("snapshotted", str(project), "s1")
    assert first["snapshot_id"] in cli("snapshot", "list").output
    assert pre_edit(cli, payload) == {"action": "skipped", "reason": "already has a checkpoint"}


@pytest.mark.parametrize("payload", [b"", b"\xff{", [], {"session_id": 5}])
def test_pre_edit_without_a_session(cli, project, payload):
    assert pre_edit(cli, payload)["reason"] == "no session_id"


@pytest.mark.parametrize("cwd", ["/", "/no/such/folder", "a\0b"])
def test_pre_edit_outside_a_project(cli, project, cwd):
    assert pre_edit(cli, {"session_id": "s1", "cwd": cwd})["reason"] == "not a project"


def test_timeline_shows_each_sessions_files(cli, hooks):
    hooks.write("b.txt")
    put(hooks.project, {"generated": "x"})
    hooks.shell("rm a.txt", session_id="s2")
    sessions = json.loads(cli("timeline", "--json").stdout)
    seen = [(each["session_id"], len(each["snapshots"]), each["files"][0]["path"]) for each in sessions]
    assert seen == [("s2", 1, "a.txt"), ("s1", 1, "b.txt")]
    assert [each["meanwhile"] for each in sessions] == [[], [{"path": "generated", "change": "added"}]]
    assert "deleted  a.txt" in cli("timeline").output
