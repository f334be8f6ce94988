import os
import subprocess
import sys

import psutil

from handrail import liveness, process
from tests.support import wait_for


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_large_input_and_output_do_not_deadlock(home):
    data = os.urandom(3 << 20)
    assert process.run(["cat"], cwd=home, timeout=30, stdin=data) == process.Finished(0, data, b"")


def test_input_that_is_not_read_is_no_error(home):
    assert process.run(["sh", "-c", "exit 3"], cwd=home, timeout=30, stdin=bytes(1 << 20)).status == 3


def test_a_flood_is_cut_off(home):
    assert process.run(["yes"], cwd=home, timeout=30, max_output=10) == process.Finished(None, b"y\n" * 5, b"")


def test_a_timeout_ends_the_children_too(home):
    done = process.run(["sh", "-c", "sleep 60 & echo $!; wait"], cwd=home, timeout=1)
    assert done.status is None
    wait_for(lambda: gone(int(done.stdout)))


def test_a_process_is_known_by_pid_and_start_time():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        pid, started, space = liveness.identify(child.pid)
        assert (liveness.is_alive(pid, started, space), liveness.is_alive(pid, started - 60, space)) == (True, False)
        child.kill()
    assert not liveness.is_alive(pid, started, space)
    assert liveness.is_alive(pid, started, "another sandbox") is None
