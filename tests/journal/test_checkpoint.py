from handrail import config
from handrail.context import Context
from handrail.journal import checkpoint

REPLY = "Here it is.\n# Journal\n- Set TOKEN=hunter2hunter2\n# Handoff: Half done\n## Needs action\n- Finish"


def journal():
    return "".join(path.read_text() for path in (config.load().record / "journal").glob("*.md"))


def test_only_the_first_reply_to_a_wake_up_is_filed(hooks):
    hooks.send("claude/Stop", last_assistant_message=REPLY)
    assert journal() == ""
    Context().store.record(checkpoint.WOKE, "s1", None, None, {})
    for session in ("other", "s1", "s1"):
        hooks.send("claude/Stop", last_assistant_message=REPLY, session_id=session)
    assert journal().count("- Set TOKEN=[redacted]\n") == 1
    assert checkpoint.request(Context()).endswith("\n> - Finish")


def test_the_skill_is_named_only_where_it_would_not_prompt(project, home):
    assert "with no tool" in checkpoint.request(Context())
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Skill(handrail-checkpoint)"]}}')
    assert "with the Skill tool" in checkpoint.request(Context())
