"""Evidence from a shell call that an agent made."""

import time

from handrail.clients import outcomes
from handrail.context import Context
from handrail.events import AfterTool, Reply
from handrail.evidence import checks, recording
from handrail.text import one_line

HOW_TO_COUNT = (
    "cannot count as a pass: a pipe, `;`, `||` or `&` hides its exit status. To make a check count, run it alone, "
    "join commands with `&&`, begin with `set -o pipefail;`, or use `handrail verify -- COMMAND`."
)


def from_call(event: AfterTool, text: str, context: Context) -> Reply | None:
    found = checks.find(text, context.cwd, context)
    if not found:
        return None
    outcome = outcomes.of_call(event)
    if outcome.cwd and outcome.cwd != context.cwd and not (found := checks.find(text, outcome.cwd, context)):
        return None
    started = context.before["time"] if context.before else outcome.started or time.time()
    rows = recording.record(recording.Run(text, found, outcome, started, outcomes.call_id(event)), context)
    masked = next((row for row in rows if row["standing"] == "masked"), None)
    if masked is None or not context.store.once("masked check", context.session_id):
        return None
    return Reply(context=f"[handrail] That run of `{one_line(masked['program'], 40)}` {HOW_TO_COUNT}")
