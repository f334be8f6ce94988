"""install.py. The test that builds an environment needs the package index."""

import ast
import json
import os
import shutil
import subprocess
import sys

import pytest

import install
from handrail.install import layout
from tests.install.helpers import ENTRIES, commands, state, tree
from tests.support import ROOT


def test_an_old_python_can_read_it():
    module = ast.parse((ROOT / "install.py").read_text("ascii"))
    too_new = (ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.Starred, ast.Match)
    assert not [node for node in ast.walk(module) if isinstance(node, too_new) or getattr(node, "returns", None)]


def test_an_old_python_says_what_to_install_or_finds_a_newer_one(hooks, home):
    pretend = f"import runpy, sys; sys.version_info = (3, 8, 0); runpy.run_path('{ROOT}/install.py', None, '__main__')"

    def run():
        env = os.environ | {"PATH": str(home / "bin")}
        return subprocess.run([sys.executable, "-c", pretend, "--codex"], env=env, capture_output=True, text=True)

    assert run().stderr.startswith("handrail: it needs Python 3.11 or later, and this is 3.8. Install one")
    hooks.stub("python3.13", "exit 1")
    hooks.stub("python3.12", 'echo "$@"')
    assert run().stdout == f"{ROOT}/install.py --codex\n"


def test_without_venv_it_names_the_package(hooks, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setattr(sys, "executable", str(hooks.stub("python", "exit 1")))
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        install.build(str(home / "environment"), cache=True)


def test_it_builds_where_uninstall_looks(home, monkeypatch):
    assert install.environments() == str(layout.environments())
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    assert install.environments() == str(layout.environments())


def test_the_environment_before_the_current_one_is_kept(home):
    for age, name in enumerate(("current", "previous", "older")):
        (home / "e" / name).mkdir(parents=True)
        (home / "e" / name / install.READY).touch()
        os.utime(home / "e" / name / install.READY, (9 - age, 9 - age))
    (home / "e/half-built").mkdir()
    install.prune(str(home / "e"), str(home / "e/current"))
    assert sorted(os.listdir(home / "e")) == ["current", "previous"]


def test_the_checkout_can_be_deleted_afterwards(home, settings):
    checkout = home / "check out"
    shutil.copytree(ROOT / "hooks", checkout / "hooks", symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install.py", "pyproject.toml", "config.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    before = tree(checkout)
    done = subprocess.run([sys.executable, checkout / "install.py"], capture_output=True, text=True)
    if "could not be built" in done.stderr and not os.environ.get("CI"):
        pytest.skip("the package index cannot be reached")
    assert done.returncode == 0, done.stderr
    assert tree(checkout) == before and len(commands(settings)) == ENTRIES
    shutil.rmtree(checkout)
    assert list(layout.environments().glob("*/lib/*/site-packages/handrail/__pycache__/relay.*.pyc"))
    assert str(layout.environments()) in json.loads((state() / "receipt.json").read_text())["protected"]
    for command in ("doctor", "uninstall"):
        subprocess.run([home / ".local/bin/handrail", command], check=True)
    assert not settings.exists() and not layout.environments().exists()
