"""Run one hook call: its steps in order, inside the one error boundary, before the client's timeout."""

import json
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from handrail import config, faults, manifest, switches
from handrail.clients import payloads, replies
from handrail.context import Context
from handrail.errors import StoreError
from handrail.events import BeforeTool, Event, Reply
from handrail.steps import BANNER, STEPS, Step

TICK = 0.1
GRACE = 0.3
RESERVE = 1.5
"""Seconds of the client's timeout kept for noticing a silent worker and running the call again."""
BACKGROUND_SECONDS = 1800
_BACKGROUND_FIELDS = ("session_id", "transcript_path", "source", "reason", "turn_id")


class Answer(NamedTuple):
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""
    worker_idle: int | None = None
    """How long a worker should wait for the next call: 0 if none is wanted, None if the config was not read."""


class Overdue(BaseException):
    """Raised inside a step that outlasts the call's time. No step's own handlers catch it."""


def answer(
    script: str, payload: bytes, call: str, started: float, parent_pid: int, pulse: Callable[[], object] = bool
) -> Answer:
    """`started` is on the monotonic clock. `pulse` is called every TICK for as long as the call runs."""
    deadline = max(started + manifest.timeout(script) - RESERVE, time.monotonic() + GRACE)
    usual = next(iter(manifest.scripts()[script]))
    try:
        event = payloads.parse(payload, usual)
    except payloads.PayloadError as error:
        return Answer(0, _too_large(usual, error) if len(payload) > payloads.MAX_BYTES else b"")
    context = Context(event, call=call, deadline=deadline, parent_pid=parent_pid)
    if event.name in manifest.scripts()[script]:
        for _ in run_steps(event, context, pulse=pulse):
            pass
    idle = context.user_config["worker.idle"] * context.user_config["worker.enabled"]
    if context.reply.wake:
        return Answer(2, b"", context.reply.wake.encode(), idle)
    return Answer(0, replies.render(event, context.reply), b"", idle)


def run_steps(
    event: Event, context: Context, steps: Sequence[Step] | None = None, pulse: Callable[[], object] = bool
) -> Iterator[tuple[Step, Reply | None]]:
    """Yield each step that is on with its own reply. The merged one is `context.reply`."""
    if steps is None:
        steps = [*(step for step in STEPS.get(type(event), ()) if not step.background), Step(None, "dispatch:conclude")]
    if switches.ALL in context.overrides:
        steps = [step for step in steps if step == BANNER]
    with _clock(context, pulse) as running:
        for step in steps:
            try:
                if step.feature and not context.enabled(step.feature):
                    continue
                if context.remaining() < 0:  # a hold must not be lost to a slow step before it
                    context.deadline = time.monotonic() + GRACE
                running.append(step)
                try:
                    reply = step.load()(event, context)
                finally:
                    running.clear()
            except StoreError:
                reply = None  # `conclude` tells the person
            except (Exception, Overdue) as error:  # noqa: BLE001
                reply = faults.report(step.name, error, context)
            if reply:
                context.reply += reply
            yield step, reply
    context.store.finish()


def conclude(event: Event, context: Context) -> Reply:
    """Start the background steps, and tell the person of trouble with the config or the store."""
    if _background_steps(event, context) and not context.dry_run:
        _start_background(event)
    problems = [*context.config.problems]
    if context.store.trouble:
        problems.append(f"{context.store.trouble} Holds still hold meanwhile, but nothing is recorded.")
    return sum((faults.tell_once(problem, context) for problem in problems), Reply())


def main() -> None:
    """The detached process: run the background steps of the event on standard input."""
    event = payloads.parse(sys.stdin.buffer.read())
    context = Context(event, deadline=time.monotonic() + BACKGROUND_SECONDS, background=True)
    for _ in run_steps(event, context, _background_steps(event, context)):
        pass


def _too_large(event_name: str, error: Exception) -> bytes:
    """Only a denial holds a call in both clients, and which of them called is in the payload."""
    if switches.ALL in switches.in_force(config.load().state):
        return b""
    message = f"[handrail] {error} It was not checked."
    event = payloads.parse(b"{}", event_name)
    decision = Reply(decision="deny", reason=f"{message} Send it in smaller parts.")
    return replies.render(event, Reply(notice=message) + (decision if isinstance(event, BeforeTool) else Reply()))


def _start_background(event: Event) -> None:
    from handrail.process import detach

    fields = {key: value for key in _BACKGROUND_FIELDS if len(value := event.text(key)) < 1000 and key in event.raw}
    fields |= {"hook_event_name": event.name, "cwd": event.cwd[:1000]}
    detach(__name__, stdin=json.dumps(fields, ensure_ascii=False).encode())


def _background_steps(event: Event, context: Context) -> list[Step]:
    steps = STEPS.get(type(event), ())
    return [step for step in steps if step.background and (not step.feature or context.enabled(step.feature))]


@contextmanager
def _clock(context: Context, pulse: Callable[[], object]) -> Iterator[list[Step]]:
    """Tick in the background, and interrupt the step in the yielded list once the deadline has passed."""
    running: list[Step] = []

    def tick(*_: object) -> None:
        pulse()
        if running and context.remaining() < 0:
            running.clear()
            raise Overdue("it ran out of time")

    previous = signal.signal(signal.SIGALRM, tick)
    interval = TICK if context.remaining() < 60 else 5
    signal.setitimer(signal.ITIMER_REAL, interval, interval)
    try:
        yield running
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
