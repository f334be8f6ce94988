import json

import pytest


@pytest.fixture
def take(cli, project):
    return lambda *args: json.loads(cli("snapshot", "take", "--json", *args).stdout)["id"]


@pytest.fixture
def listed(cli, project):
    return lambda: json.loads(cli("snapshot", "list", "--json").stdout)


@pytest.fixture
def restore(cli, project):
    def run(*args):
        result = cli("snapshot", "restore", "--yes", *args)
        assert result.exit_code == 0, result.output
        return result.output

    return run
