"""Running the installed commands as a client does, with a state and config of their own that are then thrown away."""

import json
import os
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from handrail import faults, files, process
from handrail.install import launchers
from handrail.install.entries import Entry
from handrail.text import one_line, tilde

SECONDS = 30
GUARD = "PreToolUse"
_QUIET = ("idle", "path_check", "worker")
_SHELL_CALL = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "sample"}
_SECRET_WRITE = {"tool_name": "Write", "tool_input": {"file_path": ".env", "content": ""}, "tool_use_id": "sample"}
_FIELDS: dict[str, dict[str, Any]] = {
    "SessionStart": {"source": "startup"},
    "UserPromptSubmit": {"prompt": "A sample prompt."},
    GUARD: _SECRET_WRITE,
    "PostToolUse": _SHELL_CALL | {"tool_response": {"stdout": ""}},
    "Notification": {"notification_type": "idle_prompt"},
}


def failures(entries: Iterable[Entry]) -> list[str]:
    """Run each script of ours once, and say what is wrong with those that fail."""
    distinct: dict[Path, Entry] = {}
    for entry in entries:
        if script := entry.script:
            distinct.setdefault(script, entry)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(distinct, pool.map(_failure, distinct, distinct.values()), strict=True))
    names: dict[str, list[str]] = {}
    for script, fault in found.items():
        if fault:
            names.setdefault(f"in {tilde(script.parent)}: {fault}.", []).append(script.name)
    return [
        f"{'every script' if len(scripts) == len(launchers.script_names()) else ', '.join(scripts)} {fault}"
        for fault, scripts in names.items()
    ]


def _failure(script: Path, entry: Entry) -> str | None:
    if not script.exists():
        return "no such file"
    if not os.path.exists(python := launchers.pinned_interpreter(script)):
        return f"the interpreter {python} is gone"
    with tempfile.TemporaryDirectory(prefix="handrail-sample-") as scratch:
        folder = Path(scratch)
        done = _run(entry, folder)
        logged = files.read_or_empty(folder / "state" / faults.LOG)
    if done.status is None:
        return f"no answer in {SECONDS} s"
    if done.status or logged:
        words = (logged or done.stderr).decode(errors="replace")
        return one_line(words.partition("\n")[0].partition(" ")[2] if logged else f"exit status {done.status}, {words}")
    try:
        answer = json.loads(done.stdout or b"{}")
    except ValueError:
        return "the answer is not JSON"
    notice, remedy, _ = str(answer.get("systemMessage", "")).partition(". Run the installer again")
    if remedy:
        return notice.removeprefix("[handrail] ")
    held = answer.get("hookSpecificOutput", {}).get("permissionDecision")
    return "a sample write to .env was not held" if entry.event == GUARD and not held else None


def _run(entry: Entry, folder: Path) -> process.Finished:
    paths = [f"paths.{name} = {json.dumps(str(folder / name), ensure_ascii=False)}" for name in ("state", "record")]
    (folder / "config.toml").write_text("\n".join([*paths, *(f"{name}.enabled = false" for name in _QUIET)]), "utf-8")
    payload = {"hook_event_name": entry.event, "session_id": "sample", "cwd": str(folder), "transcript_path": ""}
    (folder / "payload").write_text(json.dumps(payload | _FIELDS.get(entry.event, {})))
    env = {name: value for name, value in os.environ.items() if not name.startswith(("HANDRAIL_", "CLAUDE", "CODEX"))}
    env |= {"HANDRAIL_CONFIG": str(folder / "config.toml"), "HANDRAIL_WORKER": "0", "TMPDIR": str(folder)}
    # As `untrusted`, its background steps are ended with it, and cannot bring the folder back.
    argv = ["/bin/sh", "-c", f"{entry.handler['command']} < payload"]
    return process.run(argv, cwd=folder, timeout=SECONDS, env=env, max_output=1 << 16, untrusted=True)
