"""Take the reviewer's verdicts from its own last message."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handrail.context import Context
from handrail.events import SubagentStop
from handrail.gate import goes
from handrail.gate.holds import shown
from handrail.gate.messages import REVIEWER

BLOCK = "handrail-gate"
MAX_VERDICTS = 100
_FENCE = re.compile(r" {0,3}(`{3,}+|~{3,}+)([^`]*)")


class Verdict(NamedTuple):
    word: str
    family: str
    target: str
    note: str


def collect(event: SubagentStop, context: Context) -> None:
    if event.client != "claude" or event.agent_type != REVIEWER or not event.session_id:
        return
    with context.store.transaction():
        for verdict in read(event.message):
            if verdict.word == "go":
                goes.give(context, event.session_id, verdict.family, verdict.target)
            else:
                goes.end(context, verdict.family, verdict.target)
            word, family, target, note = (shown(text, context, 400) for text in verdict)
            summary = f"{word} for {family} on {target}: {note}"
            if context.store.once("gate.verdict", event.session_id, event.text("agent_id"), summary):
                context.record("gate.verdict", summary=summary, verdict=word, family=family, target=target)


def read(message: str) -> list[Verdict]:
    """One verdict for each family and target. Anything but a plain `go` refuses, and a refusal outweighs a go."""
    verdicts: dict[tuple[str, str], Verdict] = {}
    for lines in _blocks(message):
        words = {value.lower() for name, value in lines if name == "verdict"}
        fields = dict(lines)
        word = min(words - {"go"} or words, default="")
        family = fields.get("family", "").lower()
        note = (word == "go" and fields.get("audit")) or fields.get("reason", "")
        for named in fields.get("target", "").split(","):
            target = named.strip(" `\"'").rpartition("@")[2].lower()
            if word and family and target and (word != "go" or (family, target) not in verdicts):
                verdicts[family, target] = Verdict(word, family, target, note)
    return sorted(verdicts.values(), key=lambda verdict: verdict.word == "go")[:MAX_VERDICTS]


def _blocks(message: str) -> Iterator[list[tuple[str, str]]]:
    """The names and values of each closed block. One that is quoted inside another fence is only text."""
    fence = language = ""
    lines: list[tuple[str, str]] = []
    for line in message.removeprefix("\ufeff").splitlines():
        match = _FENCE.fullmatch(line)
        if match and not fence:
            fence, language, lines = match[1], match[2].strip(), []
        elif match and match[1].startswith(fence) and not match[2].strip():
            if language == BLOCK:
                yield lines
            fence = ""
        elif fence:
            name, _, value = line.partition(":")
            lines.append((name.strip().lower(), value.strip().strip("`\"'")))
