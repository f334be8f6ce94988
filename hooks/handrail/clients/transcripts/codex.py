"""Codex's rows.

A `paginated` rollout reports each finished action as an item, also those made from code mode. Other rollouts hold
only what the model sent and was sent.
"""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from handrail.clients import patch
from handrail.clients.transcripts.model import Asked, Called, Part, Returned, Said, text_of
from handrail.events import as_table

_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_TRIGGER = re.compile(rb'"turn_trigger":"(\w+)"')


class CodexRows:
    def __init__(self, meta: dict[str, Any]) -> None:
        source = meta.get("source")  # a subagent's is an object
        self._is_main = isinstance(source, str) and source != "mcp"
        self.attended = self._is_main and source != "exec"
        self._start = self.cwd = str(meta.get("cwd", ""))
        self._itemised = meta.get("history_mode") == "paginated"
        self._announced: set[str] = set()
        self._typed_into: set[str] = set()

    def is_bookkeeping(self, line: bytes) -> bool:
        """True only if the row's first bytes show that it need not be parsed."""
        head = line[:200]
        return b'"type":"token_' in head or (self._itemised and b'_call_output"' in head)

    def follow(self, earlier: bytes) -> None:
        """Reading starts after these bytes, perhaps in the middle of a turn."""
        for trigger in _TRIGGER.findall(earlier)[-1:]:
            self._start_turn(trigger.decode())

    def parts(self, row: dict[str, Any]) -> Iterator[Part]:
        self.cwd = self._start
        payload = as_table(row.get("payload")) if row.get("type") in ("event_msg", "response_item") else {}
        match payload:
            case {"type": "item_completed", "item": dict(item)}:
                yield from self._item(item)
            case {"type": "function_call" | "custom_tool_call", "call_id": str(call), "name": str(tool)}:
                if not (self._itemised and tool == "exec"):  # code mode: the calls that it makes follow as items
                    yield self._call(call, tool, payload)
            case {"type": "function_call_output", "call_id": str(call), "output": output} if not self._itemised:
                yield Returned(call, text_of(output))
            case {"type": "user_message", "message": str(text)} if not self._itemised:
                yield Asked(text)
            case {"type": "agent_message", "message": str(text)} if not self._itemised:
                yield Said(text)
            case {"type": "task_started", "turn_attribution": {"turn_trigger": trigger}}:
                self._start_turn(trigger)

    def _start_turn(self, trigger: object) -> None:
        """The terminal and `codex exec` can each resume the other's thread."""
        if trigger in ("user", "exec"):
            self.attended = self._is_main and trigger == "user"

    def _call(self, call: str, tool: str, payload: dict[str, Any]) -> Called:
        self._announced.add(call)
        if tool == "apply_patch":
            return Called(call, tool, {}, paths=tuple(edit.path for edit in patch.edits(str(payload.get("input")), "")))
        given = {}
        with suppress(ValueError, TypeError, RecursionError):
            given = dict(json.loads(payload.get("arguments", "")))
        if tool in _SHELL_TOOLS:
            self.cwd = str(given.get("workdir") or self.cwd)
            return Called(call, "Bash", {}, _shell_text(given.get("cmd") or given.get("command")))
        if tool == "write_stdin":  # what is typed may be a password, or a command that prints one
            if given.get("chars"):
                self._typed_into.add(str(given.get("session_id")))
            given = {}
        namespace = str(payload.get("namespace", ""))
        return Called(call, f"{namespace.rstrip('_')}__{tool}" if namespace.startswith("mcp__") else tool, given)

    def _item(self, item: dict[str, Any]) -> Iterator[Part]:
        call = str(item.get("id"))
        is_new, failed = call not in self._announced, item.get("status") == "failed"
        self._announced.discard(call)
        match item:
            case {"type": "UserMessage", "content": content} if self._itemised:
                yield Asked(text_of(content))
            case {"type": "AgentMessage", "content": content} if self._itemised:
                yield Said(text_of(content))
            case {"type": "CommandExecution", "command": command}:
                if is_new:
                    self.cwd = unquote(str(item.get("cwd", self.cwd)).removeprefix("file://"))
                    yield Called(call, "Bash", {}, _shell_text(command))
                if str(item.get("process_id")) not in self._typed_into:
                    yield Returned(call, text_of(item.get("aggregated_output")), failed)
            case {"type": "McpToolCall", "server": str(server), "tool": str(tool)}:
                if is_new:
                    yield Called(call, f"mcp__{server}__{tool}", as_table(item.get("arguments")))
                result, error = as_table(item.get("result")), as_table(item.get("error"))
                yield Returned(call, text_of(result.get("content") or error.get("message")), failed)
            case {"type": "FileChange", "changes": dict(changes)} if is_new:
                yield Called(call, "apply_patch", {}, paths=tuple(changes))


def _shell_text(command: object) -> str:
    match command:
        case [_, "-c" | "-lc", str(text)] | str(text):
            return text
        case list(words):
            return shlex.join(map(str, words))
    return ""
