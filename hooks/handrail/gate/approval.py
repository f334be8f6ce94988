"""What becomes of a held call: a review, the client's own prompt, or a code for the person."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from handrail.context import Context
from handrail.errors import StoreError
from handrail.events import BeforeTool, Reply
from handrail.gate import codes, goes, messages
from handrail.gate.holds import Hold, record, strictest

NEVER_PROMPTS = ("bypassPermissions", "dontAsk")


def decide(event: BeforeTool, context: Context, holds: Sequence[Hold]) -> Reply | None:
    """The answer to a call with these holds. The store can only ever lift one."""
    if strictest(holds).tier == "deny":
        record(holds, context)
        return Reply(decision="deny", reason=messages.forbidden(holds, context))
    left = holds
    with suppress(StoreError):
        if context.reply.decision != "deny" and (code := codes.take(event, context)):
            record(holds, context, passed=f"the code {code}")
            return None
        left = [hold for hold in holds if hold.tier != "review" or not goes.covers(context, hold)]
    if not left:
        record(holds, context, passed="a go")
        return None
    reply = _refusal(event, context, left)
    record(left, context)
    return reply


def _refusal(event: BeforeTool, context: Context, holds: Sequence[Hold]) -> Reply:
    """The person's answer covers the whole call, so one that needs them anyway is not reviewed as well."""
    question = messages.question(holds, context)
    reviewable = event.client == "claude" and strictest(holds).tier == "review"
    if reviewable or not _prompts(event, context):
        # Storing the code also shows that a go could be stored. If it cannot, the person is asked.
        with suppress(StoreError):
            code = codes.offer(event, context, question, holds)
            if reviewable:
                return Reply(decision="deny", reason=messages.review(event, holds, code, context))
    return Reply(decision="ask", reason=question)


def settle(event: BeforeTool, context: Context) -> None:
    """Where no prompt is sure to reach a person, turn any step's `ask` into a denial with a code."""
    asked = context.reply
    if asked.decision != "ask" or _prompts(event, context):
        return
    context.reply = replace(asked, decision="deny", reason=messages.without_code(asked.reason, context))
    if codes.take(event, context):
        context.reply = replace(asked, decision=None, reason="")
        return
    code = codes.offer(event, context, asked.reason)
    denial = replace(asked, decision="deny", reason=messages.with_code(asked.reason, code, context))
    context.reply = denial + Reply(notice=messages.code_notice(code))


def _prompts(event: BeforeTool, context: Context) -> bool:
    return event.client == "claude" and event.permission_mode not in NEVER_PROMPTS and context.attended
