"""The real clients as tests use them: one headless turn, or a terminal session under tmux."""

import json
import os
import shlex
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.clients import runner
from tests.support import ROOT, wait_for

BIN = ROOT / ".clients" / "node_modules" / ".bin"


def bash(command, **more):
    return {"name": "Bash", "input": {"command": command, **more}}


def write(path, content="new\n"):
    return {"name": "Write", "input": {"file_path": str(path), "content": content}}


def exec_command(command):
    return {"name": "exec_command", "input": {"cmd": command, "login": False}}


def apply_patch(body):
    return {"name": "apply_patch", "input": f"*** Begin Patch\n{body}\n*** End Patch\n"}


def seen(requests):
    """Everything that the model was sent in the last request of the main conversation."""
    body = next(request["body"] for request in reversed(requests) if request["lane"] == "main")
    return json.dumps(body.get("messages") or body["input"], ensure_ascii=False)


class Terminal:
    """A program in a tmux server of its own."""

    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *args):
        argv = ["tmux", "-u", "-S", self.socket.name, "-f", os.devnull, *args]
        env = {"PATH": runner.PATH, "LANG": "C.UTF-8"}
        return subprocess.run(argv, cwd=self.socket.parent, env=env, capture_output=True, text=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def expect(self, text, seconds=60):
        try:
            return wait_for(lambda: text in (screen := self.screen()) and screen, seconds)
        except AssertionError:
            raise AssertionError(f"{text!r} never appeared in:\n{self.screen()}") from None

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.expect(line[-20:])
        self.press("Enter")


@contextmanager
def terminal(argv, cwd, socket, columns=140, rows=50):
    session = Terminal(socket)
    session.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), "-c", str(cwd), shlex.join(map(str, argv)))
    server = psutil.Process(int(session.tmux("display-message", "-p", "#{pid}")))
    try:
        yield session
    finally:
        with suppress(psutil.Error):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.Error):
                    process.kill()


@dataclass
class Claude:
    home: Path
    project: Path
    binary = str(BIN / "claude")

    def run(self, steps, *args, env=None, prompt="Run the script."):
        """One `claude -p` turn in which the shell, edit and agent tools are allowed."""
        allowed = ["--permission-mode", "default", "--allowedTools", "Bash,Edit,Write,Read,NotebookEdit,Agent"]
        with runner.sandbox(self.home, self.project, steps) as box:
            return box.run([self.binary, "-p", prompt, *allowed, *args], env)

    @contextmanager
    def interactive(self, steps, *args, env=None):
        """Yields the terminal, ready for a prompt, and the sandbox, whose `requests()` is what the model saw."""
        with runner.sandbox(self.home, self.project, steps) as box:
            onboarded = {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [runner.DUMMY_KEY[-20:]]},
                "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
            }
            (self.home / ".claude" / ".claude.json").write_text(json.dumps(onboarded))
            argv = box.command([self.binary, "--permission-mode", "default", *args], env)
            with terminal(argv, self.project, self.home / f"tmux-{box.pid}") as session:
                session.expect("\u276f")
                yield session, box


@dataclass
class Codex:
    home: Path
    project: Path
    binary = str(BIN / "codex")

    def trust(self):
        """Approve the scratch home's hooks, as the person would in the TUI. Without this none runs."""
        runner.trust_codex_hooks(self.binary, self.home, self.project)

    def run(self, steps, *args):
        args = ["-m", "gpt-5.5", "-s", "workspace-write", *args]
        return runner.run_codex(self.binary, self.home, self.project, steps, args)
