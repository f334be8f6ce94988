import json


def test_status_shows_sessions_claims_checks_and_overrides(cli, hooks):
    hooks.stub("pytest", "true")
    hooks.shell("pytest")
    hooks.write("a.txt")
    (hooks.state / "idle-off").touch()
    lines = [" ".join(line.split()) for line in cli("status", session="s1").stdout.splitlines()]
    assert lines[0] == "~/project active-claims:1 ready-tasks:0 blockers:0 prd-status:none"
    assert lines[1].startswith("off: idle ")
    for start, end in (
        ("s1 (you) claude working here", "Write a.txt"),
        ("1 s1 (you) automatic", "a.txt"),
        ("pass stale", "pytest"),
    ):
        assert any(line.startswith(start) and line.endswith(end) for line in lines)
    assert "snapshot" in lines[-1]


def test_status_works_outside_a_project(cli, hooks, home, monkeypatch):
    hooks.write("a.txt")
    monkeypatch.chdir(home)
    assert "not in a project" in cli("status").stdout
    assert [session["id"] for session in json.loads(cli("status", "--json").stdout)["sessions"]] == ["s1"]
    assert cli("status", "--hook-format").stdout == "active-claims:0 ready-tasks:0 blockers:0 prd-status:none\n"


def test_the_banner_says_who_else_is_working_where(hooks):
    hooks.write("a.txt")
    banner = hooks.send("claude/SessionStart.compact", session_id="s2").context
    assert "active-claims:1 ready-tasks:0 blockers:0 prd-status:none | others: s1 holding a.txt" in banner
    assert "others: s2" in hooks.send("claude/SessionStart.compact").context
