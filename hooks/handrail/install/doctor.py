"""Checking an installation by using it. Every finding that is not `ok` names its remedy."""

import errno
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from handrail import faults, files, switches, worker_control
from handrail.context import Context
from handrail.edits import formatters
from handrail.errors import HandrailError
from handrail.install import codex_trust, document, entries, layout, path_check, receipt, rewrites, samples, shapes
from handrail.install.document import Document
from handrail.install.receipt import Target
from handrail.store import Store, database
from handrail.text import count, one_line, tilde, timestamp

RECENT_HOURS = 24
LOCK_SECONDS = 2.0
_REINSTALL = "Run `handrail install`."
Status = Literal["ok", "note", "broken"]
Results = Iterator[tuple[Status, str]]


class Finding(NamedTuple):
    check: str
    status: Status
    message: str


def examine(context: Context, options: layout.Options) -> Iterator[Finding]:
    installed = receipt.load(context.state)
    folder, targets = layout.bin_folder(options, context.user_config, installed), layout.targets(options, installed)
    checks: list[tuple[str, Callable[[Context], Results]]] = [
        ("config", _config),
        *((target.client, partial(_target, target, folder)) for target in targets),
        ("scripts", partial(_scripts, targets)),
        ("command", _command),
        ("state", _state),
        ("switches", _switches),
        ("worker", _worker),
        ("errors", _errors),
        ("format", _formatters),
    ]
    for name, check in checks:
        try:
            yield from (Finding(name, *result) for result in check(context))
        except (HandrailError, OSError) as error:
            yield Finding(name, "broken", str(error))


def silencers(target: Target, file: Document) -> Iterator[str]:
    """Settings with which the client runs no hook at all."""
    if target.client == "claude" and file.root.value.get("disableAllHooks") is True:
        yield f"`disableAllHooks` is set in {tilde(file.path)}, so no hook runs. Remove it."
    if target.client == "codex" and codex_trust.setting(target, "features", "hooks") is False:
        yield f"`features.hooks` is false in {tilde(codex_trust.config_file(target))}, so no hook runs. Remove it."


def _config(context: Context) -> Results:
    for problem in context.config.problems:
        yield "broken" if problem in context.user_config.problems else "note", problem
    if not context.config.problems:
        yield "ok", tilde(context.config.file)


def _target(target: Target, folder: Path, context: Context) -> Results:
    file = document.read(Path(target.path))
    file.check(target.client)
    target = rewrites.recalled(target, file, context.user_config)
    problems = [*_entry_problems(target, file, folder, context), *silencers(target, file)]
    if target.client == "codex" and (events := codex_trust.untrusted(target, file.root)):
        problems.append(f"Not trusted in {tilde(file.path)}: {', '.join(events)}. {codex_trust.REMEDY}")
    if target.client == "claude":
        root = context.project.root if context.project else Path(context.cwd)
        for path in {root / ".claude/settings.json", root / ".claude/settings.local.json"} - {file.path}:
            with suppress(HandrailError):  # the client drops only that file
                problems += sorted(silencers(target, document.read(path)))
    yield from (("broken", problem) for problem in problems)
    if not problems:
        yield "ok", f"{shapes.NAMES[target.client]} has every entry once in {tilde(file.path)}"


def _entry_problems(target: Target, file: Document, folder: Path, context: Context) -> Iterator[str]:
    wanted = {entry.identity: entry for entry in rewrites.wanted(target, context.user_config, folder)}
    present = [found.entry for found in entries.in_file(file.root) if not found.node.shadowed]
    times = Counter(entry.identity for entry in present)
    ours = [entry for entry in present if target.added and target.added.owns(entry)]
    if not ours:
        yield f"Handrail is not installed in {tilde(file.path)}. {_REINSTALL}"
        return
    for words, found in (
        ("Missing from", [entry for identity, entry in wanted.items() if not times[identity]]),
        ("Doubled in", [entry for entry in ours if times[entry.identity] > 1]),
        ("Out of date in", [entry for entry in ours if entry != wanted.get(entry.identity)]),
    ):
        if found:
            yield f"{words} {tilde(file.path)}: {', '.join(dict.fromkeys(each.event for each in found))}. {_REINSTALL}"


def _scripts(targets: list[Target], context: Context) -> Results:
    present = []
    for target in targets:
        with suppress(HandrailError):  # reported with that file
            present += [found.entry for found in entries.in_file(document.read(Path(target.path)).root)]
    failures = samples.failures(present)
    yield from (("broken", f"{failure} {_REINSTALL}") for failure in failures)
    if not failures and (scripts := {entry.script for entry in present} - {None}):
        yield "ok", f"{count(len(scripts), 'script')} answered a sample call"


def _command(context: Context) -> Results:
    stale = list(path_check.stale_parts(context))
    yield from (("note", line) for line in stale)
    if not stale:
        yield "ok", "the `handrail` on PATH matches the hooks"


def _state(context: Context) -> Results:
    state, path = context.state, context.state / database.NAME
    _try_writing(next(folder for folder in (state, *state.parents) if os.path.exists(folder)), path)
    if path.exists():
        if not database.is_sound(path) and (aside := database.set_aside(state)):
            raise HandrailError(
                f"{tilde(path)} was damaged. It is now kept as {aside.name}, and the next hook call starts a new one; "
                "the snapshots and the stream are untouched. Run `handrail doctor` again."
            )
        with Store(state, patience=LOCK_SECONDS).transaction():
            pass
    yield "ok", f"{tilde(state)} can be written"
    for aside in sorted(state.glob(f"{database.NAME}.damaged.*[0-9]")):
        yield (
            "note",
            f"An earlier database was damaged. `sqlite3 {entries.shell_word(aside)} .recover` reads what is left.",
        )


def _try_writing(folder: Path, database_file: Path) -> None:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(1 << 18))
            file.flush()
            os.fsync(file.fileno())
        if database_file.exists() and not os.access(database_file, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        remedy = f"Make it yours to write (`chmod -R u+w {entries.shell_word(folder)}`)"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            remedy = "The disk is full: free some space (`handrail snapshot prune` drops old snapshots)"
        elif error.errno == errno.EROFS:
            remedy = "Mount it writable"
        raise HandrailError(
            f"Cannot write {tilde(folder)} ({error.strerror}). {remedy}, or set `paths.state` to another folder."
        ) from error


def _switches(context: Context) -> Results:
    for feature in context.overrides:
        file = switches.file_for(context.state, feature)
        if feature == switches.ALL and not file.exists():
            yield "note", "HANDRAIL_OFF=1 turns every hook off. Unset it."
        elif feature == switches.ALL:
            yield "note", f"{tilde(file)} turns every hook off. Run `handrail on`."
        else:
            yield "note", f"{tilde(file)} turns {feature} off. Run `handrail on {feature}`."
    if not context.overrides:
        yield "ok", "no override file is in force"


def _worker(context: Context) -> Results:
    pids = worker_control.running(context.state)
    for pid in pids:
        with suppress(psutil.Error):
            if psutil.Process(pid).status() == psutil.STATUS_STOPPED:
                yield "note", f"The worker is suspended, which slows the hooks. Run `kill -CONT {pid}`."
            else:
                yield "ok", f"running as process {pid}"
    if not pids:
        wanted = context.config["worker.enabled"] and os.environ.get("HANDRAIL_WORKER") != "0"
        yield "ok", "not running; the next hook call starts it" if wanted else "turned off"


def _errors(context: Context) -> Results:
    log, since = context.state / faults.LOG, timestamp(time.time() - RECENT_HOURS * 3600)
    logged = re.findall(r"^(\d{4}-\S+Z) (\S+): (.*)", files.read_or_empty(log).decode(errors="replace"), re.MULTILINE)
    recent = [(step, summary) for moment, step, summary in logged if moment >= since]
    times = Counter(step for step, _ in recent)
    for step, summary in dict(recent).items():
        failed = f"{step} failed {count(times[step], 'time')} in {RECENT_HOURS} h, last with: {one_line(summary)}"
        yield "note", f"{failed} (traceback in {tilde(log)}; `handrail off FEATURE` stops it meanwhile)."
    if not recent:
        yield "ok", f"no step failed in the last {RECENT_HOURS} h"


def _formatters(context: Context) -> Results:
    chosen = context.config["format.formatters"]
    if context.project and (found := [name for name in formatters.suggest(context.project.root) if name not in chosen]):
        command = (
            f"handrail config set format.formatters {','.join([*context.user_config['format.formatters'], *found])}"
        )
        yield "note", f"This project configures {', '.join(found)}. To format after each edit, run `{command}`."
