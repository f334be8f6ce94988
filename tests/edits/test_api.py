import json
import os
import re
import subprocess
import sys

import pytest

from handrail import api
from tests.support import RECORDED, ROOT, Output


def feed(source, payload):
    """As the manual says to run it: from the checkout, on a Python with no packages."""
    argv, env = [sys.executable, "-S", "-c", source], os.environ | {"PYTHONPATH": str(ROOT / "hooks")}
    done = subprocess.run(argv, input=json.dumps(payload).encode(), env=env, capture_output=True)
    return Output(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("name", "tool_input"),
    [
        ("claude/PreToolUse.write", {"file_path": "uv.lock", "content": ""}),
        ("codex/PreToolUse.apply_patch", {"command": "*** Add File: a\n+\n*** Update File: uv.lock\n+x\n"}),
    ],
)
def test_the_manuals_example(hooks, name, tool_input):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    held, other = feed(source, hooks.payload(name, tool_input=tool_input)), feed(source, hooks.payload(name))
    assert (held.decision, held.reason) == ("deny", "Let the package manager write lock files.")
    assert (other.status, other.stdout) == (0, b"")


def test_run_picks_its_events_and_keeps_prints_out_of_the_answer(hooks):
    source = "from handrail.api import *; run(Prompt, lambda event: print('x') or Reply(context=event.client))"
    assert feed(source, hooks.payload("codex/UserPromptSubmit.typed")).context == "codex"
    assert feed(source, hooks.payload("claude/Stop")).stdout == b""


def test_a_wake_up_exits_2(hooks):
    answer = feed("from handrail.api import *; answer(read(), Reply(wake='Up.'))", hooks.payload("claude/Stop"))
    assert (answer.status, answer.stderr) == (2, b"Up.")


def test_every_recorded_event_parses():
    recordings = list(RECORDED.glob("payloads/*/*.json"))
    assert len(recordings) >= 100
    for file in recordings:
        event = api.parse(file.read_bytes())
        assert (event.client, event.name) == (file.parent.name, file.name.partition(".")[0])


def test_an_unknown_event_keeps_its_fields():
    event = api.parse(b'{"hook_event_name": "Novel", "depth": 3}')
    assert (type(event), event.name, event.raw["depth"]) == (api.Event, "Novel", 3)
