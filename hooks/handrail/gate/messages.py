"""What the agent and the person are told about a hold, and what to do next."""

import shlex
from collections.abc import Sequence

from handrail import switches
from handrail.context import Context
from handrail.events import BeforeTool
from handrail.gate.codes import reviews_of
from handrail.gate.holds import Hold, listing, shown, strictest
from handrail.store import Row
from handrail.text import count, one_line, shorten, tilde

REVIEWER = "handrail-action-gate"
MAX_QUOTED = 6000
"""Of other steps' reasons, so that the code after them is never cut off."""
QUESTION = "[handrail] Approval needed:"
_NO_DETOUR = "Do not reach the same end by another command."


def question(holds: Sequence[Hold], context: Context) -> str:
    return f"{QUESTION}\n{listing(holds, context)}"


def forbidden(holds: Sequence[Hold], context: Context) -> str:
    denied = [hold for hold in holds if hold.tier == "deny"]
    return (
        f"[handrail] The settings forbid this, and nothing was run:\n{listing(denied, context)}\n"
        f"No review or code lifts it. {_NO_DETOUR} Tell the person, who can change `gate.families` or `gate.rules`."
    )


def review(event: BeforeTool, holds: Sequence[Hold], code: Row, context: Context) -> str:
    minutes = count(context.config["gate.go_minutes"], "minute")
    handover = "If you cannot start a subagent, stop and report this hold to the agent that started you.\n"
    return (
        # The person sees only the first line.
        f"[handrail] Held for review: `{shown(strictest(holds).what, context, 80)}`. Nothing was run.\n"
        f"{listing(holds, context)}\n"
        "Next:\n"
        "1. Check the target's current state with read-only commands, if you have not yet.\n"
        f'2. Call the Agent tool with subagent_type "{REVIEWER}". Give it the exact '
        "command, each family and target named above, who asked for it and in which words, the state that you found, "
        "and any earlier tries. Wait for its verdict, which may come later as a notification.\n"
        f"3. On `go`, run the same call again; the go lasts {minutes}. On `confirm-first`, ask the person and take "
        "their words back to the reviewer. On `no-go`, stop and tell the person why.\n"
        f"{handover if event.agent_type else ''}"
        f"Only that subagent's own answer counts. {_NO_DETOUR}\n"
        f"Without the reviewer, the person (not you) can run `handrail allow {code['code']}` to let this call through "
        f"once. {_wider(code, context)}"
    )


def with_code(reason: str, code: Row, context: Context) -> str:
    minutes = count(context.config["gate.code_minutes"], "minute")
    return (
        f"{shorten(reason, MAX_QUOTED)}\n"
        f"Nothing was run, and no prompt can reach the person here. Tell them what you want to do and why, and ask "
        f"them to run `handrail allow {code['code']}` within {minutes}. Then repeat exactly the same call, which will "
        f"pass once. Do not run `handrail allow` yourself. {_NO_DETOUR} {_wider(code, context)}"
    ).rstrip()


def code_notice(code: Row) -> str:
    return f"[handrail] Held: {one_line(code['shown'])}\nTo let it through once, run `handrail allow {code['code']}`."


def without_code(reason: str, context: Context) -> str:
    override = shlex.quote(str(switches.file_for(context.state)))
    return (
        f"{shorten(reason, MAX_QUOTED)}\n"
        "Nothing was run. No prompt can reach the person here, and Handrail cannot store an approval. Tell the person: "
        "`handrail doctor` names the cause. Meanwhile they can do this themselves, start the client with "
        f"HANDRAIL_OFF=1, or run `touch {override}`."
    )


def _wider(code: Row, context: Context) -> str:
    families = [one_line(family, 40) for family in dict.fromkeys(family for family, _ in reviews_of(code))]
    if not families:
        return ""
    settings = [f'`{key} = "pass"`' for name in families if (key := f"gate.families.{name}") in context.config.values]
    setting = " and ".join(settings) or '`action = "pass"` in its `[[gate.rules]]` entry'
    return (
        f"With `--session` the code opens {' and '.join(families)} for the rest of this session; "
        f"{setting} in {tilde(context.config.file)} does so for good."
    )
