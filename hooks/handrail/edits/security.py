"""Tell the agent of security patterns in the text that it has just added. It is never held up by them."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from handrail.context import Context
from handrail.edits import scan, told
from handrail.edits.scan import Finding
from handrail.events import AfterTool, FileEdit, Prompt, Reply, Stop
from handrail.text import one_line

MAX_TOLD = 15
MAX_CONSIDERED = 300
TIME_TO_EDIT = 3
SPAN_SECONDS = 86400
"""How long a checked shell call is remembered, for other sessions' sake."""
_BRINGS_IN = ("git", "gh", "jj", "hg")
_BESIDE = (*_BRINGS_IN, "cd", "head", "tail", "grep", "ls", "echo", "cat", "true")
Found = tuple[str, Finding]


def on_prompt(event: Prompt, context: Context) -> None:
    if context.project and event.typed and not context.dry_run and (since := _unseen_since(context)) is not None:
        from handrail.process import detach

        session, root = event.session_id.replace("\0", ""), str(context.project.root)
        detach("handrail.edits.baseline", session, root, str(since), str(time.time()))


def _unseen_since(context: Context) -> float | None:
    """From when on the files may hold lines that Stop could not tell from this turn's. None if they cannot."""
    session = context.session
    # A row that this very call created already has its turn.
    if not (session and session["turn_started"]) or time.time() - session["started"] < 1:
        return None if context.enabled("snapshots") else 0  # the session's checkpoint shows how it began
    if time.time() - session["turn_started"] < TIME_TO_EDIT:
        return None
    return float(session["turn_started" if session["state"] == "idle" else "last_seen"])


def after_tool(event: AfterTool, context: Context) -> Reply | None:
    if event.command is not None:
        _note_span(event, context)
    elif context.changed:
        return _tell(
            (found for edit in event.edits if not edit.deletes for found in _in_edit(edit, event, context)), context
        )
    return None


def on_stop(event: Stop, context: Context) -> Reply | None:
    query = """SELECT worktree, min(started) FROM shell_spans INDEXED BY shell_spans_unchecked
        WHERE session_id = ? AND NOT checked GROUP BY worktree"""
    if not (places := context.store.all(query, [event.session_id])):
        return None
    from handrail.edits import shell_changes

    try:
        found = [each for root, since in places for each in shell_changes.findings(root, since, context)]
        reply = _tell(found, context)
    finally:
        context.store.run("UPDATE shell_spans SET checked = 1 WHERE session_id = ? AND NOT checked", [event.session_id])
        context.store.run("DELETE FROM shell_spans WHERE ended < ?", [time.time() - SPAN_SECONDS])
    # Text for the model at Stop starts another round. After one, the person is told instead.
    return Reply(notice=reply.context) if reply and event.continued else reply


def _note_span(event: AfterTool, context: Context) -> None:
    if context.project and not _only_brings_in(context):
        started = context.before["time"] if context.before else _unseen_start(event, context)
        row = context.session_id, started, time.time(), str(context.project.root)
        context.store.run("INSERT OR IGNORE INTO shell_spans VALUES (?, ?, ?, ?, 0)", row)


def _unseen_start(event: AfterTool, context: Context) -> float:
    """With no hook before the call, its duration and the files that it names are all there is to go by."""
    from handrail.clients.outcomes import start_of

    moments = [start_of(event) or time.time()]
    for target in context.changed:
        with suppress(OSError):
            moments.append(os.lstat(target.path).st_ctime)
    return max(min(moments), (context.session and context.session["turn_started"]) or 0)


def _only_brings_in(context: Context) -> bool:
    """Is it a checkout, a pull or the like, whose lines are not the agent's?"""
    script = context.script
    if script is None or script.problem or any(command.program not in _BESIDE for command in script.commands):
        return False
    applies = any(command.program == "git" and "apply" in command.args for command in script.commands)
    written = (write for write in script.writes if not write.path.startswith("/dev/"))
    return not applies and all(write.command and write.command.program in _BRINGS_IN for write in written)


def _in_edit(edit: FileEdit, event: AfterTool, context: Context) -> Iterator[Found]:
    file, config, response = os.path.realpath(edit.path), context.config, event.raw.get("tool_response")
    if not (path := told.name_of(file, context)):
        return
    result = response if isinstance(response, dict) else {}
    text = scan.read(file) if os.path.exists(file) else edit.added  # a dry run has written nothing
    found: Iterable[Finding]
    if event.tool == "NotebookEdit":
        suffix = ".py" if (result.get("cell_type"), result.get("language")) == ("code", "python") else ""
        found = scan.since(config, path + suffix, str(result.get("old_source") or ""), edit.added)
        path = f"{path} (this cell)"
    elif isinstance(original := result.get("originalFile"), str):
        found = scan.since(config, path, original, text)
    elif result.get("type") == "create":
        found = scan.whole(config, path, text)
    else:
        found = scan.inserted(config, path, edit.added, edit.removed, text)
    yield from ((path, finding) for finding in found)


def _tell(found: Iterable[Found], context: Context) -> Reply | None:
    untold = list(
        islice((each for each in islice(found, MAX_CONSIDERED) if told.first_time(*each, context)), MAX_TOLD + 1)
    )
    lines = []
    for path, finding in untold[:MAX_TOLD]:
        place = f"{one_line(context.redact(path))}:{finding.line}"
        lines.append(f"- {place} ({finding.rule}) {finding.message}")
        context.record("security", rule=finding.rule, summary=f"{place} {finding.rule}")
    if len(untold) > MAX_TOLD:
        lines.append("There are more: `handrail check FILE` lists them all.")
    head = "[handrail] Security patterns in the new text. Mend them, unless you know that they are safe here:"
    return Reply(context="\n".join([head, *lines])) if lines else None
