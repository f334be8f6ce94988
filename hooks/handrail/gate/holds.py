"""A reason to stop a tool call, as the gate finds it, words it and records it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from handrail.config.schema import GATE_ACTIONS
from handrail.context import Context
from handrail.events import Reply
from handrail.text import one_line

LOCAL = "local"
MAX_LISTED = 8


class Hold(NamedTuple):
    family: str
    tier: str
    """The action that it gets: `pass`, `review`, `ask` or `deny`."""
    what: str
    """The one command, file or tool. Not yet redacted."""
    why: str
    """Words that complete "It ..."."""
    target: str = LOCAL
    target_known: bool = True


@contextmanager
def asks_if_overdue(context: Context) -> Iterator[None]:
    """A step that is interrupted returns nothing, so the hold for a check that ran out of time is left behind."""
    finished = False
    try:
        yield
        finished = True
    finally:
        if not finished and context.remaining() < 0:
            context.irreversible = True
            context.reply += Reply(decision="ask", reason="[handrail] This call could not be checked in time.")


def strictest(holds: Sequence[Hold]) -> Hold:
    """The first of those with the highest tier."""
    return max(holds, key=lambda hold: GATE_ACTIONS.index(hold.tier))


def listing(holds: Sequence[Hold], context: Context) -> str:
    """A line for each hold, strictest first, so that no run of lesser ones can push it out of sight."""
    ranked = sorted(holds, key=lambda hold: -GATE_ACTIONS.index(hold.tier))
    lines = [
        f"- `{shown(hold.what, context)}` {shown(hold.why, context)} "
        f"(family: {shown(hold.family, context)}, target: {shown(hold.target, context)})"
        for hold in ranked[:MAX_LISTED]
    ]
    if rest := ranked[MAX_LISTED:]:
        pairs = dict.fromkeys(f"{hold.family} on {hold.target}" for hold in rest)
        lines.append(f"- and {len(rest):,} more: {shown(', '.join(pairs), context, 1000)}")
    return "\n".join(lines)


def shown(text: str, context: Context, limit: int = 240) -> str:
    return one_line(context.clip(text, limit), limit)


def record(holds: Sequence[Hold], context: Context, passed: str = "") -> None:
    """One event for the call. `passed` names what let it through."""
    hold = strictest(holds)
    family, target, what = (shown(text, context, 200) for text in (hold.family, hold.target, hold.what))
    summary = f"{hold.tier} {family} on {target}: {what}" + (f" (and {len(holds) - 1} more)" if len(holds) > 1 else "")
    fields = {"family": family, "target": target, "tier": hold.tier}
    if passed:
        context.record("gate.passed", summary=f"would have been held, but for {passed}: {summary}", by=passed, **fields)
    else:
        context.record("gate.held", summary=summary, **fields)
