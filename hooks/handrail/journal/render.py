"""A conversation as redacted Markdown, and the figures for its front matter."""

import json
import re
from collections.abc import Callable

from handrail.clients.transcripts.model import Asked, Called, Entry, Relayed, Returned, Said
from handrail.context import Context
from handrail.journal.checkpoint import SKILL
from handrail.journal.quoting import indent, quote
from handrail.journal.secrecy import Secrecy
from handrail.redact import MARK
from handrail.text import local_time

_JOURNALING = re.compile(r"\S*\bhandrail (?:draft|(journal))\b")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ASSIGNED = re.compile(r"""(?<=\w)=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s"']++)""")
_DETAIL = 300
_MAX_PENDING = 1000


def is_prompt(entry: Entry) -> bool:
    """Did the person ask for something other than the checkpoint itself?"""
    return entry.attended and isinstance(entry.part, Asked) and not entry.part.text.startswith(f"/{SKILL}")


class Renderer:
    def __init__(self, context: Context, write: Callable[[str], object]) -> None:
        self._context, self._write = context, write
        self._text_limit, self._output_limit = context.config["drafts.text"], context.config["drafts.output"]
        self._secrecy = Secrecy(context)
        self._pending: dict[str, tuple[int, str]] = {}
        """The calls whose output is wanted: each one's number, and why the output is withheld if it is."""
        self.prompts = self.tool_calls = 0
        self.started, self.ended = float("inf"), 0.0
        self.wrapped_up = self.has_chat = False

    def add(self, entry: Entry) -> None:
        if not entry.attended:
            return
        self.started, self.ended = min(self.started, entry.time), max(self.ended, entry.time)
        match entry.part:
            case Returned() as result:
                self._result(result, entry.cwd)
            case Called() as call:
                self._call(call, entry.cwd)
            case Said(text) if text.strip():
                self._write(f"\n**Agent**\n\n{quote(self._clip(text, self._text_limit))}\n")
            case Asked(text) if is_prompt(entry):
                self.prompts += 1
                heading = f"## Prompt {self.prompts}, {local_time(entry.time)}"
                self._write(f"\n{heading}\n\n{quote(self._clip(text, self._text_limit))}\n")
            case Asked():
                self.wrapped_up = True
            case Relayed():
                self.has_chat = True

    def _call(self, call: Called, cwd: str) -> None:
        if own := _JOURNALING.match(call.command or ""):
            self.wrapped_up |= bool(own[1])
            return
        self.wrapped_up |= call.tool == "Skill" and call.input.get("skill") == SKILL
        self.tool_calls += 1
        has_output = call.command is not None or call.tool.startswith("mcp__")
        withheld = self._secrecy.of_call(call, cwd) if has_output else ""
        if has_output:
            self._pending[call.id] = self.tool_calls, withheld
            if len(self._pending) > _MAX_PENDING:
                del self._pending[next(iter(self._pending))]
        tool = re.sub(r"[^\w.-]", "-", call.tool[:100])
        detail = self._detail(call, bool(withheld))
        self._write(f"\n**Call {self.tool_calls}**: `{tool}`\n" + (f"\n{indent(detail)}\n" if detail else ""))

    def _detail(self, call: Called, is_secret: bool) -> str:
        """Never the text that goes into a file, nor what is handed to something that keeps secrets."""
        if call.command is not None:
            return self._clip(_without_input(call.command) if is_secret else call.command, self._text_limit)
        if call.paths:
            return self._clip("\n".join(call.paths), self._text_limit)
        if is_secret or not call.input:
            return ""
        limit = self._output_limit if call.tool.startswith("mcp__") else _DETAIL
        return self._clip("\n".join(f"{key}: {_plain(value)}" for key, value in call.input.items()), limit)

    def _result(self, result: Returned, cwd: str) -> None:
        if result.id not in self._pending:
            return
        number, withheld = self._pending.pop(result.id)
        text = "" if withheld else self._clip(result.text, self._output_limit)
        label = f"Output of call {number}{' (failed)' * result.failed}"
        if withheld := withheld or self._secrecy.of_output(text, cwd):
            self._write(f"\n{label} is withheld and not drafted: {withheld}.\n")
        elif text or result.failed:
            self._write(f"\n{label}:\n\n{indent(text)}\n")

    def _clip(self, text: str, limit: int) -> str:
        if "\x1b" in text:  # colour codes would split a secret from its name
            text = _COLOUR.sub("", text)
        return self._context.clip(text.strip("\n"), limit)


def _without_input(command: str) -> str:
    """The command up to the text of its first heredoc or here-string, and without the values that it assigns."""
    before, sign, rest = _ASSIGNED.sub(f"={MARK}", command).partition("<<")
    opening = "<" if rest.startswith("<") else rest.partition("\n")[0]
    return f"{before}{sign}{opening} …" if sign else before


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
