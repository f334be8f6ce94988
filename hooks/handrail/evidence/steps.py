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
    state, trouble = _state(last, context)
    changed = _is_news(state, trouble, context)
    if not trouble:
        return None
    turn = context.session and context.session["turn_started"]
    if (
        context.config["evidence.stop_gate"]
        and not event.continued
        and context.store.once("stop gate", event.session_id, turn)
    ):
        advice = "Mend it and run it again" if last["result"] == "fail" else "Run it again"
        return Reply(decision="deny", reason=f"[handrail] {trouble} {advice}, or tell the person why you stop here.")
    return Reply(notice=f"[handrail] {trouble}") if changed else None


def _state(last: Row, context: Context) -> tuple[str, str]:
    """A name for how things stand, and a sentence if that is bad."""
    check = f"The last check, `{one_line(last['command'], 80)}`,"
    if last["result"] == "fail":
        passes = "SELECT max(id) AS id FROM evidence WHERE session_id = ? AND identity = ? AND result = 'pass'"
        since = context.store.all(passes, [last["session_id"], last["identity"]])[0]["id"]
        status = f" (exit {last['exit_code']})" if last["exit_code"] else ""
        return f"failed {last['identity']} {since}", f"{check} failed{status}."
    if last["standing"] != "void" and (why := ledger.staleness(context, last, ledger.Trees(context))):
        return f"stale {last['id']}", f"{check} is stale: {why}."
    return "fresh", ""


def _is_news(state: str, trouble: str, context: Context) -> bool:
    query = "SELECT key, data FROM events WHERE session_id = ? AND kind = 'evidence.state' ORDER BY id DESC LIMIT 1"
    told = context.store.one(query, [context.session_id])
    if state == (json.loads(told["data"])["state"] if told else "fresh"):
        return bool(told and told["key"].startswith(f"{context.store.call}:"))
    context.record("evidence.state", state=state, summary=trouble or "The last check is fresh.")
    return True
