import json


def states(cli):
    return {task["name"]: task["state"] for task in json.loads(cli("task", "list", "--json").stdout)}


def test_a_task_is_ready_when_unclaimed_unblocked_and_its_dependencies_are_submitted(cli, hooks):
    hooks.stub("pytest", "true")
    cli("task", "add", "T1", "Parse dates", "--file", "a.txt", "--verify", "pytest")
    cli("task", "add", "T1.b", "--after", "T1")
    cli("task", "add", "T3")
    cli("task", "block", "T3", "needs", "a", "key")
    assert states(cli) == {"T1": "ready", "T1.b": "waiting", "T3": "blocked"}
    assert cli("status", "--hook-format").stdout == "active-claims:0 ready-tasks:1 blockers:1 prd-status:none\n"
    assert "waiting (needs T1)" in cli("claim", "T1.b", session="s2").stderr
    assert "blocked (needs a key)" in cli("claim", "T3", session="s2").stderr

    claim = json.loads(cli("claim", "T1", "--json", session="s1").stdout)
    assert (claim["paths"], claim["verify"], claim["purpose"]) == (["a.txt"], ["pytest"], "Parse dates")
    assert "claim 1 (T1) of s1" in cli("claim", "T1", session="s2").stderr
    assert states(cli)["T1"] == "claimed"

    hooks.shell("pytest")
    assert cli("submit", session="s1").exit_code == 0
    cli("task", "unblock", "T3")
    assert states(cli) == {"T1": "submitted", "T1.b": "ready", "T3": "ready"}


def test_the_board_refuses_duplicates_and_loose_ends(cli, project):
    cli("task", "add", "T1")
    cli("task", "add", "T2", "--after", "T1")
    assert "already a task T1" in cli("task", "add", "T1").stderr
    assert "no task T9" in cli("task", "add", "T3", "--after", "T9").stderr
    assert "T2 must wait for T1" in cli("task", "remove", "T1").stderr
    cli("task", "remove", "T2")
    assert states(cli) == {"T1": "ready"}


def test_a_changed_plan_is_a_draft_again(cli, project):
    plan = project / "plan.md"
    plan.write_text("# Plan\n")
    assert cli("prd", "status").stdout == "none\n"
    assert cli("prd", "approve", "missing.md").exit_code == 1
    cli("prd", "approve", "plan.md")
    plan.write_bytes(b"\xef\xbb\xbf# Plan\r\n")
    assert "prd-status:approved" in cli("status", "--hook-format").stdout
    plan.write_text("# Another plan\n")
    assert "prd-status:draft" in cli("status", "--hook-format").stdout
