"""What a woken session is asked to do.

Claude Code asks the person before the agent loads a skill that has `allowed-tools`, and the person is away. Handrail
does not widen their permissions: unless they have allowed the skill, the agent gives the entry and the handoff as its
reply, which needs no tool, and the Stop hook files them.
"""

import json
import os
import re
import time
from contextlib import suppress

from handrail.clients import environment
from handrail.context import Context
from handrail.events import Reply, Stop
from handrail.text import shorten, tilde

SKILL = "handrail-checkpoint"
WOKE, FILED = "idle.woke", "idle.filed"
REPLY_SECONDS = 3600
_OPENING = "[handrail] This is not an error. The session has gone quiet, with work that is not yet journaled."
_BY_SKILL = f"Run /{SKILL} now, with the Skill tool, and do nothing else: the person is away."
_BY_REPLY = f"""Do the work of /{SKILL} in your reply, with no tool: the person is away, and a tool would wait for them.
Say only what this conversation shows, leave out every secret, and use exactly these headings. Handrail files the reply.

# Journal
A few lines: what was asked, what was done, what was decided and why, and what failed.

# Handoff: a title that says where things stand
## Needs action
Up to 15 lines.
## State
What is done, what is half done, and where."""
_SECTIONS = re.compile(r"^#+ (?:Journal|Handoff):? *", re.MULTILINE)


def request(context: Context) -> str:
    from handrail.journal import record
    from handrail.journal.quoting import quote

    if _skill_is_allowed():
        return f"{_OPENING} {_BY_SKILL}"
    text = f"{_OPENING} {_BY_REPLY}"
    if (current := record.latest_handoff(context)) and (lines := record.needs_action(current[1])):
        text += "\n\nYour handoff replaces one with the items below, quoted as background. Carry over the open ones.\n"
        text += shorten("\n".join(quote(context.redact(line)) for line in lines), 4000)
    return text


def file_reply(event: Stop, context: Context) -> Reply | None:
    if "# Handoff" not in event.message or len(parts := _SECTIONS.split(event.message, 2)) < 3 or not _awaited(context):
        return None
    if context.dry_run:
        return Reply(notice="[handrail] It would file this reply as a checkpoint.")
    from handrail.journal import drafts, folding, record

    context.record(FILED, summary="filed the session's reply as a checkpoint")
    has_draft = context.enabled("drafts") and os.path.isfile(event.transcript_path)
    draft = drafts.draft(context, event.session_id, event.transcript_path) if has_draft else None
    day = folding.describe(draft)["day"] if draft else time.strftime("%Y-%m-%d")
    journal = record.add_entry(context, day, parts[1])
    record.write_handoff(context, f"# {parts[2].strip()}")
    if draft:
        folding.fold(context, draft.name)
    return Reply(notice=f"[handrail] Checkpoint filed in {tilde(journal)}, with the handoff.")


def _awaited(context: Context) -> bool:
    query = "SELECT kind, time FROM events WHERE session_id = ? AND kind IN (?, ?) ORDER BY id DESC LIMIT 1"
    last = context.store.one(query, [context.session_id, WOKE, FILED])
    return bool(last and last["kind"] == WOKE and time.time() - last["time"] < REPLY_SECONDS)


def _skill_is_allowed() -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        allowed = json.loads((environment.claude_home() / "settings.json").read_bytes())["permissions"]["allow"]
        return "Skill" in allowed or f"Skill({SKILL})" in allowed
    return False
