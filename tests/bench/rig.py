"""A scratch home with Handrail installed, and timing by interleaved runs and medians."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from handrail.store import database
from tests.support import ROOT, Hooks, end_processes, make_repository, scrubbed


class Installed(Hooks):
    def script(self, name):
        return self.home / ".local/bin" / f"handrail-{name}"

    @property
    def command(self):
        return self.home / ".local/bin/handrail"

    def call(self, name, script, env=None, **fields):
        """A function that times one call of the installed script. Fields that are functions get the run's number."""
        numbers = iter(range(10**9))

        def once():
            number = next(numbers)
            chosen = {key: value(number) if callable(value) else value for key, value in fields.items()}
            payload = self.payload(name, tool_use_id=f"toolu_{time.time_ns()}", **chosen)
            return seconds([self.script(script)], json.dumps(payload).encode(), env)

        return once


@contextmanager
def installed():
    """This process moves to a scratch home, where ./install.py has run, and into a small repository."""
    saved, folder = dict(os.environ), os.getcwd()
    with tempfile.TemporaryDirectory(prefix="handrail-bench-") as scratch:
        home = Path(scratch).resolve()
        for name in [*scrubbed(), "PYTHONDONTWRITEBYTECODE"]:
            os.environ.pop(name, None)
        os.environ.update(HOME=str(home), PATH=f"{home}/bin:{home}/.local/bin:{saved['PATH']}")
        try:
            subprocess.run([sys.executable, ROOT / "install.py"], check=True, stdout=subprocess.DEVNULL)
            os.chdir(make_repository(home / "project"))
            yield Installed(home, home / "project")
        finally:
            database.close()
            end_processes(home)
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(saved)


def seconds(argv, stdin=b"", env=None):
    """How long a program takes from its start to its exit. It must succeed."""
    environ = os.environ | (env or {})
    started = time.perf_counter()
    done = subprocess.run(argv, input=stdin, env=environ, capture_output=True)
    elapsed = time.perf_counter() - started
    assert done.returncode == 0, (argv, done.stdout, done.stderr)
    return elapsed


def medians(cases, runs):
    """Each case's median in milliseconds. A case is a function that returns seconds. The first round is dropped."""
    samples = {name: [] for name in cases}
    order = random.Random(0)
    for _ in range(runs + 1):
        for name, case in order.sample(list(cases.items()), len(cases)):
            samples[name].append(case())
            time.sleep(0.005)
    return {name: statistics.median(times[1:]) * 1000 for name, times in samples.items()}


def show(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(
            "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
