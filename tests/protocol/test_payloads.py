import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.clients import patch, payloads, replies
from handrail.events import Reply
from tests.support import RECORDED

ALL = sorted((RECORDED / "payloads").glob("*/*.json"))


def recorded(name):
    return payloads.parse((RECORDED / "payloads" / f"{name}.json").read_bytes())


@pytest.mark.parametrize("file", ALL, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_every_recording_parses_as_its_client_and_event(file):
    event = payloads.parse(file.read_bytes())
    assert (event.client, event.name) == (file.parent.name, file.name.partition(".")[0])
    assert event.raw == json.loads(file.read_bytes())


def test_each_edit_tool_names_its_file():
    names = ("claude/PreToolUse.write", "claude/PreToolUse.edit", "claude/PreToolUse.notebook_edit")
    found = [(edit.path.rpartition("/")[2], edit.added) for name in names for edit in recorded(name).edits]
    assert found == [("new.txt", "hi\n"), ("a.txt", "1"), ("n.ipynb", "2")]


def test_a_patch_with_crlf_and_indented_headers():
    text = "*** Begin Patch\r\n  *** Delete File: a b.txt \r\n*** Add File: /x\r\n+*** Add File: no\r\n*** End Patch"
    assert [(edit.path, edit.deletes) for edit in patch.edits(text, "/p")] == [("/p/a b.txt", True), ("/x", False)]


@given(st.lists(st.sampled_from(["*** Add File: ", "*** Move to: ", "*** Update File: ", "\n", "+", "\0"]) | st.text()))
def test_any_patch_gives_usable_paths(pieces):
    for edit in patch.edits("".join(pieces), "/p"):
        assert edit.path.startswith("/")
        assert "\0" not in edit.path


def test_codex_is_never_asked():
    output = json.loads(replies.render(recorded("codex/PreToolUse.bash"), Reply(decision="ask", reason="Why.")))
    assert output["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_context_stays_below_the_clients_limit():
    output = json.loads(replies.render(recorded("claude/PreToolUse.bash"), Reply(context="\U0001f600" * 20_000)))
    assert len(output["hookSpecificOutput"]["additionalContext"].encode("utf-16-le")) // 2 < 10_000


def test_deny_wins_and_messages_are_joined():
    merged = Reply("a", "b", "ask", "asked") + Reply("c", "", "deny", "denied") + Reply(notice="d")
    assert merged == Reply("a\nc", "b\nd", "deny", "denied")
