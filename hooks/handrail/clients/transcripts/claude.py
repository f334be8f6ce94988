"""Claude Code's rows. Only `user` and `assistant` rows and queued prompts hold the conversation."""

import re
from collections.abc import Iterator
from typing import Any

from handrail.clients.transcripts.model import Asked, Called, Part, Relayed, Returned, Said, text_of

_BOOKKEEPING = re.compile(
    rb'\{"type":"(?!user"|assistant"|attachment")|\{"parentUuid":[^{]{0,200}"attachment":\{"type":"(?!queued_command")'
)
_RESULT = re.compile(rb'"content":\[\{"tool_use_id":"([\w-]+)"')
_FILE_TOOLS = ("Read", "Edit", "Write", "NotebookEdit")
_NOT_TYPED = ("<task-notification>", "<command-", "<local-command-", "<bash-", "[Request interrupted")
_SLASH_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.DOTALL)


class ClaudeRows:
    def __init__(self) -> None:
        self.cwd, self.attended = "", True
        self._file_calls: set[str] = set()

    def is_bookkeeping(self, line: bytes) -> bool:
        """True only if the row's first bytes show that it need not be parsed."""
        if _BOOKKEEPING.match(line):
            return True
        # The results of file tools hold whole files, and are most of a transcript's bytes.
        if (result := _RESULT.search(line, 0, 400)) and (call := result[1].decode()) in self._file_calls:
            self._file_calls.remove(call)
            return line.find(b'"tool_use_id"', result.end()) < 0
        return False

    def parts(self, row: dict[str, Any]) -> Iterator[Part]:
        if row.get("isSidechain"):
            return
        if isinstance(cwd := row.get("cwd"), str):
            self.cwd = cwd
        if isinstance(entrypoint := row.get("entrypoint"), str):
            self.attended = not entrypoint.startswith("sdk")
        match row:
            case {"type": "assistant", "message": {"content": content}}:
                for part in _agent_parts(content):
                    if isinstance(part, Called) and part.tool in _FILE_TOOLS:
                        self._file_calls.add(part.id)
                    yield part
            case {"type": "user", "message": {"content": content}}:
                yield from _results(content) or _prompt(text_of(content), row)
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": content} as queued}:
                yield from _prompt(text_of(content), queued)


def _agent_parts(content: object) -> Iterator[Part]:
    for block in content if isinstance(content, list) else [{"type": "text", "text": content}]:
        match block:
            case {"type": "tool_use", "id": str(call), "name": str(tool), "input": dict(given)}:
                command = given.get("command") if tool in ("Bash", "Monitor") else None
                path = given.get("file_path") or given.get("notebook_path")
                paths = (path,) if isinstance(path, str) else ()
                yield Called(call, tool, given, command if isinstance(command, str) else None, paths)
            case {"type": "text", "text": str(text)}:
                yield Said(text)


def _results(content: object) -> list[Part]:
    return [
        Returned(str(block.get("tool_use_id")), text_of(block.get("content")), block.get("is_error") is True)
        for block in (content if isinstance(content, list) else ())
        if isinstance(block, dict) and block.get("type") == "tool_result"
    ]


def _prompt(text: str, row: dict[str, Any]) -> list[Part]:
    origin = row["origin"].get("kind") if isinstance(row.get("origin"), dict) else None
    if origin == "channel" or text.startswith("<channel "):
        return [Relayed()]
    if row.get("isMeta") or row.get("isCompactSummary") or row.get("promptSource") == "system":
        return []
    # A skill that the person invoked has an origin; a built-in command such as /model has none.
    if origin == "human" and text.startswith("<command-") and (command := _SLASH_COMMAND.search(text)):
        return [Asked(" ".join(filter(None, command.groups())))]
    typed = origin in (None, "human") and text.strip() and not text.lstrip().startswith(_NOT_TYPED)
    return [Asked(text)] if typed else []
