"""The files that the installer puts in place: the scripts, the command, the reviewer subagent and the skill."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from handrail import files, manifest
from handrail.errors import HandrailError
from handrail.install import launchers
from handrail.install.rewrites import require_writable
from handrail.text import tilde

_PROGRAM, _TEXT = 0o755, 0o644


@dataclass
class Copies:
    write: dict[Path, bytes] = field(default_factory=dict)
    remove: list[Path] = field(default_factory=list)
    left: list[Path] = field(default_factory=list)
    """Edited by the user, or never ours."""
    digests: dict[str, str] = field(default_factory=dict)
    """For the receipt."""

    def put(self) -> None:
        for path, content in self.write.items():
            files.replace(path.resolve(), content, _PROGRAM if _is_program(path) else _TEXT)

    def clear(self) -> None:
        for path in self.remove:
            path.unlink(missing_ok=True)


def shipped(folders: Iterable[Path], homes: Iterable[str], state: Path) -> dict[Path, bytes]:
    """What belongs in these bin folders and Claude Code homes."""
    programs = {f"handrail-{script}": launchers.hook_script(script, state) for script in manifest.scripts()}
    programs[launchers.COMMAND] = launchers.command()
    found = {folder / name: content for folder in folders for name, content in programs.items()}
    texts = sorted(path for kind in ("agents", "skills") for path in (files.DATA / kind).rglob("*") if path.is_file())
    return found | {Path(home) / path.relative_to(files.DATA): path.read_bytes() for home in homes for path in texts}


def plan(wanted: dict[Path, bytes], unwanted: dict[Path, bytes], recorded: dict[str, str]) -> Copies:
    """`unwanted` is what an install without a receipt may have left; `recorded` is what a receipt lists."""
    copies = Copies()
    for path, content in wanted.items():
        if not os.path.lexists(path) or _is_untouched(path, content, recorded):
            copies.digests[str(path)] = _digest(content)
            if files.read_or_empty(path) != content or (_is_program(path) and not os.access(path, os.X_OK)):
                require_writable(path.resolve().with_name(f".{path.name}"))
                copies.write[path] = content
        elif path.name in launchers.script_names():
            raise HandrailError(f"{tilde(path)} is not Handrail's. Move it away, or choose a folder with `--bin`.")
        else:
            copies.left.append(path)
            copies.digests |= {name: recorded[name] for name in recorded.keys() & {str(path)}}
    kept = set(map(os.path.realpath, wanted))  # an old bin folder may be a link to the new one
    for path in sorted({*unwanted, *map(Path, recorded)}):
        if os.path.lexists(path) and os.path.realpath(path) not in kept:
            if _is_untouched(path, unwanted.get(path), recorded):
                copies.remove.append(path)
            elif str(path) in recorded:
                copies.left.append(path)
    return copies


def _is_program(path: Path) -> bool:
    return path.name in (launchers.COMMAND, *launchers.script_names())


def _is_untouched(path: Path, content: bytes | None, recorded: dict[str, str]) -> bool:
    """A link counts if it leads to just what we wrote: a dotfile manager has adopted that file."""
    if not path.is_file():
        return False
    if _is_program(path) and not path.is_symlink():
        return launchers.is_ours(path)
    present = path.read_bytes()
    return present == content or _digest(present) == recorded.get(str(path))


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
