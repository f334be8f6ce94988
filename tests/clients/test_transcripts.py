import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.clients.transcripts import reader
from handrail.clients.transcripts.model import Asked, Called, Position, Returned, Said
from handrail.clients.transcripts.reader import Transcript
from handrail.context import Context
from handrail.journal.render import Renderer
from tests.journal import rows
from tests.support import RECORDED

FOLDER = RECORDED / "transcripts"


def parts(path, kind=object):
    return [entry.part for entry in Transcript(str(path)) if isinstance(entry.part, kind)]


def test_only_typed_text_is_a_prompt():
    prompts = [part.text for part in parts(FOLDER / "claude_interactive.jsonl", Asked)]
    assert prompts == ["first prompt", "second prompt", "third prompt", "fourth prompt"]


def test_a_skill_that_the_person_invoked_is_a_prompt(home):
    text = (
        "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>v2</command-args>"
    )
    assert parts(rows.append(home, "s1", [rows.prompt(text)])) == [Asked("/ship v2")]


@pytest.mark.parametrize("name", ["claude_headless", "claude_headless_subagent", "codex_headless"])
def test_headless_transcripts_have_no_attended_activity(name):
    transcript = Transcript(str(FOLDER / f"{name}.jsonl"))
    assert transcript.last_activity() is None and not any(entry.attended for entry in transcript)


def test_codex_says_each_thing_once():
    assert parts(FOLDER / "codex_headless.jsonl") == [
        Asked("Run the script."),
        Called("call_0002", "Bash", {}, "pytest fail"),
        Returned(
            "call_0002",
            "a warning\nFAILED tests/test_a.py::test_x - assert 1 == 2\n=== 1 failed, 2 passed in 0.03s ===\n",
            failed=True,
        ),
        Called("call_0004", "apply_patch", {}, paths=("new.txt",)),
        Said("Fixed."),
    ]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b'":', b'": '),
        lambda data: data.replace(b"\n", b'\n\xff\0{\n[]\n\n{"type":"new","timestamp":3}\n' + b"[" * 5000 + b"\n"),
        lambda data: data + data[:300],
    ],
)
def test_odd_bytes_and_rows_change_nothing(home, damage):
    path = rows.append(home, "s1", rows.turn())
    clean = parts(path)
    path.write_bytes(damage(path.read_bytes()))
    assert parts(path) == clean and len(clean) == 4


@pytest.mark.parametrize("cut", [-40, -1, None])
def test_reading_goes_on_where_it_stopped(home, cut):
    path = rows.append(home, "s1", rows.turn())
    whole, expected = path.read_bytes() + rows.encode(rows.turn(), home), parts(path)
    path.write_bytes(path.read_bytes()[:cut])
    first = Transcript(str(path))
    found = [entry.part for entry in first]
    path.write_bytes(whole)
    second = Transcript(str(path), first.end)
    found += [entry.part for entry in second]
    assert found[:4] == expected and len(found) == 8 and second.end == Position(8, len(whole))


def test_a_rewritten_transcript_is_read_from_its_beginning(home):
    assert len(list(Transcript(str(rows.append(home, "s1", rows.turn())), Position(90, 10**6)))) == 4


def test_an_oversized_row_counts_as_one_line(home, monkeypatch):
    monkeypatch.setattr(reader, "MAX_ROW", 3000)
    transcript = Transcript(str(rows.append(home, "s1", [rows.said("x" * 9000), rows.said("next")])))
    assert [entry.part for entry in transcript] == [Said("next")] and transcript.end.line == 2


def _paths(value, prefix=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path for key, child in children for path in [(*prefix, key), *_paths(child, (*prefix, key))]]


@pytest.mark.parametrize("name", ["claude_interactive_queued_input", "codex_headless"])
@given(data=st.data(), odd=st.sampled_from([None, 1, "", "\0\ud800", [], [1], {}, {"type": []}]))
def test_a_wrongly_typed_field_hides_no_other_row(home, project, name, data, odd):
    lines = [
        json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().replace('"exec"', '"cli"').splitlines()
    ]
    *parents, key = data.draw(st.sampled_from([path for path in _paths(lines) if len(path) < 7]))
    target = lines
    for parent in parents:
        target = target[parent]
    target[key] = odd
    (home / "t.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    transcript, renderer = Transcript(str(home / "t.jsonl")), Renderer(Context(), str.encode)
    for entry in transcript:
        renderer.add(entry)
    assert transcript.end.line == len(lines)
