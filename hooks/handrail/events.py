"""What a client tells a hook, and what a hook answers, in a form that is the same for every client."""

from dataclasses import dataclass, field
from typing import Any, Literal

Client = Literal["claude", "codex"]
Decision = Literal["ask", "deny"]


def text_in(fields: dict[str, Any], key: str) -> str:
    """A field of a client's JSON. One that is missing or wrongly typed reads as empty."""
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def as_table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


@dataclass(frozen=True)
class FileEdit:
    path: str
    """Absolute, with symlinks and `..` as the agent wrote them."""
    deletes: bool = False
    added: str = ""
    """The text that the edit puts in."""
    removed: str = ""
    """The text that it takes out, where the client says."""


@dataclass(frozen=True)
class Event:
    """Any event. One with no class of its own is just this, with its fields in `raw`."""

    name: str
    client: Client
    session_id: str
    cwd: str
    raw: dict[str, Any] = field(repr=False)

    def text(self, key: str) -> str:
        """A field of the payload; empty if it is missing or is not text."""
        return text_in(self.raw, key)

    @property
    def transcript_path(self) -> str:
        return self.text("transcript_path")

    @property
    def permission_mode(self) -> str:
        return self.text("permission_mode")

    @property
    def agent_type(self) -> str:
        """Empty outside a subagent."""
        return self.text("agent_type")


class SessionStart(Event):
    @property
    def source(self) -> str:
        """`startup`, `resume`, `clear` or `compact`."""
        return self.text("source")


class SessionEnd(Event):
    @property
    def reason(self) -> str:
        return self.text("reason")


class PreCompact(Event):
    pass


class Notification(Event):
    @property
    def kind(self) -> str:
        return self.text("notification_type")


class Prompt(Event):
    @property
    def prompt(self) -> str:
        return self.text("prompt")

    @property
    def typed(self) -> bool:
        """False for the task notifications and wake-ups that Claude Code delivers as prompts."""
        return not self.prompt.lstrip().startswith("<task-notification>")


class TurnEnd(Event):
    @property
    def message(self) -> str:
        return self.text("last_assistant_message")

    @property
    def continued(self) -> bool:
        """A hook has already sent the agent back in this turn."""
        return self.raw.get("stop_hook_active") is True


class Stop(TurnEnd):
    pass


class SubagentStop(TurnEnd):
    pass


@dataclass(frozen=True)
class ToolEvent(Event):
    tool: str
    tool_input: dict[str, Any] = field(repr=False)
    command: str | None
    """The shell text, if this is a shell call."""
    edits: tuple[FileEdit, ...]
    """Every file of an edit tool or a patch."""

    @property
    def tool_use_id(self) -> str:
        return self.text("tool_use_id")

    @property
    def mcp(self) -> tuple[str, str] | None:
        """The server and tool, if this is an MCP call."""
        server, _, tool = self.tool.removeprefix("mcp__").partition("__")
        return (server, tool) if self.tool.startswith("mcp__") else None


class BeforeTool(ToolEvent):
    pass


class AfterTool(ToolEvent):
    @property
    def failed(self) -> bool:
        """The client reported a failure. False does not mean that a shell command succeeded."""
        return self.name == "PostToolUseFailure"


@dataclass(frozen=True)
class Reply:
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    decision: Decision | None = None
    """Holds a tool call. At Stop, `deny` sends the agent back to work."""
    reason: str = ""
    wake: str = ""
    """Wakes an idle session with this text, from an `asyncRewake` hook."""

    def __add__(self, other: "Reply") -> "Reply":
        """Messages are joined. Deny wins over ask, and keeps only its own reasons."""
        decisions = self.decision, other.decision
        decision: Decision | None = "deny" if "deny" in decisions else self.decision or other.decision
        reason = _join(*(reply.reason for reply in (self, other) if reply.decision == decision))
        context, notice = _join(self.context, other.context), _join(self.notice, other.notice)
        return Reply(context, notice, decision, reason, _join(self.wake, other.wake))


def _join(*texts: str) -> str:
    return "\n".join(filter(None, texts))
