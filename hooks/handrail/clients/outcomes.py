"""How a shell call ended. Neither client sends an exit code, and PostToolUse does not mean success."""

import hashlib
import json
import mmap
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from handrail.events import AfterTool, Prompt, as_table, text_in

TAIL_BYTES = 1 << 17
MAX_FILE = 256 << 20
TRANSCRIPT_WINDOW = 64 << 20
TRANSCRIPT_WAITS = (0, 0.02, 0.05, 0.1)
_CODE_FIELDS = ("exit_code", "exitCode", "returncode")
_EXIT = re.compile(r"Exit code (\d{1,3})(?:\n|\Z)")
_FILE_END = re.compile(rb"\n?\[(?:exited with code (\d{1,3})|killed)\]\s*\Z")
# The summary quotes the agent's own description, so only its end is the client's word.
_NOTIFICATION = re.compile(
    r"<(?:task|tool-use)-id>([^<]+)</[\w-]+>\s*(?:<tool-use-id>([^<]+)</tool-use-id>\s*)?"
    r"(?:<output-file>[^<]*</output-file>\s*)?<status>(\w+)</status>\s*"
    r"<summary>Background command (?s:((?:(?!</summary>).){0,20000}))</summary>"
)
_SUMMARY_END = re.compile(r"exit code (\d{1,3})\)?\Z")


class Output:
    """Any amount of output, as its hash and its end."""

    def __init__(self, text: str = "") -> None:
        self._digest, self._end, self._size = hashlib.sha256(), b"", 0
        self.add(text.encode(errors="replace"))

    def add(self, chunk: bytes) -> None:
        self._digest.update(chunk)
        self._end, self._size = (self._end + chunk)[-TAIL_BYTES:], self._size + len(chunk)

    @property
    def sha256(self) -> str:
        return self._digest.hexdigest()

    @property
    def tail(self) -> str:
        """The end, without terminal colours. It never begins within a word, which might be half a secret."""
        text = self._end.decode(errors="replace")
        if self._size > TAIL_BYTES:
            text = re.sub(r"\A\S*", "…", text)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None
    """Of the whole call. None unless it is known."""
    output: Output = field(default_factory=Output)
    hidden_failure: bool = False
    """The client saw a failure in the output of a call that exited 0."""
    awaited: str | None = None
    """The call goes on in the background, with its output in this file."""
    cwd: str | None = None
    """Where it began, if the client says."""
    started: float | None = None
    ended: float | None = None


def of_call(event: AfterTool) -> Outcome:
    bare_output = isinstance(event.raw.get("tool_response"), str) and not event.failed
    return _of_codex(event) if event.client == "codex" or bare_output else _of_claude(event)


def call_id(event: AfterTool) -> str:
    """A name by which the end of a background call is reported."""
    return event.tool_use_id or text_in(as_table(event.raw.get("tool_response")), "backgroundTaskId")


def start_of(event: AfterTool) -> float | None:
    """When the call began, if its payload says how long it took."""
    took = event.raw.get("duration_ms")
    return time.time() - took / 1000 if isinstance(took, int | float) and 0 <= took < 1 << 40 else None


def announced(event: Prompt) -> dict[str, int | None]:
    """The background calls whose end this prompt reports: each one's exit code by its `call_id`."""
    ended: dict[str, int | None] = {}
    for *names, status, summary in () if event.typed else _NOTIFICATION.findall(event.prompt):
        code = _SUMMARY_END.search(summary)
        agrees = code and status == ("failed" if int(code[1]) else "completed")
        if status in ("completed", "failed", "killed", "stopped"):
            ended |= dict.fromkeys(filter(None, names), int(code[1]) if code and agrees else None)
    return ended


def of_background(path: str, announcement: tuple[int | None] | None = None) -> Outcome | None:
    """None while it runs. `announcement` holds the exit code from `announced`, if the end was reported."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                file.seek(start := max(status.st_size - 64, 0))
                end = _FILE_END.search(file.read(64))
            if end or announcement:
                code = announcement[0] if announcement else int(end[1]) if end and end[1] else None
                output = _read(path, start + end.start() if end else status.st_size)
                return Outcome(code, output or Output(), ended=status.st_mtime if end else None)
    return Outcome(announcement[0]) if announcement else None


def _of_claude(event: AfterTool) -> Outcome:
    started = start_of(event)
    if event.failed:
        error = event.text("error")
        status = _EXIT.match(error)
        code = int(status[1]) if status and event.raw.get("is_interrupt") is not True else None
        return Outcome(code or None, Output(error[status.end() if status else 0 :]), started=started)
    response = as_table(event.raw.get("tool_response"))
    printed = "\n".join(filter(None, (text_in(response, "stdout"), text_in(response, "stderr"))))
    output = _read(text_in(response, "persistedOutputPath")) or Output(printed)
    if response.get("backgroundTaskId") or event.tool_input.get("run_in_background"):
        return Outcome(None, output, awaited=text_in(response, "backgroundOutputPath"), started=started)
    # A Monitor call has no `stdout`: it is only a launch.
    if "stdout" not in response or response.get("interrupted") or response.get("timedOutAfterMs"):
        return Outcome(None, output, started=started)
    # Another harness may send PostToolUse for a failure too, with its code.
    for stated in (response[key] for key in _CODE_FIELDS if response.get(key, 0) != 0):
        return Outcome(stated if type(stated) is int and 0 < stated < 256 else None, output, started=started)
    # Exit 1 passes for success when the text ends in grep, diff or test, whichever command it came from.
    code = 1 if response.get("returnCodeInterpretation") or response.get("exitMeaning") else 0
    return Outcome(code, output, bool(response.get("hiddenRunFailure")), started=started)


def _of_codex(event: AfterTool) -> Outcome:
    row: dict[str, Any] = {}
    for wait in TRANSCRIPT_WAITS if event.tool_use_id and os.path.isfile(event.transcript_path) else ():
        time.sleep(wait)
        if row := _completion(event.transcript_path, event.tool_use_id):
            break
    item = as_table(row.get("item"))
    code, folder = item.get("exit_code"), text_in(item, "cwd")
    if type(code) is not int or not 0 <= code < 256 or (code == 0 and item.get("status", "completed") != "completed"):
        code = None
    cwd = unquote(folder.removeprefix("file://")) if folder.startswith("file:///") else folder
    started, ended = (
        ms / 1000 if isinstance(ms := row.get(key), int) else None for key in ("started_at_ms", "completed_at_ms")
    )
    output = Output(text_in(item, "aggregated_output") or event.text("tool_response"))
    return Outcome(code, output, cwd=cwd if cwd.startswith("/") else None, started=started, ended=ended)


def _completion(transcript: str, call: str) -> dict[str, Any]:
    """The row that Codex writes when the call ends, searched for from the end."""
    with (
        suppress(OSError, ValueError),
        open(transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
    ):
        floor, before = max(len(text) - TRANSCRIPT_WINDOW, 0), len(text)
        while (found := text.rfind(json.dumps(call).encode(), floor, before)) >= 0:
            before = text.rfind(b"\n", 0, found) + 1
            text.seek(before)
            with suppress(ValueError, RecursionError):
                row = as_table(as_table(json.loads(text.readline())).get("payload"))
                if row.get("type") == "item_completed" and as_table(row.get("item")).get("id") == call:
                    return row
    return {}


def _read(path: str, size: int = MAX_FILE) -> Output | None:
    """The first `size` bytes of a file of the client's. None if it is missing or too large to hash in a hook."""
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_FILE:
            output = Output()
            with open(path, "rb") as file:
                while chunk := file.read(min(size - file.tell(), 1 << 20)):
                    output.add(chunk)
            return output
    return None
