"""`handrail watch`."""

import os
import sys
import time
from contextlib import suppress

import click
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from handrail import activity
from handrail.activity import Activity
from handrail.cli.output import command_context, emit, json_option
from handrail.context import Context
from handrail.errors import StoreError
from handrail.evidence.ledger import Trees
from handrail.text import count, duration, one_line, short_id

WIDE = 140
TREE_SECONDS = 5
_STYLES = {
    **dict.fromkeys(("working", "pass"), "green"),
    **dict.fromkeys(("stale", "unknown"), "yellow"),
    "idle": "dim",
    "waiting for approval": "bold yellow",
    "fail": "bold red",
}


@click.command()
@click.option(
    "--interval", type=click.FloatRange(0.2, 3600), default=2.0, show_default=True, help="Seconds between updates."
)
@click.option("--once", is_flag=True, help="Print the view once, as when the output is no terminal.")
@json_option
def watch(interval: float, once: bool, as_json: bool) -> None:
    """Watch every live session, in all projects."""
    context, console = command_context(), Console()
    if as_json:
        emit(True, [each.as_json() for each in _look(context)], "")
    elif once or not sys.stdout.isatty():
        console.print(view(_look(context), context.overrides, console.width))
    else:
        with suppress(KeyboardInterrupt), Live(console=console, screen=True, auto_refresh=False) as live:
            while True:
                live.update(_frame(console.width), refresh=True)
                time.sleep(interval)


def view(sessions: list[Activity], overrides: list[str], width: int) -> RenderableType:
    """Every cell is a Text, in which rich reads no markup."""
    waiting = sum(each.session["state"] == "waiting" for each in sessions)
    title = Text.assemble(("handrail", "bold"), f"  {count(len(sessions), 'session')}")
    title.append(f"  {waiting} waiting for approval" * bool(waiting), "bold yellow")
    title.append(f"  off: {', '.join(overrides)}" * bool(overrides), "red")
    title.append(time.strftime("  %H:%M:%S"), "dim")
    if not sessions:
        return Group(title, Text("\nNo live sessions. One appears here as soon as it starts.", "dim"))
    return Group(title, Text(), _table(sessions) if width >= WIDE else _cards(sessions))


def _look(context: Context) -> list[Activity]:
    return activity.of_sessions(context, None, Trees(context))


def _frame(width: int) -> RenderableType:
    context = Context(deadline=time.monotonic() + TREE_SECONDS)
    try:
        return view(_look(context), context.overrides, width)
    except StoreError as error:
        return Text(one_line(str(error), 500), "red")


def _cells(each: Activity) -> dict[str, Text]:
    session, check = each.session, each.check
    verdict = activity.verdict(check) if check else ""
    return {
        "project": Text(one_line(os.path.basename(session["worktree"] or "-"), 24), "bold"),
        "session": Text.assemble((one_line(short_id(session["actor"]), 16), "cyan"), (f" {session['client']}", "dim")),
        "state": Text(each.state, _STYLES.get(each.state, "")),
        "age": Text(duration(time.time() - session["last_seen"]), "dim"),
        "last action": Text(one_line(session["last_action"])),
        "claims": Text(one_line(each.holding)),
        "last check": Text.assemble((verdict, _STYLES[verdict]), " ", one_line(check["command"])) if check else Text(),
        "holds": Text.assemble((str(each.holds), "yellow"), " ", one_line(each.last_hold)) if each.holds else Text(),
    }


def _table(sessions: list[Activity]) -> Table:
    rows = [_cells(each) for each in sessions]
    table = Table(box=None, expand=True, pad_edge=False, header_style="dim")
    shares = {"last action": 5, "claims": 5, "last check": 4, "holds": 4}
    for name in rows[0]:
        table.add_column(
            name.upper(), no_wrap=True, ratio=shares.get(name), justify="right" if name == "age" else "left"
        )
    for row in rows:
        table.add_row(*row.values())
    return table


def _cards(sessions: list[Activity]) -> Group:
    lines = []
    for cells in map(_cells, sessions):
        lines.append(Text("  ").join(cells.pop(name) for name in ("project", "session", "state", "age")))
        lines += [Text.assemble((f"  {name:13}", "dim"), cell) for name, cell in cells.items() if cell]
        lines.append(Text())
    for line in lines:
        line.no_wrap, line.overflow = True, "ellipsis"
    return Group(*lines[:-1])
