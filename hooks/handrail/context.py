"""What a step or a command works with. Each part is worked out on first use, and once."""

import os
import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from handrail import config, project, redact, switches
from handrail.clients import environment
from handrail.errors import HandrailError, StoreError
from handrail.events import AfterTool, Event, Reply, ToolEvent
from handrail.project import Project
from handrail.protected import Protected
from handrail.store import Row, Store

if TYPE_CHECKING:
    from handrail.shell.model import Script
    from handrail.targets import Target

LOCK_PATIENCE = 2.0


class Context:
    def __init__(
        self,
        event: Event | None = None,
        *,
        call: str = "",
        deadline: float = float("inf"),
        parent_pid: int = 0,
        dry_run: bool = False,
        background: bool = False,
        actor: str | None = None,
    ) -> None:
        """With no event, this is the context of a command run in the current folder."""
        self.event = event
        self.session_id = event.session_id if event else environment.session_id()
        self.deadline, self.parent_pid = deadline, parent_pid
        self.dry_run = dry_run
        """The store forgets what it is given. A step that acts elsewhere says in a notice what it would do instead."""
        self.background = background
        """Nobody waits for this process or sees what it answers."""
        self.user_config = config.load()
        self.state = self.user_config.state
        patience = min(LOCK_PATIENCE, self.remaining() * 0.6) if event and not background else 10
        self.store = Store(self.state, call, patience, dry_run)
        self._actor = actor or os.environ.get("HANDRAIL_ACTOR")

        self.reply = Reply()
        """What the steps so far have answered."""
        self.irreversible = False
        """Set by the gate for an ask-tier call, also one that it lets through: a snapshot comes first."""
        self.changed: list[Target] = []
        """After a tool call, the files that it really changed."""

    def remaining(self) -> float:
        """Seconds left for this step and those after it."""
        return self.deadline - time.monotonic()

    def kept_since(self) -> float:
        """What was stored before this time has been kept long enough."""
        return time.time() - float(self.user_config["store.keep_days"]) * 86400

    @cached_property
    def before(self) -> Row | None:
        """After a shell call, its `calls` row."""
        if isinstance(self.event, AfterTool) and self.event.command is not None:
            with suppress(StoreError):
                key = self.session_id, self.event.tool_use_id
                return self.store.one("SELECT * FROM calls WHERE session_id = ? AND tool_use_id = ?", key)
        return None

    @cached_property
    def cwd(self) -> str:
        """Where the call began. After a shell call, Claude Code's payload says where it ended."""
        if self.event:
            return str(self.before["cwd"]) if self.before else self.event.cwd
        try:
            return os.getcwd()
        except FileNotFoundError:  # as after the project's folder was deleted
            return "/"

    @cached_property
    def project(self) -> Project | None:
        return project.find(self.cwd, self.state)

    def require_project(self) -> Project:
        if self.project is None:
            raise HandrailError(f"{self.cwd} is not in a project. Go to one, or make one with `handrail init FOLDER`.")
        return self.project

    @cached_property
    def config(self) -> config.Config:
        return config.for_project(self.user_config, self.project.root) if self.project else self.user_config

    @cached_property
    def overrides(self) -> list[str]:
        return switches.in_force(self.state)

    def enabled(self, feature: str) -> bool:
        off = feature in self.overrides or switches.ALL in self.overrides
        return not off and bool(self.config[f"{feature}.enabled"])

    @cached_property
    def session(self) -> Row | None:
        """This session's `sessions` row, as it was before this call if it existed then."""
        with suppress(StoreError):
            return self.store.one("SELECT * FROM sessions WHERE id = ?", [self.session_id])
        return None

    @property
    def actor(self) -> str:
        if self._actor:
            return self._actor
        return str(self.session["actor"]) if self.session else self.session_id or os.environ.get("USER", "person")

    @cached_property
    def attended(self) -> bool:
        return environment.is_attended(self.event) if self.event else not self.session or bool(self.session["attended"])

    @cached_property
    def protected(self) -> Protected:
        return Protected(self.config, self.project)

    @cached_property
    def script(self) -> "Script | None":
        """The parsed command of a shell call."""
        if not isinstance(self.event, ToolEvent) or self.event.command is None:
            return None
        from handrail.shell.walk import read

        return read(self.event.command, self.cwd, os.environ)

    @cached_property
    def targets(self) -> "list[Target]":
        """The files that this tool call means to change."""
        from handrail.targets import of_call

        return of_call(self.event.edits, self.script) if isinstance(self.event, ToolEvent) else []

    def redact(self, text: str) -> str:
        return redact.redact(text, self.config["redact.patterns"])

    def clip(self, text: str, limit: int) -> str:
        """Redact, then cut."""
        return redact.clip(text, limit, self.config["redact.patterns"])

    def record(self, kind: str, /, **data: Any) -> None:
        """Write an event. Never raises. Free text in `data` has been through `clip`."""
        self.store.record(kind, self.session_id or None, self.project.id if self.project else None, self.actor, data)
