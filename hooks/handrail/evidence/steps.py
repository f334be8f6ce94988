"""Record the checks that an agent runs, and speak up when a turn ends on a failed or stale one."""

import json

from handrail.context import Context
from handrail.events import AfterTool, Prompt, Reply, Stop
from handrail.evidence import ledger, wanted
from handrail.store import Row
from handrail.text import one_line


def capture(event: AfterTool, context: Context) -> Reply | None:
    if event.command is None:
        return None
    ledger.catch_up(context)
    if not wanted.may_hold_check(event.command, context):
        return None
    from handrail.evidence.capture import from_call

    return from_call(event, event.command, context)


def on_prompt(event: Prompt, context: Context) -> None:
    if event.typed:
        ledger.catch_up(context)
    else:
        from handrail.clients.outcomes import announced

        ledger.catch_up(context, announced(event))


def on_stop(event: Stop, context: Context) -> Reply | None:
    ledger.catch_up(context)
    last = ledger.last_of_session(context, context.session_id)
    if last is None or last["awaited"] is not None:
        return None
    told, gated = _told(context), context.config["evidence.stop_gate"]
    if told == _stale(last) and not gated:
        return None  # only a new check brings news, so the work tree need not be read
    state, trouble = _state(last, context)
    if state != told:
        context.record("evidence.state", state=state, summary=trouble or "The last check is fresh.")
    if not trouble:
        return None
    turn = context.session and context.session["turn_started"]
    if gated and not event.continued and context.store.once("stop gate", event.session_id, turn):
        advice = "Mend it and run it again" if last["result"] == "fail" else "Run it again"
        return Reply(decision="deny", reason=f"[handrail] {trouble} {advice}, or tell the person why you stop here.")
    return Reply(notice=f"[handrail] {trouble}") if state != told else None


def _state(last: Row, context: Context) -> tuple[str, str]:
    """A name for how things stand, and a sentence if that is bad."""
    check = f"The last check, `{one_line(last['command'], 80)}`,"
    if last["result"] == "fail":
        passes = "SELECT max(id) AS id FROM evidence WHERE session_id = ? AND identity = ? AND result = 'pass'"
        since = context.store.all(passes, [last["session_id"], last["identity"]])[0]["id"]
        status = f" (exit {last['exit_code']})" if last["exit_code"] else ""
        return f"failed {last['identity']} {since}", f"{check} failed{status}."
    if last["standing"] != "void" and (why := ledger.staleness(context, last, ledger.Trees(context))):
        return _stale(last), f"{check} is stale: {why}."
    return "fresh", ""


def _stale(last: Row) -> str:
    return f"stale {last['id']} {last['result']}"


def _told(context: Context) -> str:
    """The state at an earlier Stop. What this very call recorded, before its worker died, reached nobody."""
    query = """SELECT data FROM events WHERE session_id = ? AND kind = 'evidence.state' AND instr(key, ?) != 1
               ORDER BY id DESC LIMIT 1"""
    row = context.store.one(query, [context.session_id, f"{context.store.call}:"])
    return str(json.loads(row["data"])["state"]) if row else "fresh"
