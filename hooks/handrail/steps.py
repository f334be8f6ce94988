"""Which steps run at which moment, in order. A step is `(event, context) -> Reply | None`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from handrail import events
from handrail.context import Context
from handrail.events import Reply


class Step(NamedTuple):
    feature: str | None
    """The switch that turns it off. With none, only `off` does."""
    name: str
    """`module:function`, imported when first run: without a worker, a call pays only for its own steps."""
    background: bool = False
    """It runs in a detached process, after the answer. What it returns is dropped."""

    def load(self) -> Callable[[Any, Context], Reply | None]:
        module, _, function = self.name.partition(":")
        loaded: Callable[[Any, Context], Reply | None] = getattr(import_module(f"handrail.{module}"), function)
        return loaded


BANNER = Step(None, "brief:banner")
TRACK = Step(None, "sessions:track")

STEPS: dict[type[events.Event], tuple[Step, ...]] = {
    events.SessionStart: (
        TRACK,
        BANNER,
        Step("path_check", "install.path_check:check"),
        Step("brief", "journal.brief:show"),
        Step("snapshots", "snapshots.upkeep:warm", background=True),
        Step("drafts", "journal.drafts:recover", background=True),
        Step("snapshots", "snapshots.upkeep:prune", background=True),
        Step(None, "upkeep:prune", background=True),
    ),
    events.Prompt: (
        TRACK,
        Step("stream", "journal.stream:on_prompt"),
        Step("evidence", "evidence.steps:on_prompt"),
        Step("security", "edits.security:on_prompt"),
    ),
    events.BeforeTool: (
        TRACK,
        Step("claims", "claims.steps:check"),
        Step("protect", "gate.protect:check"),
        Step(None, "gate.steps:check"),  # with `gate-off` it still logs what it would have held
        Step("rules", "edits.rules:before"),
        Step(None, "gate.approval:settle"),
        Step("snapshots", "snapshots.steps:checkpoint"),
        Step("stream", "journal.stream:on_tool"),
        Step(None, "changes:remember"),
        Step(None, "sessions:note_wait"),
    ),
    events.AfterTool: (
        TRACK,
        Step(None, "changes:find"),
        Step("format", "edits.format:run"),
        Step(None, "changes:record"),
        Step("claims", "claims.steps:claim_changes"),
        Step("evidence", "evidence.steps:capture"),
        Step("claims", "claims.steps:renew"),
        Step("security", "edits.security:after_tool"),
        Step("rules", "edits.rules:after"),
    ),
    events.SubagentStop: (Step("gate", "gate.verdicts:collect"),),
    events.Stop: (
        TRACK,
        Step("stream", "journal.stream:on_stop"),
        Step("idle", "journal.checkpoint:file_reply"),
        Step("evidence", "evidence.steps:on_stop"),
        Step("security", "edits.security:on_stop"),
    ),
    events.Notification: (Step(None, "sessions:note_wait"), Step("idle", "journal.idle:wait")),
    events.PreCompact: (Step("drafts", "journal.drafts:write", background=True),),
    events.SessionEnd: (
        TRACK,
        Step("claims", "claims.steps:release"),
        Step("drafts", "journal.drafts:write", background=True),
    ),
}
