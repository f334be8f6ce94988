from tests.clients.drivers import apply_patch, bash, seen, write


def test_sessions_of_both_clients_are_warned_off_a_live_sessions_file(hooks, claude, codex, project):
    hooks.wire()
    codex.trust()
    with claude.interactive([write(project / "b.txt"), "Written."], "--allowedTools", "Write") as (first, _):
        first.type("Write the file.")
        first.expect("Written.")
        second = claude.run([bash("echo more >> b.txt"), bash("git stash -u"), "Done."])
        assert "others: " in seen(second.requests)
        assert "b.txt is in claim 1 of session " in seen(second.requests)
        assert "`git stash` would sweep away 1 uncommitted file" in seen(second.requests)
        third = codex.run([apply_patch("*** Update File: b.txt\n@@\n-more\n+less"), "Done."])
        assert "b.txt is in claim 1 of session " in seen(third.requests)
    assert (project / "b.txt").read_text() == "new\nless\n"
    assert [event["claim_id"] for event in hooks.events("claim.ended")] == [2, 3]
