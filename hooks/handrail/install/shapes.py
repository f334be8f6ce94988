"""What each client accepts in its hooks file, and what makes it ignore the whole file."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from handrail.events import Client
from handrail.install.jsontext import Node

NAMES: dict[Client, str] = {"claude": "Claude Code", "codex": "Codex"}
_SHARED_EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"),
    *("Stop", "Interrupt", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact"),
)
EVENTS: dict[Client, tuple[str, ...]] = {
    "codex": _SHARED_EVENTS,
    "claude": (
        *_SHARED_EVENTS,
        *("PostToolUseFailure", "PostToolBatch", "PermissionDenied", "Notification", "UserPromptExpansion"),
        *("StopFailure", "PreModelSwitch", "PostModelSwitch", "Setup", "TeammateIdle", "TaskCreated", "TaskCompleted"),
        *("Elicitation", "ElicitationResult", "ConfigChange", "WorktreeCreate", "WorktreeRemove", "InstructionsLoaded"),
        *("CwdChanged", "FileChanged", "DirectoryAdded", "MessageDisplay"),
    ),
}
# Claude Code skips a malformed entry of any other event, but will not apply permissions without their guards.
_GUARDS = ("PreToolUse", "PermissionRequest")
_MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan")

Kind = tuple[str, Callable[[Any], object]]
Fault = tuple[Node, str]


def _is_url(value: Any) -> bool:
    try:
        return isinstance(value, str) and bool(urlsplit(value).scheme)
    except ValueError:
        return False


_TEXT: Kind = "text", lambda value: isinstance(value, str)
_FLAG: Kind = "true or false", lambda value: isinstance(value, bool)
_LIST: Kind = "an array", lambda value: isinstance(value, list)
_TABLE: Kind = "an object", lambda value: isinstance(value, dict)
_TEXTS: Kind = "an array of text", lambda value: isinstance(value, list) and all(map(_TEXT[1], value))
_HEADERS: Kind = "an object of text", lambda value: isinstance(value, dict) and all(map(_TEXT[1], value.values()))
_NUMBER: Kind = "a number", lambda value: type(value) in (int, float)
_SECONDS: Kind = "a number above 0", lambda value: type(value) in (int, float) and value > 0
_WHOLE: Kind = "a whole number", lambda value: type(value) is int and value >= 0
_SHELL: Kind = '"bash" or "powershell"', lambda value: value in ("bash", "powershell")

_CLAUDE = {"if": _TEXT, "timeout": _SECONDS, "statusMessage": _TEXT, "once": _FLAG}
_CODEX = {"timeout": _WHOLE, "statusMessage": _TEXT}
_MCP = {"server": _TEXT, "tool": _TEXT, "input": _TABLE}
FIELDS: dict[Client, dict[str, dict[str, Kind]]] = {
    "claude": {
        "command": _CLAUDE | {"command": _TEXT, "args": _TEXTS, "shell": _SHELL, "async": _FLAG, "asyncRewake": _FLAG},
        "http": _CLAUDE | {"url": ("a URL", _is_url), "headers": _HEADERS, "allowedEnvVars": _TEXTS},
        "mcp_tool": _CLAUDE | _MCP,
        "prompt": _CLAUDE | {"prompt": _TEXT, "model": _TEXT, "continueOnBlock": _FLAG},
        "agent": _CLAUDE | {"prompt": _TEXT, "model": _TEXT},
    },
    "codex": {"command": _CODEX | {"command": _TEXT, "async": _FLAG}, "mcp_tool": _CODEX | _MCP},
}
REQUIRED = {
    "command": ("command",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
    "prompt": ("prompt",),
    "agent": ("prompt",),
}
_SETTINGS: dict[tuple[str, ...], Kind] = {
    **{(name,): _TABLE for name in ("permissions", "env", "enabledPlugins", "statusLine")},
    **{("permissions", name): _LIST for name in ("allow", "ask", "deny")},
    ("permissions", "defaultMode"): (f"one of {', '.join(_MODES)}", _MODES.__contains__),
    ("model",): _TEXT,
    ("disableAllHooks",): _FLAG,
    ("cleanupPeriodDays",): _NUMBER,
}


def handler_fault(client: Client, handler: Any) -> str | None:
    """Why the client cannot read this handler, if it cannot."""
    if not isinstance(handler, dict):
        return "it must be an object"
    kind = handler.get("type")
    if client == "codex" and kind in ("prompt", "agent"):
        return None  # skipped with a warning
    if not isinstance(kind, str) or kind not in FIELDS[client]:
        return f"`type` must be one of {', '.join(FIELDS[client])}"
    for name, (words, fits) in FIELDS[client][kind].items():
        if name not in handler or (client == "codex" and handler[name] is None and name != "async"):
            if name in REQUIRED[kind]:
                return f"it needs `{name}`"
        elif not fits(handler[name]):
            return f"`{name}` must be {words}"
    return None


def fatal_faults(client: Client, root: Node) -> Iterator[Fault]:
    """Each part of the file for which the client ignores all of it."""
    return _claude_faults(root) if client == "claude" else _codex_faults(root)


def _claude_faults(root: Node) -> Iterator[Fault]:
    for path, (words, fits) in _SETTINGS.items():
        if (node := root.find(*path)) and not fits(node.value):
            yield node, f"it must be {words}"
    yield from _stray_guards(root)
    hooks = root.find("hooks")
    for event in hooks.items if hooks else ():
        if event.shadowed or event.value is None:
            continue
        if event.key in _GUARDS:
            yield from _event_faults("claude", event)
        elif event.key not in EVENTS["claude"] and isinstance(event.value, dict) and event.value.get("hooks"):
            yield event, "it holds hooks but is not an event"


def _stray_guards(node: Node) -> Iterator[Fault]:
    for item in node.items:
        if item.key in _GUARDS and item.value and isinstance(item.value, list):
            if node.path != ("hooks",) and not item.shadowed:
                yield item, "these hooks belong directly under `hooks`"
        elif any(name in item.source for name in _GUARDS):
            yield from _stray_guards(item)


def _codex_faults(root: Node) -> Iterator[Fault]:
    hooks = root.find("hooks")
    events = [event for event in (hooks.items if hooks else ()) if event.key in EVENTS["codex"]]
    yield from ((node, "the key is repeated") for node in (*root.items, *events) if node.shadowed)
    for item in root.items:
        if item.key not in ("hooks", "description"):
            yield item, "only `hooks` and `description` may stand at the top"
        elif item.key == "description" and not isinstance(item.value, str | None):
            yield item, "it must be text"
    for event in events:
        yield from _event_faults("codex", event)


def _event_faults(client: Client, event: Node) -> Iterator[Fault]:
    if not isinstance(event.value, list):
        yield event, "it must be an array"
        return
    lenient = client == "codex"
    for group in event.items:
        if not isinstance(group.value, dict):
            yield group, "it must be an object"
        elif not isinstance(group.value.get("matcher", ""), str | None if lenient else str):
            yield group, "`matcher` must be text"
        elif not isinstance(group.value.get("hooks", [] if lenient else None), list):
            yield group, "it needs a `hooks` array"
        elif handlers := group.find("hooks"):
            yield from ((node, fault) for node in handlers.items if (fault := handler_fault(client, node.value)))
