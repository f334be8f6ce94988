"""What an install or uninstall did, or would do, in words."""

import sys
from collections.abc import Iterator
from pathlib import Path

from handrail import switches
from handrail.config import Config
from handrail.errors import HandrailError
from handrail.install import codex_trust, doctor, document, entries, launchers, layout, path_check
from handrail.install.plans import Plan
from handrail.install.rewrites import Rewrite
from handrail.text import count, duration, one_line, tilde


def changes(plan: Plan, config: Config) -> Iterator[tuple[str, str]]:
    """Each change as a verb and what it applies to."""
    for rewrite in (each for each in plan.rewrites if each.changes):
        verb = "create" if rewrite.old.content is None else "remove" if rewrite.new is None else "update"
        yield verb, tilde(rewrite.old.path) + (f" (backup: {tilde(rewrite.backup)})" if rewrite.backup else "")
    for verb, paths in (("write", list(plan.copies.write)), ("remove", plan.copies.remove)):
        scripts = [path for path in paths if path.name in launchers.script_names()]
        for folder in sorted({path.parent for path in scripts}):
            yield verb, f"{count(sum(path.parent == folder for path in scripts), 'hook script')} in {tilde(folder)}"
        yield from ((verb, tilde(path)) for path in paths if path not in scripts)
    if plan.new_config:
        yield "create", tilde(config.file)


def side_effects(plan: Plan) -> Iterator[str]:
    for path in plan.copies.left:
        if path.name != launchers.COMMAND:
            yield f"Left {tilde(path)} alone: it is your own version."
        elif path.resolve() != Path(sys.argv[0]).resolve():  # this very command is no news
            yield f"Left {tilde(path)} alone: another installer put it there."
    for rewrite in plan.rewrites:
        for entry in rewrite.moved:
            name = one_line(str(entry.handler.get("command") or entry.handler.get("tool") or entry.handler.get("type")))
            yield f"Your Codex {entry.event} hook `{name}` has moved up, so trust it again in Codex's /hooks."


def leftovers(plan: Plan) -> Iterator[str]:
    """What an uninstall cannot take: the person's own hooks around our scripts, and a package from another tool."""
    for rewrite in plan.rewrites:
        for entry in (found.entry for found in entries.in_file(rewrite.old.root) if not found.entry.script):
            command = str(entry.handler.get("command"))
            if any(f"/{name}" in command for name in launchers.script_names()):
                yield (
                    f"Your {entry.event} hook `{one_line(command)}` in {tilde(rewrite.old.path)} names a script of "
                    "Handrail's, and fails without it. Remove that hook."
                )
    if launchers.is_strangers(program := plan.folder / launchers.COMMAND):
        yield f"Remove {tilde(program)} with the tool that installed it: `pipx uninstall handrail`, or uv or pip."


def in_effect(config: Config) -> Iterator[str]:
    overrides = switches.in_force(config.state)
    off = [name for name in switches.FEATURES if {name, switches.ALL} & {*overrides} or not config[f"{name}.enabled"]]
    unset = [] if config["format.formatters"] or config["format.custom"] else ["format"]
    yield f"On: {', '.join(name for name in switches.FEATURES if name not in off + unset) or 'nothing'}."
    if by_config := [name for name in switches.FEATURES if not config[f"{name}.enabled"]]:
        yield f"Off in your config: {', '.join(by_config)}."
    marks = [switches.file_for(config.state, name) for name in overrides]
    names = [tilde(mark) if mark.exists() else "HANDRAIL_OFF=1" for mark in marks]
    yield f"Overrides in force: {', '.join(names)}. `handrail on` lifts the files." if names else "Overrides: none."
    if "idle" not in off:
        yield (
            f"After {duration(config['idle.wait'])} of quiet, the idle hook spends a model turn on the journal. "
            "`handrail off idle` turns that off."
        )


def to_do(plan: Plan) -> Iterator[str]:
    """What is left for the person."""
    if not layout.is_on_path(plan.folder):
        yield f"{tilde(plan.folder)} is not on PATH. {path_check.path_remedy(plan.folder)}"
    for rewrite in plan.rewrites:
        try:
            yield from _for_client(rewrite)
        except HandrailError as error:
            yield str(error)


def _for_client(rewrite: Rewrite) -> Iterator[str]:
    target = rewrite.target
    file = document.read(Path(target.path))
    yield from doctor.silencers(target, file)
    if target.client == "codex" and codex_trust.untrusted(target, file.root):
        yield f"The hooks in {tilde(file.path)} need your trust. {codex_trust.REMEDY}"
