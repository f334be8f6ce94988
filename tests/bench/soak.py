"""16 sessions call the hooks while the worker is killed and stopped, the config edited and the installer re-run.

Usage: python -m tests.bench.soak [CALLS]
"""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from handrail import config, files, manifest, worker_control
from tests.bench.rig import installed
from tests.support import processes_of, wait_for

SESSIONS = 16
CYCLE = 4


def session(rig, name, cycles):
    """Returns the slowest call's seconds, and what went wrong."""
    slowest, faults = 0, Counter()
    for number in range(cycles):
        file = {"file_path": f"{rig.project}/{name}-{number}.txt", "content": "x"}
        for recording, tool_input, expected in (
            ("PreToolUse.write", file, None),
            ("PostToolUse.write", file, None),
            ("PreToolUse.bash", {"command": "ls"}, None),
            ("PreToolUse.bash", {"command": f"systemctl restart {name}-{number}"}, "deny"),
        ):
            started = time.monotonic()
            output = rig.run(f"claude/{recording}", session_id=name, tool_input=tool_input, tool_use_id=str(started))
            slowest = max(slowest, time.monotonic() - started)
            if (output.status, output.decision, output.notice) != (0, expected, ""):
                faults[f"{recording}: {output.status} {output.decision} {output.notice}"] += 1
    return slowest, faults


def disturb(rig, done):
    chance, struck = random.Random(1), Counter()
    while not done.wait(chance.uniform(0.1, 0.8)):
        action = chance.choice(["kill"] * 4 + ["stop"] * 2 + ["config", "install"])
        struck[action] += 1
        if action == "install":
            subprocess.run([rig.command, "install"], check=True, stdout=subprocess.DEVNULL)
        elif action == "config":
            files.replace(config.user_file(), f"[gate]\ngo_minutes = {chance.randint(1, 99)}\n".encode())
        else:
            with suppress(psutil.Error):
                for pid in worker_control.running(rig.state):
                    family = [psutil.Process(pid), *psutil.Process(pid).children()]
                    for victim in chance.sample(family, chance.randint(1, len(family))):
                        victim.send_signal(signal.SIGKILL if action == "kill" else signal.SIGSTOP)
    return struck


def main(calls="10000"):
    cycles, done = -(-int(calls) // (SESSIONS * CYCLE)), threading.Event()
    with installed() as rig, ThreadPoolExecutor(SESSIONS + 1) as pool:
        disturbances = pool.submit(disturb, rig, done)
        try:
            results = list(pool.map(lambda number: session(rig, f"s{number}", cycles), range(SESSIONS)))
        finally:
            done.set()
        print(f"{cycles * SESSIONS * CYCLE} calls; disturbances: {dict(disturbances.result())}")
        faults = sum((found for _, found in results), Counter())
        copies = Counter(json.loads(line)["key"] for day in (rig.state / "stream").iterdir() for line in day.open())
        for kind, field in (("file_changed", "path"), ("gate.held", "summary")):
            events = rig.events(kind)
            distinct = len({event[field] for event in events})
            faults[f"{kind} lost"], faults[f"{kind} doubled"] = cycles * SESSIONS - distinct, len(events) - distinct
            faults[f"{kind} not once in the stream"] = sum(copies[event["key"]] != 1 for event in events)
        slowest = max(seconds for seconds, _ in results)
        faults["timeouts"] = int(slowest >= manifest.timeout("before-tool"))
        worker_control.stop(rig.state)
        with suppress(AssertionError):
            wait_for(lambda: not processes_of(rig.home), 10)
        faults["processes left"] = len(processes_of(rig.home))
        print(f"slowest call {slowest:.2f} s; faults: {dict(+faults) or 'none'}")
        sys.exit(bool(+faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
