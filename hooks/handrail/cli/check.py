"""`handrail check`: the protected-file and security rules, for files or for a commit."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from handrail import project
from handrail.cli.output import command_context, emit, json_option, warn
from handrail.context import Context
from handrail.edits import scan
from handrail.edits.versions import Repository
from handrail.errors import HandrailError
from handrail.files import within
from handrail.text import count, one_line

_PROTECTED = "is protected by `protect.paths`. Keep it out of git, or exempt it in `protect.extra_paths` with `!`."
_BATCH = 200


class Report(NamedTuple):
    path: str
    line: int | None
    rule: str
    message: str


@click.command("check")
@click.option("--staged", is_flag=True, help="Check only the lines that the next commit adds.")
@json_option
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[FILE]...")
def check(staged: bool, as_json: bool, paths: tuple[str, ...]) -> None:
    """Find protected files and security patterns, as the hooks do.

    With no FILE it checks the current folder, less what git ignores. It exits 1 if it finds anything.
    """
    context = command_context()
    reports = list(_staged(paths, context) if staged else _on_disk(paths or (".",), context))
    lines = [
        f"{one_line(each.path, 4096)}{f':{each.line}' if each.line else ''} ({each.rule}) {each.message}"
        for each in reports
    ]
    total = f"{count(len(reports), 'finding')}." if reports else "No findings."
    if any(report.line for report in reports):
        total += " To accept a line, add a `handrail: ignore` comment to it."
    emit(as_json, [report._asdict() for report in reports], [*lines, total])
    sys.exit(bool(reports))


def _on_disk(paths: Iterable[str], context: Context) -> Iterator[Report]:
    for file in dict.fromkeys(file for path in paths for file in _files(path, context)):
        if _is_protected(file, context):
            yield Report(_shown(file, context), None, "protected", _PROTECTED)
        elif name := _searched(file, context):
            yield from _reports(file, scan.whole(context.config, name, scan.decode(Path(file).read_bytes())), context)


def _files(path: str, context: Context) -> list[str]:
    if not os.path.exists(path):
        raise HandrailError(f"There is no file {path}.")
    real = Path(os.path.realpath(path))
    if not real.is_dir():
        return [_absolute(path)] if real.is_file() else []
    if (around := project.find(str(real), context.state)) and (around.root / ".git").exists():
        below = [real / name for name in Repository(real).paths()]
    else:
        below = [file for file in real.rglob("*") if ".git" not in file.relative_to(real).parts]
    return sorted(str(file) for file in below if file.is_file() and not file.is_symlink())


def _staged(paths: Iterable[str], context: Context) -> Iterator[Report]:
    if not (context.project and (context.project.root / ".git").exists()):
        raise HandrailError(f"{context.cwd} is not in a git repository. Run `handrail check FILE...` instead.")
    root, chosen = context.project.root, {_absolute(path) for path in paths}
    repository, searched = Repository(root), []
    for entry in repository.staged():
        file = root / entry.path
        if not entry.blob or (chosen and chosen.isdisjoint(map(str, (file, *file.parents)))):
            continue
        if _is_protected(str(file), context):
            yield Report(_shown(str(file), context), None, "protected", _PROTECTED)
        elif _searched(str(file), context):
            searched.append(entry)
    merged = repository.being_merged()
    for start in range(0, len(searched), _BATCH):
        batch = searched[start : start + _BATCH]
        columns = [[str(entry.blob) for entry in batch], [entry.earlier for entry in batch]]
        columns += [[f"{head}:{entry.path}" for entry in batch] for head in merged]
        for entry, text, *earlier in zip(batch, *map(repository.texts, columns), strict=True):
            found = scan.new_to_all(context.config, entry.path, earlier, text)
            yield from _reports(str(root / entry.path), found, context)


def _absolute(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def _is_protected(file: str, context: Context) -> bool:
    return context.enabled("protect") and context.protected.is_listed(file)


def _searched(file: str, context: Context) -> str | None:
    """Its path as the settings name it, unless they leave it out or it is too large."""
    name = (context.project and context.project.relative(file)) or _shown(file, context)
    if not (context.enabled("security") and scan.covers(context.config, name)):
        return None
    if os.path.isfile(file) and os.path.getsize(file) > scan.MAX_BYTES:
        warn(f"{_shown(file, context)} is over {scan.MAX_BYTES >> 20} MB, so it is not searched.")
        return None
    return name


def _shown(file: str, context: Context) -> str:
    inside = within(file, str(context.project.root) if context.project else context.cwd)
    return os.path.relpath(file) if inside else file


def _reports(file: str, found: Iterable[scan.Finding], context: Context) -> list[Report]:
    return [Report(_shown(file, context), finding.line, finding.rule, finding.message) for finding in found]
