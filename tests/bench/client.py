"""The time that hooks add to a tool call in the real Claude Code: the gap between two requests to the model."""

import json
import random
import shlex
import shutil
import statistics
from itertools import pairwise

from handrail import worker_control
from handrail.install import launchers
from tests.bench.rig import show
from tests.clients.drivers import Claude, bash, write

CALLS = 40
ROUNDS = 9


def run(rig, peer):
    settings = rig.home / ".claude/settings.json"
    ours = settings.read_text()

    def wired(command, *events):
        group = {"matcher": "Bash|Write", "hooks": [{"type": "command", "command": command}]}
        return json.dumps({"hooks": {event: [group] for event in events}})

    setups = {
        "No hooks": "{}",
        "Two empty hooks": wired(shutil.which("true"), "PreToolUse", "PostToolUse"),
        "Two bare Pythons": wired(
            shlex.join([launchers.interpreter(), "-IS", "-c", "pass"]), "PreToolUse", "PostToolUse"
        ),
        "Handrail, every default feature": ours,
        "cc-safety-net": wired(shlex.join(peer), "PreToolUse"),
    }
    gaps = {(name, kind): [] for name in setups for kind in ("shell", "edit")}
    order = random.Random(0)
    for number in range(ROUNDS):
        for turn, (name, kind) in enumerate(order.sample(list(gaps), len(gaps))):
            settings.write_text(setups[name])
            worker_control.stop(rig.state)  # each run has a network namespace of its own, and so needs its own worker
            steps = [
                bash(f"ls -la | head -{call + 1}")
                if kind == "shell"
                else write(rig.project / f"{number}-{turn}-{call}.py")
                for call in range(CALLS)
            ]
            requests = Claude(rig.home, rig.project).run([*steps, "Done."]).requests
            times = [request["time"] for request in requests if request["lane"] == "main"]
            assert len(times) == CALLS + 1
            gaps[name, kind] += [later - earlier for earlier, later in pairwise(times)]
            rig.settle()
            for file in rig.project.glob("*.py"):
                file.unlink()
    settings.write_text(ours)
    worker_control.stop(rig.state)
    ms = {key: statistics.median(values) * 1000 for key, values in gaps.items()}
    rows = [[name, *(ms[name, kind] - ms["No hooks", kind] for kind in ("shell", "edit"))] for name in list(setups)[1:]]
    show(["In Claude Code", "ms added to a shell call", "ms added to an edit"], rows)
