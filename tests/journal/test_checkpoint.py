import pytest

from handrail import config
from handrail.context import Context
from handrail.journal import checkpoint, folding, record
from tests.journal import rows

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


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        ("# Journal\n- Did it\n\n# Handoff\n## Needs action\n- Finish", "# Handoff"),
        ("# Handoff: Half\n## Needs action\n- Finish\n# Journal\n- Did it", "# Half"),
        ("## Journal entry\n- Did it\n## Handoff \u2014 Half\n## Needs action\n- Finish", "# Half"),
        ("Here:\n```markdown\n# Journal\n- Did it\n# Handoff: Half\n## Needs action\n- Finish\n```\n", "# Half"),
    ],
)
def test_replies_that_stray_from_the_form(hooks, reply, title):
    Context().store.record(checkpoint.WOKE, "s1", None, None, {})
    hooks.send("claude/Stop", last_assistant_message=reply)
    _, handoff = record.latest_handoff(Context())
    assert journal().endswith("\n\n- Did it\n")
    assert (handoff.partition("\n")[0], record.needs_action(handoff)) == (title, ["- Finish"])


@pytest.mark.parametrize(("reply", "typed_since"), [(REPLY, True), ("# Journal\n# Handoff: Empty", False)])
def test_nothing_is_folded_by_an_answer_to_the_person_or_by_an_empty_entry(hooks, home, reply, typed_since):
    path = rows.append(home, "s1", rows.turn(), hours_ago=1)
    Context().store.record(checkpoint.WOKE, "s1", None, None, {})
    rows.append(home, "s1", [rows.prompt("Show me the form of a handoff.")] * typed_since)
    hooks.send("claude/Stop", last_assistant_message=reply, transcript_path=str(path))
    assert (journal(), folding.mark_of(Context(), "s1").position.line) == ("", 0)


def test_the_skill_is_named_only_where_it_would_not_prompt(project, home):
    assert "with no tool" in checkpoint.request(Context())
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Skill(handrail-checkpoint)"]}}')
    assert "with the Skill tool" in checkpoint.request(Context())
