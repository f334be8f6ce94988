"""Running a program that the user's config names."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.errors import HandrailError

if TYPE_CHECKING:
    from handrail.process import Finished

RESERVE = 0.5
"""Seconds of a hook call that a program leaves for the steps after it."""
MAX_OUTPUT = 16 << 20
_LOCAL_BINS = (".venv/bin", "venv/bin", "node_modules/.bin")


class ProgramError(HandrailError):
    """Its text follows the program's name: "is not installed"."""


def fill(template: str, values: Mapping[str, str]) -> str:
    """Replace the placeholders, in one pass so that a value is never read as one. Other braces stay."""
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)


def upward(folder: Path, root: Path) -> list[Path]:
    """The folder and those above it as far as the root. For a folder outside the root, the root alone."""
    return [*(each for each in (folder, *folder.parents) if root in each.parents), root]


def locate(name: str, folder: Path, root: Path) -> str:
    """A path is taken from the root. A bare name is the project's own install nearest the folder, or else on PATH."""
    if "/" in name:
        found = shutil.which(root / os.path.expanduser(name))
    else:
        local = (str(each / bins) for each in upward(folder, root) for bins in _LOCAL_BINS)
        found = next(filter(None, (shutil.which(f"{bins}/{name}") for bins in local)), None) or shutil.which(name)
    if not found:
        raise ProgramError("is not installed in the project or on PATH")
    return os.path.abspath(found)


def execute(argv: Sequence[str], cwd: Path, seconds: float, feed: Path | None = None) -> "Finished":
    """Run it to its end, with the file `feed` as its input, or raise ProgramError."""
    from handrail import process

    if seconds <= 0:
        raise ProgramError("ran out of time")
    if feed:
        argv = ["/bin/sh", "-c", 'exec "$@" <"$0"', str(feed), *argv]
    # Left alone, rustup's rustfmt downloads the toolchain that a project pins.
    env = os.environ | {"RUSTUP_AUTO_INSTALL": "0", "NO_COLOR": "1"}
    try:
        done = process.run(argv, cwd=cwd, timeout=seconds, env=env, max_output=MAX_OUTPUT, untrusted=True)
    except (OSError, ValueError) as error:
        raise ProgramError(f"could not be started ({error})") from error
    if done.status is None:
        flooded = len(done.stdout) + len(done.stderr) >= MAX_OUTPUT
        raise ProgramError(f"printed over {MAX_OUTPUT >> 20} MB" if flooded else "ran out of time")
    return done
