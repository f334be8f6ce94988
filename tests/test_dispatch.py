import json
import os
import re
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail import dispatch, manifest, sessions
from handrail.steps import STEPS
from tests.support import RECORDED, SCRIPTS, Output

NAMES = [
    f"{file.parent.name}/{file.stem}"
    for file in sorted((RECORDED / "payloads").glob("*/*.json"))
    if file.name.partition(".")[0] in SCRIPTS and "Notification" not in file.name
]
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=9)
    | st.sampled_from(["../x", "\ud800", "a\0b", "/", "x" * 9000]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["command", "stdout", "text"]), inner),
    max_leaves=3,
)


def test_every_step_exists():
    assert all(callable(step.load()) for steps in STEPS.values() for step in steps)


def test_every_recording_is_answered_within_the_rules(hooks, monkeypatch):
    monkeypatch.setattr("handrail.process.detach", lambda *args, **kwargs: None)
    for name in NAMES:
        output = hooks.send(name)
        assert (output.status, output.stderr) == (0, b""), name
        assert set(output.json) <= {"systemMessage", "hookSpecificOutput"}, name
        assert output.decision is None, name


def test_damaged_payloads_break_no_step(hooks, monkeypatch):
    monkeypatch.setattr("handrail.process.detach", lambda *args, **kwargs: None)

    @settings(max_examples=600)
    @given(st.sampled_from(NAMES), st.data())
    def check(name, data):
        payload = hooks.payload(name)
        script = SCRIPTS[payload["hook_event_name"]]
        table = data.draw(
            st.sampled_from([payload, *(value for value in payload.values() if value and type(value) is dict)])
        )
        key = data.draw(st.sampled_from(sorted(table)))
        if data.draw(st.booleans()):
            table[key] = data.draw(JUNK)
        else:
            del table[key]
        answer = dispatch.answer(script, json.dumps(payload).encode(), str(time.time_ns()), time.monotonic(), 1)
        log = hooks.state / "errors.log"
        assert not log.exists(), log.read_text()
        assert answer.status == 0
        assert isinstance(json.loads(answer.stdout or "{}"), dict)

    check()


@pytest.mark.parametrize("script", manifest.scripts())
def test_input_that_is_no_payload_blocks_nothing(hooks, script):
    for data in (b"", b'{"hook_event_name": "PreToo', b"\xff\xfe", b"[" * 100_000, b'{"hook_event_name": "New"}'):
        output = hooks.feed(script, data, {"HANDRAIL_WORKER": "0"})
        assert (output.status, output.stdout) == (0, b"")


def test_a_step_that_raises_is_logged_skipped_and_told_once(hooks, monkeypatch):
    def broken(event, context):
        raise ValueError("with password=" + "hunter2" * 2)

    monkeypatch.setattr(sessions, "track", broken)
    first, second = hooks.before_write(".env"), hooks.before_write(".env")
    assert (first.decision, second.decision) == ("ask", "ask")
    assert ("sessions:track" in first.notice, "sessions:track" in second.notice) == (True, False)
    assert len(hooks.events("step.failed")) == 2
    log = hooks.state / "errors.log"
    assert "Traceback" in log.read_text()
    assert "hunter2hunter2" not in log.read_text() + first.notice
    log.unlink()


def test_a_step_that_hangs_is_stopped_and_the_hold_still_comes(hooks, monkeypatch):
    monkeypatch.setattr(dispatch, "RESERVE", 5)
    monkeypatch.setattr(sessions, "track", lambda event, context: time.sleep(600))
    output = hooks.before_write(".env")
    assert (output.decision, "ran out of time" in output.notice) == ("ask", True)
    (hooks.state / "errors.log").unlink()


@pytest.mark.parametrize("name", ["off", "protect-off"])
def test_an_override_file_works_from_the_next_call(hooks, name):
    assert hooks.before_write(".env").decision == "ask"
    (hooks.state / name).touch()
    assert hooks.before_write(".env").decision is None
    (hooks.state / name).unlink()
    assert hooks.before_write(".env").decision == "ask"


def test_handrail_off_needs_no_state(hooks, monkeypatch):
    monkeypatch.setenv("HANDRAIL_OFF", "1")
    assert hooks.before_write(".env").stdout == b""
    assert not hooks.state.exists()


def test_state_is_private(hooks):
    hooks.send("claude/SessionStart.startup_interactive")
    hooks.write("b.txt")
    hooks.settle()
    assert [path.name for path in (hooks.state, *hooks.state.iterdir()) if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("script", manifest.scripts())
def test_huge_payloads_under_a_memory_cap(hooks, script):
    name = next(
        name for name in [*NAMES, "claude/Notification.idle_prompt"] if SCRIPTS[re.split("[/.]", name)[1]] == script
    )
    for megabytes in (50, 70):
        text = "word " * (megabytes * 200_000)
        field = {"prompt": "prompt", "stop": "last_assistant_message"}.get(script)
        fields = {field: text} if field else {"tool_name": "Bash", "tool_input": {"command": text}}
        payload = json.dumps(hooks.payload(name, **fields)).encode()
        argv = ["sh", "-c", 'ulimit -v 800000; exec "$0"', hooks.script(script)]
        done = subprocess.run(argv, input=payload, capture_output=True, env=os.environ | {"HANDRAIL_WORKER": "0"})
        output = Output(done.returncode, done.stdout, done.stderr)
        assert (output.status, bool(output.decision)) == (0, script == "before-tool")
        assert ("over 64 MB" in output.notice) if megabytes > 64 else (output.notice == "")


def test_a_payload_with_only_the_call_is_still_judged(hooks):
    patch = {"tool_name": "apply_patch", "tool_input": {"command": "*** Add File: .env"}}
    shell = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    outputs = [hooks.feed("before-tool", json.dumps(call).encode()) for call in (patch, shell)]
    assert [output.decision for output in outputs] == ["deny", "ask"]
