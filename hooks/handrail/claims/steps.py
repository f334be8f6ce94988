"""Claims with no ceremony: warn before an edit, claim after it, renew on progress, release at the end."""

import os
import time

from handrail import changes, ownership, sessions
from handrail.claims import leases, registry
from handrail.claims.verbs import SWEEPING
from handrail.context import Context
from handrail.events import AfterTool, BeforeTool, Reply, SessionEnd
from handrail.store import Row
from handrail.targets import Target
from handrail.text import count, one_line, printable

MAX_NAMED = 8


def check(event: BeforeTool, context: Context) -> Reply | None:
    reply = _conflicts(context)
    commands = context.script.commands if context.script else ()
    if context.project and any(each.program == "handrail" for each in commands):
        registry.close_abandoned(context, context.project.id)  # in a sandbox, that command sees no client's process
    if any(each.program == "git" and SWEEPING.keys() & each.args for each in commands):
        from handrail.claims import sweeps

        reply += sweeps.check(context)
    return reply


def claim_changes(event: AfterTool, context: Context) -> None:
    changed = _claimable(context.changed, context)
    if not (changed and context.project and context.session_id):
        return
    with context.store.transaction():
        claim_id = _automatic_claim(context)
        if session := context.session:  # a resumed session has a new process
            update = "UPDATE claims SET pid = ?, pid_started = ?, pid_space = ? WHERE id = ?"
            context.store.run(update, [session["pid"], session["pid_started"], session["pid_space"], claim_id])
        registry.add_paths(context, claim_id, changed)


def renew(event: AfterTool, context: Context) -> Reply:
    if context.project:
        leases.heartbeat(context, context.project.id)
    reply = Reply()
    for news in leases.news(context):
        text = f"[handrail] {news['text']}"
        reply += Reply(context=text, notice=text if news["for_person"] else "")
    return reply


def release(event: SessionEnd, context: Context) -> None:
    if event.reason == "clear":
        return
    query = "SELECT * FROM claims WHERE actor = ? AND closed IS NULL AND NOT explicit"
    for claim in context.store.all(query, [context.actor]):
        if ownership.of_session(claim, context):
            registry.close(context, claim, "ended")


def _claimable(targets: list[Target], context: Context) -> list[str]:
    """Their paths from the root, as text that can be stored. Making a folder claims nothing in it."""
    found = changes.in_project(targets, context).items()
    return [printable(path) for path, target in found if target.recursive or not os.path.isdir(target.path)]


def _automatic_claim(context: Context) -> int:
    project = context.require_project()
    for claim in ownership.open_claims(context, project.id):
        if not claim["explicit"] and claim["worktree"] == str(project.root) and ownership.of_session(claim, context):
            if claim["expires"] > time.time():
                return int(claim["id"])
            leases.expire(context, claim)
    return registry.open_claim(context, explicit=False)


def _conflicts(context: Context) -> Reply:
    paths = _claimable(context.targets, context)
    if not (paths and context.project):
        return Reply()
    action = context.config["claims.on_conflict"]
    held: list[tuple[str, Row]] = []
    warned: list[tuple[str, Row]] = []
    for path in paths:
        claims = registry.overlapping(context.store, context.project.id, path)
        own = [
            claim for claim in claims if claim["actor"] == context.actor or claim["session_id"] == context.session_id
        ]
        holding = next((claim for claim in own if not claim["pattern"].startswith(f"{path}/")), None)
        for claim in (claim for claim in claims if claim not in own and sessions.has_client(claim)):
            # Of two holders, `deny` lets the first go on. With `ask`, the person has let both in.
            if action != "warn" and (not holding or (action == "deny" and claims.index(claim) < claims.index(holding))):
                held.append((path, claim))
            elif context.store.once("claim conflict", context.actor, claim["id"], path):
                warned.append((path, claim))
    reply = Reply()
    if warned:
        text = _report(warned, context, "Read it again before you build on it, and keep their changes.")
        reply += Reply(context=text, notice=text)
    if held:
        text = _report(
            held, context, "Work on something else, or ask the person; the owner frees it with `handrail release`."
        )
        # The model never sees the reason of an `ask`, nor the person that of a `deny`.
        reply += Reply(text * (action == "ask"), text * (action == "deny"), action, text)
    return reply


def _report(conflicts: list[tuple[str, Row]], context: Context, advice: str) -> str:
    lines = []
    for path, claim in conflicts[:MAX_NAMED]:
        inside = claim["pattern"].startswith(f"{path}/")
        subject = f"{one_line(path)} holds {one_line(claim['pattern'])}, which" if inside else one_line(path)
        line = f"{subject} is in {registry.describe(claim, context)}."
        context.record("claim.conflict", claim_id=claim["id"], path=path, owner=claim["actor"], summary=line)
        same_tree = claim["worktree"] == str(context.require_project().root)
        lines.append(line if same_tree else f"{line} Changing it here too means a merge conflict later.")
    if len(conflicts) > MAX_NAMED:
        lines.append(f"So are {count(len(conflicts) - MAX_NAMED, 'more file')}: see `handrail status`.")
    return "[handrail] " + "\n".join(lines) + f" {advice}"
