import os
import subprocess

import pytest

from tests.clients.drivers import BIN, Claude, Codex
from tests.clients.runner import PATH


def pytest_collection_modifyitems(items):
    for item in items:
        if {"claude", "codex"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.client)


@pytest.fixture(scope="session")
def real_clients():
    probe = "unshare -n ip link set lo up && command -v nsenter tmux"
    if not (BIN / "claude").exists():
        reason = "the test clients are not installed: `bin/check` installs them where there is npm"
    elif subprocess.run(["sh", "-c", probe], env={"PATH": PATH}, capture_output=True).returncode:
        reason = "the test clients need tmux, ip, nsenter and the right to run `unshare -n`"
    else:
        return
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def claude(real_clients, home, project):
    return Claude(home, project)


@pytest.fixture
def codex(real_clients, home, project):
    return Codex(home, project)
