"""What the clients say about themselves outside the payload."""

import json
import mmap
import os
from pathlib import Path

from handrail.events import Event

_TRIGGER = b'"turn_trigger":'


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def session_id() -> str:
    """The session whose shell runs this command, if any."""
    # In a Codex subagent's shell, only the first is the id that hooks get.
    names = "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID"
    return next(filter(None, map(os.environ.get, names)), "")


def is_headless() -> bool:
    return os.environ.get("HANDRAIL_HEADLESS") == "1"


def is_bot() -> bool:
    return os.environ.get("HANDRAIL_ROLE") == "bot"


def is_attended(event: Event) -> bool:
    """False under `claude -p` and `codex exec`."""
    if event.client == "claude":
        scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if scripted else "1") != "0"
    if not os.path.isfile(event.transcript_path):
        return False  # `codex exec --ephemeral` keeps none
    try:
        with open(event.transcript_path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as text:
            # The latest turn knows best: either kind of run can resume the other's thread.
            if (found := text.rfind(_TRIGGER)) >= 0:
                return not text[found : found + 30].startswith(_TRIGGER + b'"exec"')
            return bool(json.loads(text.readline())["payload"]["source"] != "exec")
    except (OSError, ValueError, LookupError, TypeError):
        return False


def client_pid(event: Event, parent: int) -> int:
    """The client's process, or the hook's parent, which may be a shell that the client started."""
    named = os.environ.get("CLAUDE_PID", "")
    return int(named) if event.client == "claude" and named.isdecimal() else parent
