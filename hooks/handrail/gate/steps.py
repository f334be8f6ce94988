"""The gate's step before a shell or MCP call."""

from contextlib import nullcontext

from handrail.clients import environment
from handrail.config.schema import defaults
from handrail.context import Context
from handrail.events import BeforeTool, Reply
from handrail.gate.holds import Hold, asks_if_overdue, record


def check(event: BeforeTool, context: Context) -> Reply | None:
    if event.command is None and not event.mcp:
        return None
    with nullcontext() if waived_by(context) else asks_if_overdue(context):
        found = holds_of(event, context)
    if any("ask" in (hold.tier, defaults().get(f"gate.families.{hold.family}")) for hold in found):
        context.irreversible = True
    holds = [hold for hold in found if hold.tier != "pass"]
    if not holds:
        return None
    if waiver := waived_by(context):
        record(holds, context, passed=waiver)
        return None
    from handrail.gate.approval import decide

    return decide(event, context, holds)


def holds_of(event: BeforeTool, context: Context) -> list[Hold]:
    from handrail.gate import judge

    if context.script is None:
        return judge.of_tool(event, context)
    return list(dict.fromkeys(hold for finding in judge.of_script(context.script, context) for hold in finding.holds))


def waived_by(context: Context) -> str | None:
    """What lets every call through, if anything does."""
    if not context.enabled("gate"):
        return "gate-off" if context.config["gate.enabled"] else "gate.enabled = false"
    return "HANDRAIL_ROLE=bot" if environment.is_bot() else "HANDRAIL_HEADLESS=1" if environment.is_headless() else None
