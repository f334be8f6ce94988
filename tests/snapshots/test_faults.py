import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.snapshots.disk import contents, put
from tests.support import ROOT

# The command dies by SIGKILL at the Nth file operation, which reaches every stage however fast the machine is.
KILLED = """
import itertools, os, sys
from handrail.cli import main, snapshot
calls, last = itertools.count(), int(sys.argv.pop(1))
watched = ("open", "os.rename", "os.remove", "os.link", "os.mkdir", "os.chmod")
sys.addaudithook(lambda name, _: name in watched and next(calls) == last and os.kill(os.getpid(), 9))
main()
"""


def killed(moment, *args):
    return subprocess.run(
        [sys.executable, "-c", KILLED, str(moment), "snapshot", *args], capture_output=True
    ).returncode


def version(label):
    return {f"{label if n % 3 == 0 else 'both'}/{n}": f"{label} {n}" for n in range(15)}


def test_kills_lose_nothing_and_the_next_run_works(project, cli, take, restore, listed):
    chance, kills = random.Random(4), 0
    put(project, version("old"))
    old, name = contents(project), take()
    for turn in range(8):
        put(project, version(f"new{turn}"))
        new = contents(project)
        kills += bool(killed(chance.randrange(120), "take"))
        kills += bool(killed(chance.randrange(130, 290), "restore", "--yes", name))
        cli("snapshot", "prune")
        assert all(file in (old.get(path), new.get(path)) for path, file in contents(project).items())
        if contents(project) != new:
            assert cli("snapshot", "undo", "--yes").exit_code == 0
        assert contents(project) == new
        restore(name)
        assert contents(project) == old
    assert kills > 8


def test_on_a_full_disk(home):
    """Runs `full_disk` where a small file system can be mounted."""
    (home / "small").mkdir()
    script = 'mount -t tmpfs -o size=6m none "$1" && shift && exec "$@"'
    inside = ["unshare", "-m", "sh", "-c", script, "sh", home / "small"]
    if sys.platform != "linux" or subprocess.run([*inside, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount a file system")
    tests = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        __file__,
        "-o",
        "python_functions=full_disk",
    ]
    done = subprocess.run(
        [*inside, *tests], cwd=ROOT, env=os.environ | {"SMALL": str(home / "small")}, capture_output=True
    )
    assert b"2 passed" in done.stdout, done.stdout.decode()


def fill(folder, spare):
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    os.truncate(folder / "filler", max((folder / "filler").stat().st_size - spare, 0))


@pytest.mark.parametrize("full", ["store", "project"])
def full_disk(hooks, home, cli, take, restore, monkeypatch, full):
    small = home / os.environ["SMALL"]
    root = small / "project" if full == "project" else hooks.project
    hooks.configure(f'[paths]\nstate = "{small if full == "store" else home}/state"\n')
    put(root, {"big": random.Random(1).randbytes(200_000), **version("old")})
    monkeypatch.chdir(root)
    cli("init")
    old, name = contents(root), take()
    for spare in (0, 20_000, 90_000):
        put(root, {"big": "small", "work": random.Random(spare).randbytes(200_000), **version(f"new{spare}")})
        if full == "project":
            (root / "work").write_text("small")
        new = contents(root)
        fill(small, spare)
        if full == "store":
            assert "No space left" in hooks.before_shell("ls", session_id=f"s{spare}").notice
            assert "No space left" in cli("snapshot", "take").output
        assert cli("snapshot", "restore", "--yes", name).exit_code == 1
        assert all(file in (old.get(path), new.get(path)) for path, file in contents(root).items())
        (small / "filler").unlink()
        if full == "project":
            cli("snapshot", "undo", "--yes")
        assert contents(root) == new
        restore(name)
        assert contents(root) == old
    assert json.loads(cli("snapshot", "list", "--json").stdout)[-1]["id"] == name
    (hooks.state / "errors.log").unlink(missing_ok=True)


def test_a_store_that_lost_its_objects_heals(project, hooks, take, restore):
    take()
    for file in hooks.state.glob("snapshots/*.git/objects/??/*"):
        file.write_bytes(b"junk" if file.stat().st_size > 50 else b"")
    put(project, {"b.txt": "x"})
    expected, name = contents(project), take()
    put(project, {"a.txt": "x", "b.txt": "y"})
    restore(name)
    assert contents(project) == expected


@pytest.fixture
def unprivileged():
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    if bound and not (shutil.which("setpriv") and subprocess.run([*bound, "true"]).returncode == 0):
        pytest.skip("cannot give up root's right to read everything")
    return lambda *args: subprocess.check_output([*bound, sys.executable, "-m", "handrail", "snapshot", *args])


def test_what_could_not_be_read_is_named_and_never_deleted(project, restore, unprivileged):
    put(project, {"shut/x": "x", "locked": "x"})
    for name in ("shut", "locked"):
        (project / name).chmod(0)
    taken = json.loads(unprivileged("take", "--json"))
    assert taken["left_out"] == {"locked": "unreadable", "shut": "unreadable"}
    for name in ("shut", "locked"):
        (project / name).chmod(0o700)
    restore(taken["id"])
    assert sorted(contents(project)) == ["a.txt", "locked", "shut/x"]


def test_files_in_a_read_only_folder_are_restored(project, take, unprivileged):
    put(project, {"shut/changed": "old", "shut/inner/gone": "old"})
    expected, name = contents(project), take()
    shutil.rmtree(project / "shut" / "inner")
    put(project, {"shut/changed": "new", "shut/newer/new": "new"})
    (project / "shut").chmod(0o555)
    unprivileged("restore", "--yes", name)
    assert (contents(project), sorted(os.listdir("shut"))) == (expected, ["changed", "inner"])
    assert (project / "shut").stat().st_mode & 0o777 == 0o555
