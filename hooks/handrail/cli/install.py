"""`handrail install` and `handrail uninstall`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from handrail import __version__
from handrail import config as settings
from handrail.cli.output import emit, json_option, say, warn
from handrail.config import Config
from handrail.errors import HandrailError
from handrail.install import layout, plans, purge, rewrites, samples, summary
from handrail.install.entries import shell_word
from handrail.install.plans import Plan
from handrail.text import tilde

_Command = TypeVar("_Command", bound=Callable[..., Any])
_DONE = {"create": "Created", "update": "Updated", "write": "Wrote", "remove": "Removed"}
_dry_run_option = click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")


def place_options(command: _Command) -> _Command:
    """The options that make a `layout.Options`."""
    file, folder = click.Path(dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--hooks-json", type=file, multiple=True, help="A Codex hooks file, in place of the usual one."),
        click.option("--settings", type=file, multiple=True, help="A Claude Code settings file, likewise."),
        click.option("--bin", type=folder, help="The folder for the scripts and the command, in place of paths.bin."),
    ):
        command = option(command)
    return command


@click.command()
@place_options
@click.option("--codex", is_flag=True, help="Set up Codex even if its home folder does not exist yet.")
@_dry_run_option
@json_option
def install(dry_run: bool, as_json: bool, **places: Any) -> None:
    """Wire Handrail into Claude Code and Codex, or bring it up to date.

    The folder and the files that you name are remembered.
    """
    config, options = settings.load(), layout.Options(**places)
    plan = _checked(plans.to_install, options, config)
    for problem in config.problems:
        warn(problem)
    if dry_run:
        _report(plan, config, [], [], as_json=as_json, dry_run=True)
        return
    plan = plans.install(options, config)
    ours = [entry for each in plan.rewrites for entry in rewrites.wanted(each.target, config, plan.folder)]
    failures = samples.failures(entry for entry in ours if plan.changes or entry.event == samples.GUARD)
    command = "handrail" if layout.is_on_path(plan.folder) else shell_word(plan.folder / "handrail")
    closing = [
        f"Handrail {__version__} is installed, and held a sample write to .env.",
        *summary.in_effect(config),
        f"To undo: {command} uninstall",
        *(f"\nTo do: {line}" for line in summary.to_do(plan)),
    ]
    _report(plan, config, [] if failures else closing, failures, as_json=as_json)
    for failure in failures:
        warn(f"the hooks are in place but do not work: {failure} Run `{command} doctor`, or `{command} uninstall`.")
    sys.exit(bool(failures))


@click.command()
@place_options
@click.option("--purge", "with_state", is_flag=True, help="Also delete the state and the snapshots.")
@click.option("--yes", is_flag=True, help="Confirm --purge.")
@_dry_run_option
@json_option
def uninstall(with_state: bool, yes: bool, dry_run: bool, as_json: bool, **places: Any) -> None:
    """Remove what `install` added. Your journal, config and backups stay."""
    config, options = settings.load(), layout.Options(**places)
    plan = _checked(plans.to_uninstall, options, config)
    if not dry_run:
        if with_state and not yes:
            question = f"Delete the snapshots, waiting drafts and all other state in {tilde(config.state)}?"
            click.confirm(question, abort=True, err=True)
        plan = plans.uninstall(options, config)
    doomed = [layout.environments()] * layout.environments().exists()
    more = [tilde(path) for path in doomed]
    if with_state and (state := purge.doomed(config)):
        doomed = list(dict.fromkeys(doomed + state))
        more.append(f"the state and snapshots in {tilde(config.state)}")
    if not dry_run:
        purge.remove(doomed)
    closing = [f"{'Would remove' if dry_run else 'Removed'} {what}" for what in more]
    if not dry_run and (plan.changes or doomed):
        kept = "" if with_state else f", as do the state and snapshots in {tilde(config.state)}"
        closing.append(f"Handrail is uninstalled. Your journal, config and backups stay{kept}.")
        closing += (f"\nTo do: {line}" for line in summary.leftovers(plan))
    _report(plan, config, closing, [], as_json=as_json, dry_run=dry_run, idle=not doomed)


def _checked(make: Callable[[layout.Options, Config], Plan], options: layout.Options, config: Config) -> Plan:
    try:
        return make(options, config)
    except (HandrailError, OSError) as error:
        raise HandrailError(f"{error}\nNothing was changed.") from error


def _report(
    plan: Plan,
    config: Config,
    closing: list[str],
    failures: list[str],
    *,
    as_json: bool,
    dry_run: bool = False,
    idle: bool = True,
) -> None:
    changes, notes = list(summary.changes(plan, config)), [*summary.side_effects(plan), *closing]
    diff = [line for each in plan.rewrites for line in each.diff()] if dry_run else []
    if not as_json:
        say(diff)
    lines = [f"Would {verb} {what}" if dry_run else f"{_DONE[verb]} {what}" for verb, what in changes]
    result = {
        "changes": [{"action": verb, "what": what} for verb, what in changes],
        "diff": "\n".join(diff),
        "notes": [note.strip() for note in notes],
        "failures": failures,
    }
    emit(as_json, result, [*(lines or ["Nothing to change."] * idle), *notes])
