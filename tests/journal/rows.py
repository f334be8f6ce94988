"""Claude Code transcripts for tests, made of recorded rows with new content."""

import itertools
import json
import time
from datetime import UTC, datetime
from functools import cache

from tests.support import RECORDED

_ids = itertools.count(1)


@cache
def _recorded(marker):
    lines = (RECORDED / "transcripts" / "claude_interactive.jsonl").read_text().splitlines()
    return json.loads(next(line for line in lines if marker in line))


def _like(marker, content, fields):
    row = _recorded(marker)
    return row | {"message": row["message"] | {"content": content}} | fields


def prompt(text, **fields):
    return _like('"promptSource":"typed"', text, fields)


def agent(*blocks):
    return _like('"type":"tool_use"', list(blocks), {})


def said(text):
    return agent({"type": "text", "text": text})


def call(tool, given, output="", **fields):
    """The call's row and its result's."""
    name = f"toolu_{next(_ids)}"
    result = [{"tool_use_id": name, "type": "tool_result", "content": output}]
    return [
        agent({"type": "tool_use", "id": name, "name": tool, "input": given}),
        _like('"type":"tool_result"', result, fields),
    ]


def shell(command, output=""):
    return call("Bash", {"command": command}, output, toolUseResult={"stdout": output, "stderr": ""})


def turn(text="Fix the bug."):
    return [prompt(text), *shell("ls", "a.txt"), said("Fixed.")]


def encode(rows, cwd, hours_ago=0, **fields):
    moment = datetime.fromtimestamp(time.time() - hours_ago * 3600, UTC).isoformat().replace("+00:00", "Z")
    fields |= {"timestamp": moment, "cwd": str(cwd)}
    return "".join(json.dumps(row | fields, separators=(",", ":")) + "\n" for row in rows).encode()


def append(home, session, rows, hours_ago=0, **fields):
    """Add rows to the session's transcript in the scratch home, and return its path."""
    path = home / ".claude" / "projects" / "-project" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab") as file:
        file.write(encode(rows, fields.pop("cwd", home / "project"), hours_ago, **fields))
    return path


def noon():
    """An environment in which it is about noon, when the idle checkpoint is allowed."""
    return {"TZ": f"DAY{time.gmtime().tm_hour - 12:+}"}
