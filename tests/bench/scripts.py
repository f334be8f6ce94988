"""Each installed script against a bare interpreter, warm and with no worker."""

import json
import sys

import psutil

from handrail import worker_control
from handrail.install import launchers
from tests.bench.rig import medians, seconds, show
from tests.support import wait_for

RUNS = 60
COMMAND = {"command": "cd src && git log --oneline -5 | grep -i fix > /tmp/log.txt; ls -la"}


def bare():
    return seconds([launchers.interpreter(), "-IS", "-c", "pass"])


def warm_up(rig):
    rig.run("claude/SessionStart.startup_interactive")
    wait_for(lambda: list(rig.state.glob("worker/*.sock")))
    rig.settle()
    rig.run("claude/PreToolUse.bash")


def frequent(rig, env=None):
    def new_file(number):
        return {"file_path": f"{rig.project}/src/file{number}.py", "content": "import os\n\nprint(os.name)\n"}

    return {
        "before-tool, shell": rig.call("claude/PreToolUse.bash", "before-tool", env, tool_input=COMMAND),
        "before-tool, held": rig.call(
            "claude/PreToolUse.bash", "before-tool", env, tool_input={"command": "docker compose up -d"}
        ),
        "before-tool, edit": rig.call("claude/PreToolUse.write", "before-tool", env, tool_input=new_file),
        "after-tool, shell": rig.call("claude/PostToolUse.bash_exit0", "after-tool", env, tool_input=COMMAND),
        "after-tool, edit": rig.call("claude/PostToolUse.write", "after-tool", env, tool_input=new_file),
        "prompt": rig.call("claude/UserPromptSubmit.typed", "prompt", env),
        "stop": rig.call("claude/Stop", "stop", env),
    }


def rare(rig, env=None):
    def alone(case):
        return lambda: (case(), rig.settle())[0]

    unattended = {"CLAUDE_CODE_SESSION_ATTENDED": "0", **(env or {})}
    return {
        "session-start": alone(
            rig.call("claude/SessionStart.startup_interactive", "session-start", env, session_id=str)
        ),
        "session-end": alone(rig.call("claude/SessionEnd.other", "session-end", env, session_id=str)),
        "idle, deciding not to wait": rig.call("claude/Notification.idle_prompt", "idle", unattended),
    }


def run(rig, peer):
    warm_up(rig)
    payload = json.dumps(rig.payload("claude/PreToolUse.bash", tool_input=COMMAND)).encode()
    rows = []
    for group, runs in ((frequent, RUNS), (rare, RUNS // 3)):
        warm, cold = group(rig), group(rig, {"HANDRAIL_WORKER": "0"})
        cases = {"bare": bare, "peer": lambda: seconds(peer, payload)}
        ms = medians(cases | warm | {(name,): case for name, case in cold.items()}, runs)
        if not rows:
            rows += [["`python -IS -c pass`", ms["bare"], 1.0, "", ""]]
            rows += [["cc-safety-net", "", "", ms["peer"], ms["peer"] / ms["bare"]]]
        rows += [[name, ms[name], f"{ms[name] / ms['bare']:.2f}", ms[name,], ms[name,] / ms["bare"]] for name in warm]
    show(["Script", "warm, ms", "x bare", "no worker, ms", "x bare"], rows)
    worker = psutil.Process(*worker_control.running(rig.state))
    family = [worker, *worker.children()]
    print(
        f"\nWorker: {max(each.memory_info().rss for each in family) / 1e6:.0f} MB resident in its largest process",
        end="",
    )
    print(
        f", {sum(each.memory_full_info().pss for each in family) / 1e6:.0f} MB in all."
        if sys.platform == "linux"
        else "."
    )
