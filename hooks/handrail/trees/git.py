"""Running git so that it writes nothing to a project and runs none of its programs."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from handrail import files
from handrail.errors import HandrailError
from handrail.text import one_line

if TYPE_CHECKING:
    from handrail.process import Finished

Result = TypeVar("Result")
_SAFE = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_REPLACE_OBJECTS": "1"}
_NO_CONFIG = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull}
_INHERITED = ("PATH", "HOME", "XDG_CONFIG_HOME", "LD_LIBRARY_PATH", "DEVELOPER_DIR")
# Snapshots' refs are read as files, so even a `git gc` by hand must leave them unpacked.
_CONFIG = b"[core]\n\trepositoryformatversion = 0\n\tbare = true\n[gc]\n\tauto = 0\n\tpackRefs = false\n"


class GitError(HandrailError):
    pass


class OutOfTime(HandrailError):
    def __init__(self) -> None:
        super().__init__("The files could not be read in time.")


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise OutOfTime


def run(
    git_dir: Path,
    *args: str,
    work_tree: Path | None = None,
    index: Path | None = None,
    stdin: bytes = b"",
    deadline: float = float("inf"),
    user_config: bool = False,
    ok: Sequence[int] = (0,),
) -> "Finished":
    """The user's config is read only on request, since it has a say in what is ignored. GIT_* never is."""
    from handrail import process

    env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _SAFE | {"GIT_DIR": str(git_dir)}
    env |= {} if user_config else _NO_CONFIG
    env |= {name: str(path) for name, path in (("GIT_WORK_TREE", work_tree), ("GIT_INDEX_FILE", index)) if path}
    argv = ["git", "-c", "core.fsmonitor=", *args]
    try:
        done = process.run(argv, cwd=work_tree or git_dir, timeout=deadline - time.monotonic(), stdin=stdin, env=env)
    except (FileNotFoundError, PermissionError) as error:
        raise GitError(f"Cannot run git: {error}. Check that git is installed and on PATH.") from error
    if done.status is None:
        raise OutOfTime
    if done.status not in ok:
        raise GitError(f"git failed in {work_tree or git_dir}: {one_line(os.fsdecode(done.stderr))}")
    return done


@contextmanager
def meanwhile(job: Callable[[], Result]) -> Iterator[list[Result]]:
    """Run a program beside the block. Afterwards the list has its result, or is empty if it failed."""
    import threading

    result: list[Result] = []

    def work() -> None:
        try:
            result.append(job())
        except (GitError, OutOfTime):
            return

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield result
    finally:
        thread.join()


def bare(folder: Path) -> Path:
    """Make the folder a bare repository, unless it is one. Parallel and killed attempts do no harm."""
    if not (folder / "HEAD").exists():
        for name in ("objects", "refs"):
            files.private_folder(folder / name)
        files.replace(folder / "config", _CONFIG)
        files.replace(folder / "HEAD", b"ref: refs/heads/main\n")
    return folder


def split(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def sizes(git_dir: Path, oids: Sequence[bytes], deadline: float = float("inf")) -> list[int]:
    """The size of each object, or -1 if it is missing."""
    wanted = "".join(f"{oid.hex()}\n" for oid in oids).encode()
    done = run(git_dir, "cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=wanted, deadline=deadline)
    return [int(line) if line.isdigit() else -1 for line in done.stdout.splitlines()]
