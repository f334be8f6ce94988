"""A client's payload as a typed event."""

import json
import os
import re
from typing import Any

from handrail import events
from handrail.clients import patch
from handrail.errors import HandrailError
from handrail.events import Client, Event, FileEdit, as_table, text_in

MAX_BYTES = 64 << 20
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_SIMPLE: dict[str, type[Event]] = {
    "SessionStart": events.SessionStart,
    "SessionEnd": events.SessionEnd,
    "PreCompact": events.PreCompact,
    "Notification": events.Notification,
    "UserPromptSubmit": events.Prompt,
    "Stop": events.Stop,
    "SubagentStop": events.SubagentStop,
}
_TOOL: dict[str, type[events.ToolEvent]] = {
    "PreToolUse": events.BeforeTool,
    "PermissionRequest": events.ToolEvent,
    "PostToolUse": events.AfterTool,
    "PostToolUseFailure": events.AfterTool,
}
# Each edit tool's fields for the path, the new text and the old text.
_EDIT_FIELDS = {
    "Write": ("file_path", "content", ""),
    "Edit": ("file_path", "new_string", "old_string"),
    "NotebookEdit": ("notebook_path", "new_source", ""),
}


class PayloadError(HandrailError):
    pass


def parse(payload: bytes, unnamed: str = "") -> Event:
    """Missing and wrongly typed fields read as empty. Anything but a JSON object raises PayloadError.

    `unnamed` is the event to take it for if it names none.
    """
    if len(payload) > MAX_BYTES:
        raise PayloadError(f"The payload is over {MAX_BYTES >> 20} MB.")
    try:
        raw = json.loads(payload.decode("utf-8-sig", "replace"))
        if _SURROGATE.search(payload):  # half a character can be neither stored nor printed
            raw = json.loads(json.dumps(raw, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError) as error:
        raise PayloadError(f"The payload is not JSON: {error}.") from error
    if not isinstance(raw, dict):
        raise PayloadError("The payload is not a JSON object.")
    name, session_id = text_in(raw, "hook_event_name") or unnamed, text_in(raw, "session_id")[:200]
    cwd = os.path.abspath(_path(raw, "cwd"))
    if name not in _TOOL:
        return _SIMPLE.get(name, Event)(name, _client(raw), session_id, cwd, raw)
    tool, tool_input = text_in(raw, "tool_name"), as_table(raw.get("tool_input"))
    command = text_in(tool_input, "command") if tool in ("Bash", "Monitor") else None
    edits = _edits(tool, tool_input, cwd)
    return _TOOL[name](name, _client(raw), session_id, cwd, raw, tool, tool_input, command, edits)


def _path(fields: dict[str, Any], key: str) -> str:
    return text_in(fields, key)[:8192].partition("\0")[0]


def _client(raw: dict[str, Any]) -> Client:
    # The environment cannot tell: either client may run inside the other's shell.
    rollout = os.path.basename(text_in(raw, "transcript_path")).startswith("rollout-")
    own_fields = "turn_id" in raw or raw.get("tool_name") == "apply_patch"
    return "codex" if own_fields or rollout or raw.get("transcript_path", "") is None else "claude"


def _edits(tool: str, tool_input: dict[str, Any], cwd: str) -> tuple[FileEdit, ...]:
    if tool == "apply_patch":
        return patch.edits(text_in(tool_input, "command"), cwd)
    path, added, removed = _EDIT_FIELDS.get(tool, ("", "", ""))
    if not (path and (named := _path(tool_input, path))):
        return ()
    full = os.path.join(cwd, os.path.expanduser(named))
    return (FileEdit(full, False, text_in(tool_input, added), text_in(tool_input, removed)),)
