"""The wait at a session's first change, and the cost of a content id, beside `git status`.

python -m tests.bench.snapshots [FILES...]
"""

import itertools
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from handrail.context import Context
from handrail.snapshots import catalog, upkeep
from handrail.trees.identity import content_id
from tests.support import Hooks, git, make_repository, scrubbed

FILES_PER_FOLDER = 20
TOTAL_BYTES = 150 << 20
MAX_FILE_BYTES = 7500


def build(root, files):
    """A packed repository with ten changed and ten untracked files."""
    make_repository(root)
    chance, size = random.Random(1), min(TOTAL_BYTES // files, MAX_FILE_BYTES)
    paths = [root / f"p{n // 1000}/m{n // FILES_PER_FOLDER}/file{n}.txt" for n in range(files)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(chance.randbytes(size // 2).hex())
    time.sleep(1)
    git(root, "-c", "core.bigFileThreshold=1", "-c", "pack.compression=0", "add", ".")
    git(root, "-c", "gc.auto=0", "commit", "-qm", "Files")
    for path in chance.sample(paths, 10):
        path.write_text("changed")
        path.with_suffix(".new").write_text("untracked")
    time.sleep(2)
    git(root, "status")


def timed(job):
    started = time.perf_counter()
    job()
    return (time.perf_counter() - started) * 1000


def measure(home, files):
    root, sessions = home / "project", (f"s{n}" for n in itertools.count())
    build(root, files)
    os.chdir(root)
    hooks, complete = Hooks(home, root), []

    def warm():
        upkeep.warm(None, Context(deadline=time.monotonic() + 1800))

    def first_call():
        wait = timed(lambda: hooks.before_shell("ls", session_id=next(sessions)))
        complete.append(catalog.latest(Context()).complete)
        return wait

    def identify():
        return timed(lambda: content_id(root, hooks.state, 600))

    def unwarmed(job):
        for name in ("snapshots", "trees"):
            shutil.rmtree(hooks.state / name, ignore_errors=True)
        return job()

    def after_an_edit(job):
        (root / "a.txt").write_text(next(sessions))
        return job()

    cold = {
        "first change, unwarmed": lambda: unwarmed(first_call),
        "content id, unwarmed": lambda: unwarmed(identify),
        "warm-up (background)": lambda: unwarmed(lambda: timed(warm)),
    }
    warmed = {
        "git status": lambda: timed(lambda: git(root, "status", "--porcelain")),
        "first change, warmed": lambda: after_an_edit(first_call),
        "content id, warmed": lambda: after_an_edit(identify),
        "later call": lambda: timed(lambda: hooks.before_shell("ls", session_id="usual")),
    }
    hooks.before_shell("ls", session_id="usual")
    times = {}
    for jobs, rounds in ((cold, 3 if files < 100_000 else 1), (warmed, 15 if files < 100_000 else 5)):
        for _, (name, job) in itertools.product(range(rounds), jobs.items()):
            times.setdefault(name, []).append(job())
    medians = {name: statistics.median(times[name]) for name in [*warmed, *cold]}
    print(f"{files:,} files; {complete.count(False)} of {len(complete)} checkpoints incomplete")
    for name, median in medians.items():
        print(f"  {name:24}{median:9.1f} ms {median / medians['git status']:6.1f}x")


def main():
    for name in scrubbed():
        del os.environ[name]
    for files in map(int, sys.argv[1:] or (2000, 20_000, 200_000)):
        with tempfile.TemporaryDirectory() as home:
            os.environ["HOME"] = home
            measure(Path(home).resolve(), files)


if __name__ == "__main__":
    main()
