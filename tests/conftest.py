import os
import time

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from handrail.cli import main
from handrail.store import database
from tests.support import Hooks, end_processes, make_repository, scrubbed

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a scratch home, and nothing that points at the real one's clients."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in scrubbed():
        monkeypatch.delenv(name)
    (folder / "tmp").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder / "tmp"))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    monkeypatch.setenv("PATH", f"{folder}/bin", prepend=os.pathsep)
    yield folder
    database.close()
    if (folder / ".local").exists() or (folder / "test-scripts").exists() or (folder / ".config").exists():
        end_processes(folder)


@pytest.fixture
def project(home, monkeypatch):
    """A git repository with one committed file, a.txt. It is the current folder."""
    folder = make_repository(home / "project")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def hooks(home, project):
    """Fails the test if a step raised, unless the test has removed the error log."""
    driver = Hooks(home, project)
    yield driver
    log = driver.state / "errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture
def cli():
    """Run `handrail ARGS...` in this process, as the person or, with `session`, from that session's shell."""

    def run(*args, session=None, input=None):
        env = {"CLAUDE_CODE_SESSION_ID": session} if session else {}
        return CliRunner().invoke(main, [str(arg) for arg in args], env=env, input=input, catch_exceptions=False)

    return run
