"""Checks that went on after their call returned: fill in the result when it arrives."""

import time
from collections.abc import Mapping, Sequence
from itertools import groupby

from handrail.clients import outcomes
from handrail.context import Context
from handrail.evidence import ledger, recording
from handrail.evidence.verdicts import judge
from handrail.store import Row

CHANGED = "files changed while it ran in the background"


def settle(context: Context, awaited: Sequence[Row], announced: Mapping[str, int | None]) -> None:
    """A background run vouches only for the tree at its launch: its own writes cannot be told from anybody else's."""
    trees = ledger.Trees(context)
    for _, group in groupby(awaited, key=lambda row: row["run"]):
        rows = list(group)
        call = rows[0]["tool_use_id"]
        outcome = outcomes.of_background(rows[0]["awaited"], (announced[call],) if call in announced else None)
        ended = (outcome and outcome.ended) or time.time()
        for row in (row for row in rows if row["tree"]):
            if ledger.edited_during(context, dict(row), ended) or trees[row["worktree"]] != row["tree"]:
                context.store.run("UPDATE evidence SET tree = NULL, doubt = ? WHERE id = ?", [CHANGED, row["id"]])
        if outcome:
            _complete(context, rows, outcome)


def _complete(context: Context, rows: list[Row], outcome: outcomes.Outcome) -> None:
    verdicts = judge([(row["program"], row["standing"]) for row in rows], outcome)
    shown = {"output_sha256": outcome.output.sha256, "excerpt": recording.excerpt(outcome.output, context)}
    update = """UPDATE evidence SET result = :result, exit_code = :exit_code, note = :note, excerpt = :excerpt,
                output_sha256 = :output_sha256, time = :time, awaited = NULL WHERE id = :id AND awaited IS NOT NULL"""
    with context.store.transaction():
        for row, verdict in zip(rows, verdicts, strict=True):
            filled = dict(row) | verdict._asdict() | shown | {"time": outcome.ended or time.time()}
            if context.store.run(update, filled).rowcount:
                ledger.announce(context, filled)
