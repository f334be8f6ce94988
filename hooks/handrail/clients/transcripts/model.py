"""What a conversation is made of, whichever client wrote it down."""

from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(slots=True)
class Asked:
    """A prompt that the person typed."""

    text: str


@dataclass(slots=True)
class Relayed:
    """A chat message that a channel delivered."""


@dataclass(slots=True)
class Said:
    """The agent's own text."""

    text: str


@dataclass(slots=True)
class Called:
    id: str
    tool: str
    """An MCP tool is `mcp__server__tool`."""
    input: dict[str, Any]
    command: str | None = None
    """The shell text, if this is a shell call."""
    paths: tuple[str, ...] = ()


@dataclass(slots=True)
class Returned:
    """What a shell or MCP call gave back. The results of other tools may be left out."""

    id: str
    """The id of its call."""
    text: str
    failed: bool = False


Part = Asked | Relayed | Said | Called | Returned


class Entry(NamedTuple):
    part: Part
    time: float
    cwd: str
    attended: bool
    """One transcript can hold both kinds: an interactive session may be resumed with `claude -p`."""


class Position(NamedTuple):
    """A place between two rows."""

    line: int = 0
    offset: int = 0


def text_of(content: object) -> str:
    """The text of a message or result, which is a string or a list of blocks."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(
        text for block in content if isinstance(block, dict) and isinstance(text := block.get("text"), str)
    )
