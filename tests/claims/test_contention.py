import json
import os
import subprocess
import sys
from collections import Counter

from handrail.store import Store
from tests.support import ROOT

PROCESSES, CALLS, CONTESTED = 16, 200, 10
SESSION = """
import json, os, sys, time
from handrail import dispatch
from handrail.claims import explicit
from handrail.context import Context
from handrail.errors import HandrailError

name, payload, calls, contested = sys.argv[1], json.loads(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
print(flush=True)
sys.stdin.read()
for number in range(contested):
    try:
        explicit.claim(Context(actor=name), explicit.Request(f"T{number}-{name}", [f"prize{number}/**"], []), False)
        print(number)
    except HandrailError as error:
        assert "overlaps" in str(error), error
for number in range(calls):
    payload |= {"session_id": name, "tool_input": {"file_path": f"{name}-{number}.txt", "content": "x"}}
    dispatch.answer("after-tool", json.dumps(payload).encode(), f"{name}-{number}", time.monotonic(), os.getppid())
"""


def test_no_event_is_lost_or_doubled_and_one_wins_each_claim(hooks):
    payload = json.dumps(hooks.payload("claude/PostToolUse.write"))
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": os.environ | {"PYTHONPATH": str(ROOT / "hooks")},
    }
    argv = [[sys.executable, "-c", SESSION, f"p{n}", payload, str(CALLS), str(CONTESTED)] for n in range(PROCESSES)]
    children = [subprocess.Popen(each, **pipes) for each in argv]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.close()
    won = []
    for child in children:
        with child:
            won += child.stdout.read().split()
    assert [child.returncode for child in children] == [0] * PROCESSES
    assert sorted(map(int, won)) == list(range(CONTESTED))
    changed = Counter(event["path"] for event in hooks.events("file_changed"))
    assert len(changed) == changed.total() == PROCESSES * CALLS
    assert Store(hooks.state).one("SELECT count(*) FROM claim_paths")[0] == PROCESSES * CALLS + CONTESTED
