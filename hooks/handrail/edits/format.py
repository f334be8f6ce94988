"""Format the files that a tool call just changed."""

import os
import shlex
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from handrail import changes, files, globs, targets
from handrail.context import Context
from handrail.edits import formatters, programs
from handrail.edits.formatters import Formatter
from handrail.edits.programs import ProgramError
from handrail.events import AfterTool, Reply
from handrail.faults import tell_once
from handrail.text import one_line

MAX_BYTES = 4 << 20
MAX_NAMED = 20


def run(event: AfterTool, context: Context) -> Reply | None:
    config = context.config
    if not (context.changed and (config["format.formatters"] or config["format.custom"]) and context.project):
        return None
    root, reply, rewritten = context.project.root, Reply(), []
    deadline = time.monotonic() + min(config["format.timeout"], context.remaining() - programs.RESERVE)
    for path, formatter in _jobs(context, root, deadline):
        name = os.path.basename(formatter.run[0])
        if context.dry_run:
            reply += Reply(notice=f"[handrail] Would format {path}: {shlex.join(_arguments(formatter, root, path))}")
            continue
        try:
            if _format(formatter, root, path, deadline):
                rewritten.append(f"{one_line(path)} ({name})")
                context.record("formatted", summary=context.clip(f"{name} reformatted {path}", 200), path=path)
        except ProgramError as error:
            problem = one_line(context.clip(str(error), 300), 300)
            message = f"{one_line(path)} was left as it was: {name} {problem}. The settings are under [format]."
            reply += tell_once(message, context, key=f"format {name} {problem.split()[0]}")
            if time.monotonic() >= deadline:
                break
    if rewritten:
        more = f" and {len(rewritten) - MAX_NAMED} more" if len(rewritten) > MAX_NAMED else ""
        listed = ", ".join(rewritten[:MAX_NAMED]) + more
        reply += Reply(context=f"[handrail] Reformatted {listed}. Read the new text before you edit those lines again.")
    return reply


def _jobs(context: Context, root: Path, deadline: float) -> Iterator[tuple[str, Formatter]]:
    """Each changed file that has a formatter, by its path from the root."""
    written = (path for path, target in changes.in_project(context.changed, context).items() if not target.deletes)
    jobs = {path: formatter for path in written if (formatter := _formatter(context, root, path))}
    if jobs:
        authored, ignored = _authored(context), _ignored(root, list(jobs), deadline)
        for path, formatter in jobs.items():
            file = str(root / path)
            if file in authored and path not in ignored and _is_source(file) and not context.protected.why(file):
                yield path, formatter


def _formatter(context: Context, root: Path, path: str) -> Formatter | None:
    for custom in reversed(context.config["format.custom"]):  # a project's entries follow the user's
        if globs.matcher(custom["path"])(path):
            named = any("{file}" in word or "{path}" in word for word in custom["run"])
            return Formatter(custom["run"] if named else [*custom["run"], "{file}"], [custom["path"]])
    name = formatters.choose(context.config["format.formatters"], root / path, root)
    return formatters.prepare(name, root / path, root) if name else None


def _authored(context: Context) -> set[str]:
    """The targets that got new text. Formatting after `git restore` would undo the restore."""
    if context.script is None:
        return {target.path for target in context.changed}
    writes = (write for write in context.script.writes if write.kind == "write")
    own = (write for write in writes if not (write.command and write.command.program in ("git", "touch", "ln")))
    return {os.path.realpath(path) for write in own for path in targets.paths_of(write)}


def _ignored(root: Path, paths: list[str], deadline: float) -> set[str]:
    """What git ignores. Most formatters apply .gitignore only when they search a folder."""
    from handrail import process

    if not (root / ".git").exists():
        return set()
    argv, names = ["git", "check-ignore", "-z", "--stdin"], os.fsencode("\0".join(f"./{path}" for path in paths))
    done = process.run(argv, cwd=root, timeout=deadline - time.monotonic(), stdin=names)
    return {name.removeprefix("./") for name in os.fsdecode(done.stdout).split("\0")}


def _is_source(file: str) -> bool:
    return os.path.isfile(file) and not os.path.islink(file) and os.access(file, os.R_OK | os.W_OK)


def _arguments(formatter: Formatter, root: Path, path: str) -> list[str]:
    values = {"file": str(root / path), "path": f"./{path}", "project": str(root)}
    return [programs.fill(word, values) for word in formatter.run]


def _format(formatter: Formatter, root: Path, path: str, deadline: float) -> bool:
    """True if the file changed. Whatever goes wrong, it keeps the content that it had."""
    file = root / path
    status = file.stat()
    if status.st_size > MAX_BYTES:
        raise ProgramError(f"gets no file over {MAX_BYTES >> 20} MB")
    name, *arguments = _arguments(formatter, root, path)
    argv = [programs.locate(name, file.parent, root), *arguments]
    folder, before = formatters.working_folder(formatter, file, root), file.read_bytes()
    if formatter.filters:
        after = _output(argv, folder, deadline, file)
        # A formatter prints nothing for a file that it ignores, and someone else may have saved meanwhile.
        if not after or after == before or files.read_or_empty(file) != before:
            return False
        _save(file, after, status)
        return True
    sound = False
    try:
        _output(argv, folder, deadline, None)
        if before.strip() and not files.read_or_empty(file).strip():
            raise ProgramError("emptied the file")
        sound = True
    finally:
        if not sound and files.read_or_empty(file) != before:
            _save(file, before, status)
    return files.read_or_empty(file) != before


def _output(argv: list[str], folder: Path, deadline: float, feed: Path | None) -> bytes:
    done = programs.execute(argv, folder, deadline - time.monotonic(), feed)
    if done.status:
        said = (done.stderr or done.stdout).decode("utf-8", "replace").strip()
        raise ProgramError(f"failed ({said or f'exit {done.status}'})")
    return done.stdout


def _save(file: Path, content: bytes, status: os.stat_result) -> None:
    if status.st_nlink > 1 or (status.st_uid, status.st_gid) != (os.geteuid(), os.getegid()):
        file.write_bytes(content)  # a new file would lose the links or the owner
    else:
        files.replace(file, content, stat.S_IMODE(status.st_mode))
