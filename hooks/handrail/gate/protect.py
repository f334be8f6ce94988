"""An edit tool or a patch needs the person before it changes a protected file."""

from handrail.context import Context
from handrail.events import BeforeTool, Reply
from handrail.gate.holds import Hold, asks_if_overdue
from handrail.text import tilde


def check(event: BeforeTool, context: Context) -> Reply | None:
    with asks_if_overdue(context):
        holds = [
            Hold("protected", "ask", f"{event.tool} {tilde(path)}", f"changes a file that is {why}")
            for path in dict.fromkeys(edit.path for edit in event.edits)
            if (why := context.protected.why(path))
        ]
    if not holds:
        return None
    from handrail.gate.approval import decide

    context.irreversible = True
    return decide(event, context, holds)
