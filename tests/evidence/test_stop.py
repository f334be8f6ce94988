def stop(hooks, **fields):
    return "".join(line for line in hooks.send("claude/Stop", **fields).notice.splitlines() if "last check" in line)


def test_the_person_hears_once_of_each_change_for_the_worse(hooks, project):
    assert stop(hooks) == ""
    hooks.shell("ruff check && pytest fail")
    assert stop(hooks) == "[handrail] The last check, `pytest fail`, failed."
    hooks.shell("pytest fail")
    assert stop(hooks) == stop(hooks, session_id="s2") == ""
    hooks.shell("pytest")
    assert stop(hooks) == ""
    for name in ("b.txt", "c.txt"):
        (project / name).write_text("x")
        assert stop(hooks) == "[handrail] The last check, `pytest`, is stale: files have changed since."
        assert stop(hooks) == ""
        hooks.shell("pytest")


def test_the_work_tree_is_not_read_again_once_the_person_knows(hooks, monkeypatch):
    hooks.shell("pytest")
    hooks.write("b.txt")
    assert "is stale" in stop(hooks)
    monkeypatch.delattr("handrail.trees.identity.content_id")
    assert stop(hooks) == ""


def test_the_stop_gate_sends_the_agent_back_once_a_turn(hooks):
    hooks.configure("evidence.stop_gate = true")
    hooks.shell("pytest fail")
    for _ in range(2):
        hooks.send("claude/UserPromptSubmit.typed")
        assert hooks.send("claude/Stop", stop_hook_active=True).decision is None
        sent_back = hooks.send("claude/Stop")
        assert sent_back.decision == "block" and "`pytest fail`, failed (exit 1)" in sent_back.reason
        assert hooks.send("claude/Stop").decision is None
