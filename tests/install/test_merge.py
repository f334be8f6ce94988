import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.errors import HandrailError
from handrail.install import document, entries, shapes
from handrail.install.entries import Entry
from handrail.install.jsontext import parse
from handrail.install.merge import Added, merge
from tests.install.helpers import THEIRS

DEFAULTS = {"enabledPlugins": {"a@b": True}, "model": "opus"}
EXTRA = Entry("Stop", "", {"type": "prompt", "prompt": "Review"})
SPACE = st.sampled_from(["", " ", "\n", "\n  ", "\r\n\t", "\n\n    "])
SCALAR = st.sampled_from(["null", "true", "1.50", "1E3", '"\\u00e9\\/"', '"é}\\"],"', '"\\ud83d"', "[ ]", "{\n}"])


def wanted(folder="/opt/bin"):
    return [*entries.from_manifest("claude", Path(folder)), EXTRA]


def enclosed(brackets, items):
    padded = st.tuples(SPACE, items, SPACE).map("".join)
    return st.tuples(st.lists(padded, max_size=3), SPACE).map(
        lambda p: brackets[0] + (",".join(p[0]) or p[1]) + brackets[1]
    )


def member(keys, values):
    return st.tuples(st.sampled_from(keys), SPACE, SPACE, values).map(lambda p: f'"{p[0]}"{p[1]}:{p[2]}{p[3]}')


HANDLER = st.sampled_from([THEIRS, EXTRA.handler, {"type": "http", "url": "http://localhost/"}]).map(json.dumps)
GROUP = enclosed("[]", HANDLER).map('{{"matcher":"","hooks":{}}}'.format)
HOOKS = enclosed("{}", member(["Stop", "St\\u006fp", "PreToolUse", "Other"], enclosed("[]", GROUP)))
PLUGINS = enclosed("{}", member(["a@b", "c@d"], SCALAR))
MEMBER = member(["hooks"], HOOKS) | member(["model", "x"], SCALAR) | member(["enabledPlugins"], PLUGINS)
FILE = st.tuples(SPACE, enclosed("{}", MEMBER), SPACE).map("".join)


@given(FILE)
def test_merging_adds_each_entry_once_and_is_undone_byte_for_byte(text):
    merged, added = merge(text, wanted(), DEFAULTS, Added())
    old, new = json.loads(text), json.loads(merged)
    for event, groups in old.get("hooks", {}).items():
        assert new["hooks"][event][: len(groups)] == groups
    for entry in wanted()[:-1]:
        assert new["hooks"][entry.event].count(entry.group) == 1
    assert any(EXTRA.handler in group["hooks"] for group in new["hooks"]["Stop"])
    assert new["model"] == old.get("model", "opus")
    assert merge(merged, wanted(), DEFAULTS, added) == (merged, added)
    moved, added = merge(merged, wanted("/new bin"), DEFAULTS, added)
    assert "/opt/bin" not in moved
    assert merge(moved, [], {}, added)[0] == text


KEYS = st.sampled_from(["hooks", "Stop", "PreToolUse", "matcher", "type", "command", "url", "args"])
LEAF = st.sampled_from([None, 0, True, "command", "http", "/opt/bin/handrail-stop", "'handrail-", "/\0/handrail-stop"])
JUNK = st.recursive(LEAF, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))
OURS = {"type": "command", "command": "/opt/bin/handrail-stop"}
JUNK_HANDLER = JUNK | st.dictionaries(KEYS, JUNK, max_size=1).map(lambda extra: OURS | extra)
JUNK_GROUP = JUNK | st.fixed_dictionaries(
    {"hooks": JUNK | st.lists(JUNK_HANDLER, max_size=2)}, optional={"matcher": JUNK}
)


@given(st.lists(JUNK_GROUP, max_size=3))
def test_any_shape_under_an_event_is_merged_around(groups):
    text = json.dumps({"hooks": {"Stop": groups}})
    for client in shapes.NAMES:
        assert all(node.place for node, _ in shapes.fatal_faults(client, parse(text)))
    merged, added = merge(text, wanted(), {}, Added())
    assert len([found for found in entries.in_file(parse(merged)) if found.entry.script]) == len(wanted()) - 1
    assert not [found for found in entries.in_file(parse(merge(merged, [], {}, added)[0])) if found.entry.script]


@given(FILE, st.integers(0, 200), st.binary(max_size=3))
def test_damaged_text_is_read_or_refused_with_its_name(home, text, at, noise):
    path, content = home / "s.json", text.encode()
    path.write_bytes(content[:at] + noise + content[at + 1 :])
    try:
        assert isinstance(document.read(path).root.value, dict)
    except HandrailError as error:
        assert str(error).startswith("~/s.json")


def test_new_text_follows_the_files_layout():
    merged, _ = merge('{\r\n\t"a": [1, 2]\r\n}', [EXTRA], {}, Added())
    expected = json.dumps({"a": 0, "hooks": {"Stop": [EXTRA.group]}}, indent="\t").replace("0", "[1, 2]")
    assert merged == expected.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "command",
    [
        "echo /opt/bin/handrail-stop",
        "/opt/bin/handrail-stop && notify",
        "/bin/true;/opt/bin/handrail-stop",
        "/opt/bin/handrail-stop-notifier",
        "/opt/bin/my-handrail-stop",
        "./handrail-stop",
        "handrail status",
    ],
)
def test_a_hook_that_only_mentions_us_stays(command):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})
    assert merge(text, [], {}, Added())[0] == text


def test_another_program_with_one_of_our_names_stays(home):
    (home / "handrail-stop").write_text("#!/bin/sh\n")
    assert Entry("Stop", "", {"type": "command", "command": "~/handrail-stop"}).script is None


def test_a_stranger_in_our_group_keeps_it_and_its_matcher():
    ours = {"type": "command", "command": '"$HOME"/old/handrail-before-tool'}
    text = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [ours, THEIRS, ours]}]}})
    groups = json.loads(merge(text, wanted(), {}, Added())[0])["hooks"]["PreToolUse"]
    assert groups == [
        {"matcher": "Bash", "hooks": [THEIRS]},
        next(e.group for e in wanted() if e.event == "PreToolUse"),
    ]


def test_entries_hidden_by_a_second_hooks_key_are_moved_to_the_one_that_counts():
    merged, added = merge("{}", wanted(), {}, Added())
    again, added = merge(merged[:-1] + ', "hooks": {"Other": []}}', wanted(), {}, added)
    assert again.count("handrail-prompt") == 1
    assert "UserPromptSubmit" in json.loads(again)["hooks"]
    assert json.loads(merge(again, [], {}, added)[0]) == {"hooks": {"Other": []}}
