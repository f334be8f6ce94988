"""What the fixtures are made of: recorded payloads, git repositories and a driver for the hooks."""

import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from handrail import config, dispatch, manifest
from handrail.install import launchers
from handrail.store import Store

ROOT = Path(__file__).parents[1]
RECORDED = ROOT / "tests" / "recorded"
SCRIPTS = {event: script for script, events in manifest.scripts().items() for event in events} | {
    "Notification": "idle"
}
_ids = itertools.count(1)


def scrubbed():
    """The variables that could lead a test to the real home's clients, settings or repositories."""
    prefixes = ("CLAUDE", "CODEX", "XDG_", "ANTHROPIC", "HANDRAIL_", "GIT_")
    return [name for name in os.environ if name.startswith(prefixes) and name != "GIT_SSL_CAINFO"]


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True, text=True).stdout


def make_repository(folder):
    folder.mkdir(parents=True)
    (folder / "a.txt").write_text("one\ntwo\n")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


def processes_of(home):
    """The hook scripts, workers and background steps that were started with this scratch home."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            command = " ".join(process.cmdline())
            if ("from handrail." in command or "/handrail-" in command) and process.environ().get("HOME") == str(home):
                found.append(process)
    return found


def end_processes(home):
    # A script can start a worker and exit during one look, so it takes two empty ones.
    while found := processes_of(home) or processes_of(home):
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def in_own_mounts(request):
    """True where a test may mount things. Otherwise run the test again in such a place, and give False."""
    if os.environ.get("OWN_MOUNTS"):
        return True
    if subprocess.run("unshare -m true", shell=True, capture_output=True).returncode:
        pytest.skip("needs the right to run `unshare -m`")
    base = f"--basetemp={os.environ['TMPDIR']}/inner"
    argv = ["unshare", "-m", sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", base, request.node.nodeid]
    done = subprocess.run(argv, cwd=ROOT, env=os.environ | {"OWN_MOUNTS": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return False


def wait_for(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.02)
    return result


@dataclass
class Output:
    """A hook's answer, read as a client reads it."""

    status: int
    stdout: bytes
    stderr: bytes

    def __post_init__(self):
        self.json = json.loads(self.stdout or "{}")
        specific = self.json.get("hookSpecificOutput", {})
        self.context = specific.get("additionalContext", "")
        self.notice = self.json.get("systemMessage", "")
        self.decision = specific.get("permissionDecision") or self.json.get("decision")
        self.reason = specific.get("permissionDecisionReason") or self.json.get("reason", "")


class Hooks:
    """Sends recorded payloads, moved to the scratch home, through the hooks."""

    def __init__(self, home, project):
        self.home, self.project = home, project

    @property
    def state(self):
        return config.load().state

    def payload(self, name, **fields):
        """`name` is a recording such as `claude/PreToolUse.bash`. The session is `s1` unless `session_id` says."""
        text = (RECORDED / "payloads" / f"{name}.json").read_text()
        for recorded, actual in (("/home/user/project", self.project), ("/home/user", self.home)):
            text = text.replace(recorded, json.dumps(str(actual))[1:-1])
        return json.loads(text) | {"session_id": "s1"} | fields

    def send(self, name, **fields):
        """Run the call in this process, where freezegun and monkeypatch reach it."""
        payload = self.payload(name, **fields)
        script, data = SCRIPTS[payload["hook_event_name"]], json.dumps(payload).encode()
        return Output(*dispatch.answer(script, data, f"test-{next(_ids)}", time.monotonic(), os.getpid())[:3])

    def script(self, name):
        """The script as the installer would write it."""
        path = self.home / "test-scripts" / f"handrail-{name}"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(launchers.hook_script(name, self.state))
            path.chmod(0o755)
        return path

    def run(self, name, env=None, **fields):
        """Run the call through its pinned script, as a client does. This starts a worker."""
        payload = self.payload(name, **fields)
        return self.feed(SCRIPTS[payload["hook_event_name"]], json.dumps(payload).encode(), env)

    def feed(self, script, data, env=None):
        argv, environ = [self.script(script)], os.environ | (env or {})
        done = subprocess.run(argv, input=data, cwd=self.project, env=environ, capture_output=True, timeout=60)
        return Output(done.returncode, done.stdout, done.stderr)

    def before_shell(self, command, client="claude", **fields):
        return self.send(f"{client}/PreToolUse.bash", tool_input={"command": command}, **fields)

    def shell(self, command, **fields):
        """A whole Claude Code shell call that really runs `command`, which must be harmless. Gives the last answer."""
        fields = {"tool_use_id": f"toolu_{next(_ids)}"} | fields
        assert not self.before_shell(command, **fields).decision
        argv, cwd = ["bash", "-c", command], fields.get("cwd", self.project)
        done = subprocess.run(argv, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        fields["tool_input"] = {"command": command}
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stdout}"
            return self.send("claude/PostToolUseFailure.bash_exit1", error=error, **fields)
        response = self.payload("claude/PostToolUse.bash_exit0")["tool_response"] | {"stdout": done.stdout}
        return self.send("claude/PostToolUse.bash_exit0", tool_response=response, **fields)

    def before_write(self, path, content="new\n", **fields):
        tool_input = {"file_path": str(self.project / path), "content": content}
        return self.send("claude/PreToolUse.write", tool_input=tool_input, **fields)

    def write(self, path, content="new\n", **fields):
        """A whole Write call. Returns the last answer."""
        assert not self.before_write(path, content, **fields).decision
        file = self.project / path
        original = file.read_text() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
        response = self.payload("claude/PostToolUse.write")["tool_response"]
        response |= {"filePath": str(file), "content": content, "originalFile": original}
        tool_input = {"file_path": str(file), "content": content}
        return self.send("claude/PostToolUse.write", tool_input=tool_input, tool_response=response, **fields)

    def configure(self, text):
        config.user_file().parent.mkdir(parents=True, exist_ok=True)
        config.user_file().write_text(text)

    def events(self, kind):
        rows = Store(self.state).all("SELECT * FROM events WHERE kind = ? ORDER BY id", [kind])
        return [dict(row) | json.loads(row["data"]) for row in rows]

    def settle(self):
        """Wait for the background steps to finish."""

        def busy():
            with suppress(psutil.Error):
                return any("handrail.dispatch" in " ".join(each.cmdline()) for each in processes_of(self.home))
            return True

        wait_for(lambda: not busy())

    def wire(self):
        """Give the scratch home's clients the manifest's hooks and a `handrail` command, without the installer."""
        for script in manifest.scripts():
            folder = self.script(script).parent
        events = json.loads(json.dumps(manifest.events()).replace("~/.local/bin", str(folder)))
        for_codex = {
            name: groups for name, groups in events.items() if name not in ("Notification", "PostToolUseFailure")
        }
        for path, hooks in ((".claude/settings.json", events), (".codex/hooks.json", for_codex)):
            (self.home / path).parent.mkdir(exist_ok=True)
            (self.home / path).write_text(json.dumps({"hooks": hooks}))
        self.stub("handrail", f'exec "{sys.executable}" -m handrail "$@"')

    def stub(self, name, body):
        """A program in the scratch home's `bin`, which leads PATH in tests and in the real clients."""
        path = self.home / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path
