"""released/state was written by Handrail 0.1.0 for /home/user/project. It never changes, and must always open whole."""

import json
import shutil
from pathlib import Path

import pytest
from freezegun import freeze_time

from handrail import config, project, switches
from handrail.install import receipt
from handrail.store import Store

PROJECT = "/home/user/project"


@pytest.fixture
def state(home):
    with freeze_time("2027-01-04 21:50"):
        yield shutil.copytree(Path(__file__).with_name("released") / "state", config.load().state)


@pytest.fixture
def report(state, cli, home, monkeypatch):
    monkeypatch.setattr(project, "find", lambda *_: project.Project(home / "gone", PROJECT))

    def run(*args):
        result = cli(*args, "--json")
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return run


def test_the_database(report, state):
    assert [(task["name"], task["state"]) for task in report("task", "list")] == [
        ("login", "claimed"),
        ("docs", "waiting"),
    ]
    assert [(each["command"], each["result"], each["claim_id"]) for each in report("evidence")] == [
        ("pytest", "pass", 1)
    ]
    assert [(claim["task"], claim["paths"]) for claim in report("status")["claims"] if claim["explicit"]] == [
        ("login", ["a.txt"])
    ]
    assert [code["command"] for code in report("allow")] == ["systemctl restart app"]
    assert [message["text"] for message in report("stream", "show")] == ["Expire idle logins"]
    copies = [json.loads(line)["key"] for line in (state / "stream/2027-01-04.jsonl").read_text().splitlines()]
    assert [row["key"] for row in Store(state).all("SELECT key FROM events ORDER BY id")] == copies
    assert not list(state.glob("*.damaged.*"))


def test_the_snapshots(report, cli):
    newer, older = report("snapshot", "list", "--all")
    assert (newer["label"], older["label"]) == ("by hand", "auto: session start checkpoint")
    assert "-one\n-two\n+three\n" in cli("snapshot", "diff", older["id"], newer["id"]).stdout


def test_drafts_marks_and_switches(state, cli):
    assert [(each["session"], each["prompts"]) for each in json.loads(cli("draft", "--list", "--json").stdout)] == [
        ("s1", 1)
    ]
    assert cli("draft", "--mark-folded", "s1").exit_code == 0
    assert project.find("/home/user/notes/sub", state).id == "/home/user/notes"
    assert switches.in_force(state) == ["idle"]


def test_the_receipt(state, home):
    (target,) = receipt.load(state).targets
    assert (target.client, target.path) == ("claude", str(home / ".claude/settings.json"))
    assert target.added is not None
