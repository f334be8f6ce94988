"""The scripts give the same answers whatever becomes of the worker."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import handrail
from handrail import worker_control
from handrail.install import launchers
from tests.support import processes_of, wait_for


def held(hooks, env=None):
    output = hooks.run("claude/PreToolUse.write", env, tool_input={"file_path": ".env", "content": ""})
    assert (output.status, output.stderr) == (0, b"")
    return output.decision == "ask"


def warm(hooks):
    """Returns the supervisor, once a server has taken a call."""
    assert held(hooks)
    wait_for(launchers.socket_path(hooks.state).exists)
    supervisor = psutil.Process(*worker_control.running(hooks.state))
    wait_for(lambda: held(hooks) and supervisor.children())
    return supervisor


def imports_dispatch(hooks, *prefix):
    """Did the script have to run the call itself?"""
    argv = [*prefix, launchers.interpreter(), "-IS", "-X", "importtime", hooks.script("before-tool")]
    payload = json.dumps(hooks.payload("claude/PreToolUse.mcp"))
    return "handrail.dispatch" in subprocess.run(argv, input=payload, capture_output=True, text=True).stderr


def test_a_warm_call_runs_in_the_worker_with_the_callers_environment_and_config(hooks):
    warm(hooks)
    wait_for(lambda: not imports_dispatch(hooks))
    assert not held(hooks, {"HANDRAIL_OFF": "1"})
    assert held(hooks)
    hooks.configure("protect.enabled = false")
    assert not held(hooks)
    assert (hooks.state / "worker").stat().st_mode & 0o777 == 0o700


def test_twenty_first_calls_start_one_worker(hooks, home):
    hooks.script("before-tool")
    hooks.configure("snapshots.enabled = false")
    with ThreadPoolExecutor(20) as pool:
        outputs = list(pool.map(lambda _: hooks.run("claude/PreToolUse.mcp"), range(20)))
    assert {output.status for output in outputs} == {0}
    (supervisor,) = worker_control.running(hooks.state)
    assert {os.getsid(process.pid) for process in processes_of(home)} == {supervisor}


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("whom", ["supervisor", "servers", "both"])
def test_a_killed_or_stopped_worker_changes_nothing(hooks, fate, whom):
    supervisor = warm(hooks)
    victims = {"supervisor": [supervisor], "servers": supervisor.children()}
    for process in victims.get(whom, [supervisor, *supervisor.children()]):
        process.send_signal(fate)
    assert held(hooks)
    hooks.run("claude/PostToolUse.write")
    worker_control.stop(hooks.state)
    assert len(hooks.events("file_changed")) == 1


def test_a_stopped_server_does_not_outlive_a_killed_supervisor(hooks, home):
    supervisor = warm(hooks)
    for server in supervisor.children():
        server.suspend()
        wait_for(lambda server=server: server.status() == psutil.STATUS_STOPPED)
    supervisor.kill()
    wait_for(lambda: not processes_of(home))


@pytest.mark.parametrize("fate", ["KILL", "STOP"])
def test_a_server_lost_in_mid_call_records_nothing_twice(hooks, home, fate):
    # The rule runs after the change is recorded, and strikes its parent only the first time.
    hooks.stub("strike", f'[ -e "$HOME/struck" ] || {{ touch "$HOME/struck"; kill -{fate} $PPID; }}')
    hooks.configure("[[rules]]\nwhen = 'after'\naction = 'run'\nrun = ['strike']")
    warm(hooks)
    assert hooks.run("claude/PostToolUse.write").status == 0
    assert (home / "struck").exists()
    assert len(hooks.events("file_changed")) == 1
    assert next((hooks.state / "stream").iterdir()).read_text().count('"kind": "file_changed"') == 1


@pytest.mark.parametrize("setting", ["worker.enabled = false", "worker.idle = 1"])
def test_the_worker_exits_when_disabled_or_idle(hooks, home, setting):
    warm(hooks)
    hooks.configure(setting)
    assert held(hooks)
    wait_for(lambda: not processes_of(home))


def test_no_worker_is_started_against_the_callers_wish(hooks, home):
    assert held(hooks, {"HANDRAIL_WORKER": "0"})
    hooks.configure("worker.enabled = false")
    assert held(hooks)
    assert processes_of(home) == []


def test_an_upgrade_retires_the_worker_and_a_deleted_package_blocks_nothing(hooks, home, monkeypatch):
    copy = shutil.copytree(Path(handrail.__file__).parent, home / "site" / "handrail")
    path = [str(copy.parent), *(each for each in launchers.package_path() if each.endswith("-packages"))]
    monkeypatch.setattr(launchers, "package_path", lambda: path)
    old = warm(hooks)
    os.utime(copy / "__init__.py", (1, 1))
    assert held(hooks)
    wait_for(lambda: old.pid not in worker_control.running(hooks.state))
    shutil.rmtree(copy)
    output = hooks.run("claude/PreToolUse.bash")
    assert (output.status, output.decision, "installer" in output.notice) == (0, None, True)


def test_a_caller_in_another_sandbox_runs_the_call_itself(hooks):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to run `unshare -m`")
    supervisor = warm(hooks)
    assert imports_dispatch(hooks, "unshare", "-m")
    # Once the first one's calls have stopped, its worker makes way.
    wait_for(
        lambda: imports_dispatch(hooks, "unshare", "-m") and supervisor.pid not in worker_control.running(hooks.state)
    )


def test_a_state_folder_deeper_than_a_sockets_path_may_be(hooks, home):
    hooks.configure(f"paths.state = '{home}/{'deep/' * 40}'")
    warm(hooks)
    wait_for(lambda: not imports_dispatch(hooks))
