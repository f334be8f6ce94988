"""A reply as the output that its client obeys."""

import json
from typing import Any

from handrail.events import BeforeTool, Event, Prompt, Reply, TurnEnd
from handrail.text import printable

MAX_BYTES = 9800  # past 10,000, counted in UTF-16 units or in bytes, the clients cut the text or move it to a file
_TAKES_CONTEXT = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
)


def render(event: Event, reply: Reply) -> bytes:
    """Nothing, or one JSON object. Never `allow`, and under Codex never `ask`, on which it runs the tool."""
    context, notice, reason = map(_fit, (reply.context, reply.notice, reply.reason))
    reason = reason or "A hook held this."
    output: dict[str, Any] = {"systemMessage": notice} if notice else {}
    specific = {}
    if isinstance(event, BeforeTool) and reply.decision:
        decision = "deny" if event.client == "codex" else reply.decision
        specific = {"permissionDecision": decision, "permissionDecisionReason": reason}
    elif isinstance(event, TurnEnd | Prompt) and reply.decision == "deny":
        output |= {"decision": "block", "reason": reason}
    if context and (event.name in _TAKES_CONTEXT or (isinstance(event, TurnEnd) and event.client == "claude")):
        specific["additionalContext"] = context
    elif context and isinstance(event, TurnEnd):  # Codex takes text for the model at Stop only as a reason
        output |= {"decision": "block", "reason": f"{output.get('reason', '')}\n{context}".strip()}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    return json.dumps(output).encode() + b"\n" if output else b""


def _fit(text: str) -> str:
    data = printable(text[: MAX_BYTES + 1]).encode()
    return data.decode() if len(data) <= MAX_BYTES else data[:MAX_BYTES].decode(errors="ignore") + "…"
