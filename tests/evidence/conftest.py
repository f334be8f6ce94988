import json

import pytest


@pytest.fixture(autouse=True)
def checkers(hooks):
    """Stub checks, which fail if an argument is `fail`."""
    for name, failure in (("pytest", "=== 1 failed, 2 passed in 0.03s ==="), ("ruff", "Found 1 error."), ("npm", "no")):
        hooks.stub(name, f'case " $* " in *" fail "*) echo "{failure}"; exit 1;; esac; echo fine')
    hooks.stub("uv", 'shift; exec "$@"')


@pytest.fixture
def listed(cli):
    return lambda: json.loads(cli("evidence", "--json").stdout)
