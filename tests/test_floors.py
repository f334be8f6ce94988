"""Imports go only downward, and features do not import each other."""

import ast

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "hooks" / "handrail"
FEATURES = "gate snapshots claims evidence journal edits"
FLOORS = [
    "errors files text manifest config switches store project trees redact process liveness globs worker_control",
    "events clients shell",
    "context sessions changes targets ownership protected faults",
    FEATURES,
    "brief overview activity submission tasks",
    "dispatch steps install upkeep",
    "relay worker cli api",
]
FLOOR = {name: number for number, names in enumerate(FLOORS) for name in names.split()}
MODULES = sorted(path.stem for path in PACKAGE.iterdir() if path.stem not in ("data", "py") and path.stem[0] != "_")


def imported_by(name):
    for file in [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("handrail"):
                yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


@pytest.mark.parametrize("name", MODULES)
def test_imports_go_downward(name):
    others = set(imported_by(name)) - {name, "__version__"}
    assert {other for other in others if FLOOR[other] > FLOOR[name]} == set()
    assert name not in FEATURES.split() or others.isdisjoint(FEATURES.split())
