"""The reader against real bash, on scripts made of harmless markers."""

import os
import random
import shutil
import subprocess

import pytest

from handrail.shell.walk import read
from tests.shell import scripts

MARKER = """#!/bin/sh
line=$(pwd)
for word in "${0##*/}" "$@"; do line="$line|$word"; done
printf '%s\\0' "$line" >>"$HOME/log"
[ "${0##*/}" = ok ] || exit 7
"""


def has_modern_bash():
    return shutil.which("bash") and subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 5))"]).returncode == 0


def make_home(home):
    for folder in ("a", "b", "bin"):
        (home / folder).mkdir()
    for name in ("ok", "no", "data"):
        (home / "bin" / name).write_text(MARKER)
        (home / "bin" / name).chmod(0o755)


def run(text, home, env):
    log = home / "log"
    log.write_text("")
    done = subprocess.run(
        ["bash", "-c", text], cwd=home, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
    )
    return done, [line.split("|") for line in log.read_text().split("\0")[:-1]]


def agrees(command, cwd, argv):
    if command.cwd not in (None, cwd) or list(command.argv[:2]) != argv[:2]:
        return False
    return list(command.argv) == argv or not all(word.known for word in command.argv)


def check(text, home):
    env = {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    done, calls = run(text, home, env)
    script = read(text, str(home), env)
    assert script.problem is None, text
    assert not [command for command in script.commands if command.program == "data"], text
    for cwd, *argv in calls:
        assert any(agrees(command, cwd, argv) for command in script.commands), (text, cwd, argv)
    ran = {call[2] for call in calls}
    for command in script.commands:
        if command.program not in ("ok", "no"):
            continue
        if command.proves_success and done.returncode == 0:
            assert command.program == "ok" and command.args[0] in ran, (text, command)
        if command.sets_status:
            assert done.returncode == (0 if command.program == "ok" else 7), (text, command)
    return len(calls)


@pytest.mark.skipif(not has_modern_bash(), reason="the scripts use syntax that the bash of macOS lacks")
@pytest.mark.parametrize("seed", range(6))
def test_every_marker_that_ran_was_seen_with_its_arguments_folder_and_status(seed, tmp_path):
    home = tmp_path.resolve() / "markers"
    home.mkdir()
    make_home(home)
    source = random.Random(seed)
    assert sum(check(scripts.generate(source), home) for _ in range(50)) > 100
