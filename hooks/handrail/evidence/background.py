"""Checks that went on after their call returned: fill in the result when it arrives."""

import time
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from handrail.clients import outcomes
from handrail.context import Context
from handrail.evidence import ledger, recording, sources
from handrail.evidence.verdicts import judge
from handrail.store import Row

CHANGED = "files changed while it ran in the background"


def settle(context: Context, awaited: Sequence[Row], announced: Mapping[str, int | None]) -> None:
    trees = ledger.Trees(context)
    for _, group in groupby(awaited, key=lambda row: row["run"]):
        rows = list(group)
        call = rows[0]["tool_use_id"]
        outcome = outcomes.of_background(rows[0]["awaited"], (announced[call],) if call in announced else None)
        for row in (row for row in rows if row["tree"]):
            if (tree := _tested(context, row, outcome, trees)) != row["tree"]:
                update = "UPDATE evidence SET tree = ?, doubt = ? WHERE id = ? AND tree = ?"
                context.store.run(update, [tree, "" if tree else CHANGED, row["id"], row["tree"]])
        if outcome:
            _complete(context, rows, outcome)


def _tested(context: Context, row: Row, outcome: outcomes.Outcome | None, trees: ledger.Trees) -> str | None:
    """The tree as it is now, if it differs from the one at the launch by no more than a check's reports."""
    if ledger.edited_during(context, dict(row), (outcome and outcome.ended) or time.time()):
        return None
    tree = trees[row["worktree"]]
    # At the end an equal tree is not enough: someone may have stashed and popped meanwhile.
    if tree == row["tree"] and not (outcome and row["sources"]):
        return tree
    return tree if row["sources"] and sources.fingerprint(Path(row["worktree"]), context) == row["sources"] else None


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
