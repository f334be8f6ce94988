"""The change to each client's hooks file: working it out, and writing all of them or none."""

import difflib
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from handrail import files
from handrail.config import Config
from handrail.errors import HandrailError
from handrail.install import backups, document, entries, extras, jsontext, merge
from handrail.install.document import Document
from handrail.install.entries import Entry
from handrail.install.merge import Added
from handrail.install.receipt import Target
from handrail.text import tilde


@dataclass
class Rewrite:
    target: Target
    """With what is known once the change is made."""
    before: Added
    old: Document
    new: bytes | None
    moved: list[Entry]
    """Other people's Codex hooks that change position, and so lose their trust."""
    backup: Path | None = None

    @property
    def changes(self) -> bool:
        return self.new != self.old.content

    @property
    def real_path(self) -> Path:
        return Path(os.path.realpath(self.old.path))

    def diff(self) -> Iterator[str]:
        old, new = ((content or b"").decode().splitlines() for content in (self.old.content, self.new))
        return difflib.unified_diff(old, new, tilde(self.old.path), tilde(self.old.path), lineterm="")


def wanted(target: Target, config: Config, folder: Path) -> list[Entry]:
    return entries.from_manifest(target.client, folder) + extras.declared(config, target.client)


def to_install(target: Target, config: Config, folder: Path) -> Rewrite:
    old, ours = document.read(Path(target.path)), wanted(target, config, folder)
    shape = [(("hooks",), dict, "an object"), *((("hooks", entry.event), list, "an array") for entry in ours)]
    for path, kind, words in shape:
        if (node := old.root.find(*path)) and not isinstance(node.value, kind):
            raise old.refusal(node, f"it must be {words}")
    old.check(target.client)
    rewrite, root = _merged(recalled(target, old, config), old, ours, _defaults(target, config))
    try:
        old.check(target.client, root)
    except HandrailError as error:
        raise HandrailError(f"With `install.settings_defaults` from {tilde(config.file)}: {error}") from error
    if old.content is None or old.blank is not None:
        rewrite.target = replace(rewrite.target, created=old.content is None, blank=old.blank)
    return _writable(rewrite)


def to_uninstall(target: Target, config: Config) -> Rewrite:
    old = document.read(Path(target.path))
    target = recalled(target, old, config)
    rewrite, root = _merged(target, old, [], {})
    if root.text == old.root.text:
        rewrite.new = old.content
    elif not root.items and target.blank is not None:
        rewrite.new = target.blank.encode()
    elif not root.items and target.created and not old.path.is_symlink():  # a link would be left dangling
        rewrite.new = None
    return _writable(rewrite)


def recalled(target: Target, current: Document, config: Config) -> Target:
    """If the file has our scripts but no receipt, work one out from the config and the last backup without them."""
    if target.added is not None or not _is_wired(current):
        return replace(target, added=target.added or Added())
    declared: list[Entry] = []
    with suppress(HandrailError):
        declared = extras.declared(config, target.client)
    for backup in reversed(backups.listed(config.state, current.path)):
        with suppress(HandrailError):
            if not _is_wired(original := document.read(backup)):
                ours = entries.from_manifest(target.client, config.bin) + declared
                added = merge.merge(original.root.text, ours, _defaults(target, config), Added())[1]
                return replace(target, added=added, blank=original.blank)
    # A file that was there before the first install has such a backup.
    return replace(target, added=Added([entry.identity for entry in declared]), created=True)


def commit(rewrites: Sequence[Rewrite], config: Config) -> bool:
    """False, with no file changed, if a client wrote to one meanwhile."""
    changing = [each for each in rewrites if each.changes]
    drafts = [each.real_path.with_name(f".{each.real_path.name}.handrail-new") for each in changing]
    try:
        # Whatever is slow or can fail comes first, so that only renames follow the last look at the files.
        for rewrite, draft in zip(changing, drafts, strict=True):
            _prepare(rewrite, draft, config)
        if any(document.content_of(each.old.path) != each.old.content for each in changing):
            return False
        for rewrite, draft in zip(changing, drafts, strict=True):
            if rewrite.new is None:
                rewrite.real_path.unlink()
            else:
                draft.replace(rewrite.real_path)
        return True
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _prepare(rewrite: Rewrite, draft: Path, config: Config) -> None:
    if rewrite.old.content is None:
        files.replace(draft, rewrite.new or b"")
        return
    rewrite.backup = backups.save(config.state, rewrite.old.path, rewrite.old.content, config["install.keep_backups"])
    status = rewrite.real_path.stat()
    files.replace(draft, rewrite.new or b"", stat.S_IMODE(status.st_mode))
    with suppress(PermissionError):
        os.chown(draft, status.st_uid, status.st_gid)


def _merged(
    target: Target, old: Document, ours: list[Entry], defaults: dict[str, Any]
) -> tuple[Rewrite, jsontext.Node]:
    before = target.added or Added()
    text, added = merge.merge(old.root.text, ours, defaults, before)
    moved = merge.moved(old.root.text, text, before | added) if target.client == "codex" else []
    return Rewrite(replace(target, added=added), before, old, (old.bom + text).encode(), moved), jsontext.parse(text)


def _defaults(target: Target, config: Config) -> dict[str, Any]:
    table: dict[str, Any] = config["install.settings_defaults"]
    if "hooks" in table or not extras.is_json(table):
        raise HandrailError(
            f"{tilde(config.file)}: `install.settings_defaults` can hold neither dates nor `hooks`, which go under "
            "[[hooks]]. Run `handrail config edit`."
        )
    return table if target.client == "claude" else {}


def _is_wired(file: Document) -> bool:
    return any(found.entry.script for found in entries.in_file(file.root))


def _writable(rewrite: Rewrite) -> Rewrite:
    if rewrite.changes:
        require_writable(rewrite.real_path)
    return rewrite


def require_writable(file: Path) -> None:
    """The mode is asked as well, because root may write to a file that its owner made read-only."""
    folder = next(folder for folder in file.parents if folder.exists())
    if not folder.is_dir():
        raise HandrailError(f"{tilde(folder)} is not a folder, so {tilde(file)} cannot be written. Move it away.")
    for path in (file, folder):
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise HandrailError(f"{tilde(path)} is read-only. {_unlocking(path)}")


def _unlocking(path: Path) -> str:
    if os.geteuid() in (0, path.stat().st_uid) and not os.statvfs(path).f_flag & os.ST_RDONLY:
        return f"Make it writable: chmod u+w {entries.shell_word(path)}"
    return (
        "It is another user's, or on a read-only disk. Make it yours or, if a tool such as Home Manager generates it, "
        "name the file or folder that it is made from with `--settings`, `--hooks-json` or `--bin`."
    )
