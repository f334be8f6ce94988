import json
import os
import re
import subprocess

import pytest
from freezegun import freeze_time

from tests.support import git


def claims(cli):
    return json.loads(cli("status", "--json").stdout)["claims"]


def test_an_edit_claims_its_file_and_another_session_is_told_once(hooks, cli):
    hooks.write("a.txt")
    assert [(claim["actor"], claim["paths"]) for claim in claims(cli)] == [("s1", ["a.txt"])]
    first = hooks.before_write("a.txt", session_id="s2")
    assert re.search(r"a.txt is in claim 1 of s1, made \d+ s ago by editing", first.context)
    assert "claim 1 of s1" in first.notice and first.decision is None
    assert "claim 1" not in hooks.before_write("a.txt", session_id="s2").context
    assert "claim 1" in hooks.before_write("a.txt", session_id="s3").context


def test_shell_writes_claim_and_warn_but_paths_outside_do_not(hooks, cli, home):
    hooks.shell(f"mkdir -p src && echo x > src/b.txt && echo x > {home}/outside.txt")
    assert claims(cli)[0]["paths"] == ["src/b.txt"]
    assert "src/b.txt is in claim 1" in hooks.before_shell("sed -i s/x/y/ src/b.txt", session_id="s2").context
    assert "src holds src/b.txt" in hooks.before_shell("rm -r src", session_id="s3").context
    assert "claim" not in hooks.before_write("src/other.txt", session_id="s2").context


def test_nobody_is_warned_of_their_own_claim(hooks, cli):
    hooks.write("a.txt")
    cli("claim", "b.txt", "--actor", "alias", session="s1")
    hooks.send("claude/SessionStart.compact")
    assert "claim" not in hooks.before_write("a.txt", agent_id="sub", agent_type="general-purpose").context
    assert "claim" not in hooks.before_write("b.txt").context
    hooks.send("claude/SessionEnd.clear")
    hooks.send("claude/SessionStart.clear", session_id="s1b")
    assert "claim" not in hooks.write("a.txt", session_id="s1b").context
    assert [claim["paths"] for claim in claims(cli)] == [["a.txt"], ["b.txt"]]
    hooks.send("claude/SessionEnd.other", session_id="s1b")
    assert [claim["paths"] for claim in claims(cli)] == [["b.txt"]]


def test_one_of_two_sessions_with_one_name_releases_only_its_own(hooks, cli, monkeypatch):
    monkeypatch.setenv("HANDRAIL_ACTOR", "team")
    hooks.write("a.txt")
    hooks.write("b.txt", session_id="s2")
    hooks.send("claude/SessionEnd.other")
    assert [claim["paths"] for claim in claims(cli)] == [["b.txt"]]


@pytest.mark.parametrize("action", ["ask", "deny"])
def test_a_hold_is_repeated_for_as_long_as_the_claim_stands(hooks, cli, action):
    hooks.configure(f'claims.on_conflict = "{action}"')
    fields = {"session_id": "s2"}
    cli("claim", "Fix login", "a.txt", session="s1")
    for _ in range(2):
        held = hooks.before_write("a.txt", **fields)
        assert held.decision == action and 'purpose: "Fix login"' in held.reason
    cli("release", session="s1")
    assert hooks.before_write("a.txt", **fields).decision is None


def test_two_holders_of_a_file_do_not_lock_each_other_out(hooks):
    hooks.write("a.txt")
    hooks.write("a.txt", session_id="s2")
    hooks.configure('claims.on_conflict = "deny"')
    answer = hooks.before_write("a.txt")
    assert answer.decision is None and "claim 2 of s2" in answer.context
    assert hooks.before_write("a.txt", session_id="s2").decision == "deny"
    hooks.configure('claims.on_conflict = "ask"')
    assert hooks.before_write("a.txt", session_id="s2").decision is None


def test_across_worktrees_it_is_a_merge_conflict(hooks, project, home):
    git(project, "worktree", "add", "-q", home / "linked")
    hooks.write("a.txt")
    answer = hooks.before_write(home / "linked" / "a.txt", session_id="s2", cwd=str(home / "linked"))
    assert "in the worktree ~/project" in answer.context and "merge conflict" in answer.context


def test_an_automatic_claim_ends_with_its_client(hooks, cli, monkeypatch):
    with subprocess.Popen(["sleep", "60"]) as client:
        monkeypatch.setenv("CLAUDE_PID", str(client.pid))
        hooks.write("a.txt")
        monkeypatch.delenv("CLAUDE_PID")
        assert len(claims(cli)) == 1
        client.kill()
    assert claims(cli) == []
    assert "claim" not in hooks.before_write("a.txt", session_id="s2").context
    hooks.before_shell("handrail claim a.txt", "codex", session_id="s2")  # its sandbox hides every process
    assert [event["claim_id"] for event in hooks.events("claim.ended")] == [1]


def test_a_lease_is_renewed_only_on_progress(hooks, cli):
    hooks.stub("pytest", "true")
    with freeze_time("2030-01-01 10:00") as clock:
        hooks.write("a.txt")
        clock.tick(600)
        hooks.shell("true")
        assert (claims(cli)[0]["expires"], hooks.events("claim.renewed")) == ("2030-01-01T10:30:00Z", [])
        hooks.write("b.txt")
        clock.tick(600)
        hooks.shell("true")
        hooks.write("c.txt", session_id="s2")
        assert claims(cli)[0]["expires"] == "2030-01-01T10:40:00Z"
        hooks.shell("pytest")
        assert claims(cli)[0]["expires"] == "2030-01-01T10:50:00Z"
        assert len(hooks.events("claim.renewed")) == 2


def test_a_renewal_never_shortens_a_lease(hooks, cli):
    with freeze_time("2030-01-01 10:00"):
        cli("claim", "a.txt", session="s1")
        hooks.configure("claims.explicit_minutes = 5")
        hooks.write("a.txt")
        assert claims(cli)[0]["expires"] == "2030-01-01T14:00:00Z"


def test_an_expired_lease_is_not_renewed_and_its_holder_is_told_once(hooks, cli):
    with freeze_time("2030-01-01 10:00") as clock:
        cli("claim", "T1", "a.txt", session="s1")
        hooks.write("a.txt")
        clock.tick(5 * 3600)
        assert "claim" not in hooks.before_write("a.txt", session_id="s2").context
        answer = hooks.write("b.txt")
        told = answer.context
        assert "claim 1 (T1) expired" in answer.notice and "claim 2" not in answer.notice
        assert "Your claim 1 (T1) expired 1 h ago" in told and "handrail claim T1 a.txt" in told
        assert "Your claim 2 expired" in told
        assert [claim["paths"] for claim in claims(cli)] == [["b.txt"]]
        assert "expired" not in hooks.write("b.txt").context


def test_a_file_whose_name_is_not_text_is_claimed_like_any_other(hooks, project):
    (project / os.fsdecode(b"caf\xe9.md")).write_text("x")
    hooks.shell("sed -i s/x/y/ *.md")
    assert "caf\ufffd.md is in claim 1" in hooks.before_shell("rm *.md", session_id="s2").context
    assert hooks.before_shell("git stash -u", session_id="s2").decision == "ask"
