"""A project in one line: the counts of `status --hook-format`, and who else is working where."""

from collections import Counter

from handrail import sessions
from handrail.claims import patterns, registry
from handrail.context import Context
from handrail.store import Row, Store
from handrail.tasks import board, plan
from handrail.text import one_line, short_id, tilde

MAX_OTHERS = 4


def banner_part(context: Context) -> str:
    claims = registry.live(context.store, context.require_project().id)
    others = _others(context, claims)
    more = f"; and {len(others) - MAX_OTHERS} more" * (len(others) > MAX_OTHERS)
    company = f" | others: {'; '.join(others[:MAX_OTHERS])}{more}" if others else ""
    return hook_format(counts(context, claims)) + company


def counts(context: Context, claims: list[Row]) -> dict[str, int | str]:
    tasks = board.tasks(context) if context.project else []
    states = Counter(state for state, _ in board.states(tasks, {claim["task"] for claim in claims}).values())
    prd = plan.status(context)[0] if context.project else "none"
    return {
        "active_claims": len(claims),
        "ready_tasks": states["ready"],
        "blockers": states["blocked"],
        "prd_status": prd,
    }


def holdings(store: Store, claims: list[Row], limit: int = 3) -> str:
    """Claims in a few words: their tasks, and then their files."""
    claims = sorted(claims, key=lambda claim: not claim["explicit"])
    tasks = [claim["task"] for claim in claims if claim["task"]]
    paths = [path for claim in claims for path in registry.paths_of(store, claim)]
    globs = [path for path in paths if patterns.is_glob(path)]
    alone = [path for path in paths if path in globs or not any(patterns.covers(glob, path) for glob in globs)]
    names = list(dict.fromkeys(tasks + alone))
    return ", ".join(one_line(name, 60) for name in names[:limit]) + f" +{len(names) - limit}" * (len(names) > limit)


def hook_format(numbers: dict[str, int | str]) -> str:
    return " ".join(f"{name.replace('_', '-')}:{value}" for name, value in numbers.items())


def _others(context: Context, claims: list[Row]) -> list[str]:
    project = context.require_project()
    present = [row for row in sessions.live(context.store, project.id) if row["id"] != context.session_id]
    worktrees = {row["actor"]: row["worktree"] for row in (*present, *claims) if row["actor"] != context.actor}
    described = []
    for number, (actor, worktree) in enumerate(worktrees.items()):
        own = [claim for claim in claims if claim["actor"] == actor] if number < MAX_OTHERS else []
        place = "" if worktree == str(project.root) else f" in {one_line(tilde(worktree), 80)}"
        described.append(short_id(actor) + place + (f" holding {holdings(context.store, own)}" if own else ""))
    return described
