"""At session start: do the `handrail` on PATH, the hooks, the installed entries and the database belong together?"""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from handrail import __version__, files
from handrail.context import Context
from handrail.events import Reply, SessionStart
from handrail.install import launchers, layout, receipt
from handrail.install.entries import shell_word
from handrail.store import database
from handrail.text import one_line, tilde

PROBE_SECONDS = 1.0
PROBE_BYTES = 1024


def check(event: SessionStart, context: Context) -> Reply | None:
    if event.source in ("clear", "compact"):
        return None
    return Reply(notice="\n".join(f"[handrail] {one_line(line, 600)}" for line in stale_parts(context)))


def stale_parts(context: Context) -> Iterator[str]:
    """Each stale part, with its remedy."""
    installed = receipt.load(context.state)
    folder = layout.bin_folder(layout.Options(), context.user_config, installed)
    search = _safe_path(context)
    found = shutil.which(launchers.COMMAND, path=search)
    if found and not _is_in_project(found, context):
        yield from _compare(Path(found), _version_of(Path(found), search), folder, context)
    elif not shutil.which(launchers.COMMAND):
        yield f"The `handrail` command is not on PATH, so agents cannot run it. {path_remedy(folder)}"
    if installed.version and installed.manifest != receipt.manifest_digest():
        yield f"The installed entries and files are another version's ({installed.version}). Run `handrail install`."


def path_remedy(folder: Path) -> str:
    if layout.is_on_path(folder):
        return "Run the installer again."
    word = re.sub("^~", '"$HOME"', shell_word(folder))  # fish expands no ~ after =
    return f'Add this to your shell\'s profile: export PATH={word}:"$PATH"'


def _compare(program: Path, version: str | None, folder: Path, context: Context) -> Iterator[str]:
    where = f"The `handrail` on PATH ({tilde(program)})"
    ours = folder / launchers.COMMAND
    remedy = "Upgrade or remove it."
    if launchers.is_ours(ours):
        remedy = "Run the installer again." if ours == program else f"Remove it, or put {tilde(folder)} first on PATH."
    if version is None:
        yield f"{where} did not give its version: it fails, or takes over {PROBE_SECONDS:.0f} s. {remedy}"
    elif _number(version) < _number(__version__):
        yield f"{where} is {version}, older than the hooks ({__version__}). {remedy}"
    elif _number(version) > _number(__version__):
        newer = f"{'the database and ' * _database_is_newer(context)}the `handrail` on PATH ({version})"
        yield f"The hooks ({__version__}) are older than {newer}. Run `handrail install`."


def _database_is_newer(context: Context) -> bool:
    try:
        with closing(sqlite3.connect(f"{(context.state / database.NAME).as_uri()}?mode=ro", uri=True, timeout=0)) as db:
            return bool(db.execute("PRAGMA user_version").fetchone()[0] > database.VERSION)
    except sqlite3.Error:
        return False


def _version_of(program: Path, search: str) -> str | None:
    if launchers.head(program) == launchers.command():
        return __version__  # it runs this very code, and on a busy machine a probe would only raise a false alarm
    from handrail import process

    argv, env = [str(program), "--version"], os.environ | {"PATH": search}
    done = process.run(argv, cwd="/", timeout=PROBE_SECONDS, env=env, max_output=PROBE_BYTES, untrusted=True)
    said = re.fullmatch(rb"handrail (\d{1,9}\.\d{1,9}\.\d{1,9}[\w.+-]{0,30})\s*", done.stdout)
    return said[1].decode() if said and done.status == 0 else None


def _number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _safe_path(context: Context) -> str:
    """PATH without what a project could have planted, which a `#!/usr/bin/env` line would also search."""
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
    return os.pathsep.join(folder for folder in folders if not _is_in_project(folder, context))


def _is_in_project(path: str, context: Context) -> bool:
    root = str(context.project.root) if context.project else os.path.realpath(context.cwd)
    if files.within(os.path.realpath(os.path.expanduser("~")), root):
        return False
    return any(files.within(name, root) for name in (os.path.normpath(path), os.path.realpath(path)))
