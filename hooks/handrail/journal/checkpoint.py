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
_HEADING = re.compile(r"^#{1,3} (Journal|Handoff)\b[ :\u2013\u2014-]*(.*)", re.MULTILINE)
_FENCED = re.compile(r"(`{3,})\w*\n(#.*)\n\1\Z", re.DOTALL)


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
    if "# Handoff" not in event.message or not (sections := _sections(event.message)) or not _awaited(event, context):
        return None
    if context.dry_run:
        return Reply(notice="[handrail] It would file this reply as a checkpoint.")
    from handrail.journal import drafts, folding, record

    entry, handoff = sections
    record.write_handoff(context, handoff)
    has_draft = context.enabled("drafts") and os.path.isfile(event.transcript_path)
    draft = drafts.draft(context, event.session_id, event.transcript_path) if has_draft else None
    day = folding.describe(draft)["day"] if draft else time.strftime("%Y-%m-%d")
    journal = record.add_entry(context, day, entry)
    context.record(FILED, summary="filed the session's reply as a checkpoint")
    if draft:
        folding.fold(context, draft.name)
    return Reply(notice=f"[handrail] Checkpoint filed in {tilde(journal)}, with the handoff.")


def _sections(reply: str) -> tuple[str, str] | None:
    """The entry and the handoff, in whichever order they came. Without an entry, no draft may be folded."""
    fence = reply.find("```")
    if fence >= 0 and not _HEADING.search(reply, 0, fence) and (whole := _FENCED.match(reply.rstrip(), fence)):
        reply = whole[2]
    first = {heading[1]: heading for heading in reversed(list(_HEADING.finditer(reply)))}
    if not ((journal := first.get("Journal")) and (handoff := first.get("Handoff"))):
        return None

    def body(own: re.Match[str], other: re.Match[str]) -> str:
        return reply[own.end() : other.start() if other.start() > own.start() else None].strip()

    entry = body(journal, handoff)
    return (entry, f"# {handoff[2].strip() or 'Handoff'}\n{body(handoff, journal)}") if entry else None


def _awaited(event: Stop, context: Context) -> bool:
    """The session was woken, and neither has its checkpoint been filed nor has the person typed since."""
    query = "SELECT kind, time FROM events WHERE session_id = ? AND kind IN (?, ?) ORDER BY id DESC LIMIT 1"
    last = context.store.one(query, [context.session_id, WOKE, FILED])
    if not (last and last["kind"] == WOKE and time.time() - last["time"] < REPLY_SECONDS):
        return False
    from handrail.clients.transcripts.reader import Transcript
    from handrail.journal import folding
    from handrail.journal.render import is_prompt

    with suppress(FileNotFoundError):
        unfolded = Transcript(event.transcript_path, folding.mark_of(context, event.session_id).position)
        return not any(is_prompt(entry) and entry.time > last["time"] for entry in unfolded)
    return True


def _skill_is_allowed() -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        allowed = json.loads((environment.claude_home() / "settings.json").read_bytes())["permissions"]["allow"]
        return "Skill" in allowed or f"Skill({SKILL})" in allowed
    return False
