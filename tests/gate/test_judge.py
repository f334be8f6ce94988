import json
from pathlib import Path

import pytest

from handrail.clients import payloads
from handrail.context import Context
from handrail.gate.steps import holds_of

CASES = Path(__file__).with_name("cases")


def holds(command, cwd, home):
    tool_input = {"command": command.replace("/home/user", str(home))}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": tool_input, "cwd": str(cwd)}
    event = payloads.parse(json.dumps(payload).encode())
    return holds_of(event, Context(event, dry_run=True))


def sections():
    for file in sorted(CASES.glob("*.txt")):
        for section in ("\n" + file.read_text()).split("\n[")[1:]:
            verdict, *commands = section.splitlines()
            yield pytest.param(verdict[:-1], commands, id=f"{file.stem}-{verdict[:-1]}")


@pytest.mark.parametrize(("verdict", "commands"), list(sections()))
def test_each_command_gets_its_family_and_target(verdict, commands, project, home):
    def judged(command):
        found = holds(command.replace("⏎", "\n"), project, home)
        return " ".join({f"{hold.family}@{hold.target}".removesuffix("@local") for hold in found}) or "pass"

    assert {command: found for command in commands if (found := judged(command)) != verdict} == {}


@pytest.mark.parametrize("name", ["labelled.jsonl", "varied.jsonl"])
def test_the_labelled_commands(name, project, home):
    cases = map(json.loads, (CASES / name).read_text().splitlines())
    assert [case for case in cases if bool(holds(case["command"], project, home)) != (case["expect"] == "hold")] == []


def test_a_lone_operand_of_checkout_is_a_file_unless_it_is_a_branch(project, home):
    (project / "docs").mkdir()
    assert holds("git checkout docs", project, home)
    (project / ".git/refs/heads/docs").write_bytes((project / ".git/refs/heads/main").read_bytes())
    assert not holds("git checkout docs", project, home)


def test_a_delete_through_a_symlink_is_judged_by_where_it_lands(project, home):
    (home / "photos").mkdir()
    (project / "link").symlink_to(home / "photos")
    assert not holds("rm -rf link", project, home)
    assert holds("rm -rf link/2024", project, home)
    assert holds("rm -rf link/*", project, home)


def test_outside_a_project_only_build_folders_may_be_cleared(home):
    for name in ("photos", "node_modules"):
        (home / "plain" / name).mkdir(parents=True)
    assert not holds("rm -rf node_modules absent", home / "plain", home)
    for command in ("rm -rf photos", "rm -rf *", "rm -rf .", "rm -rf ph*"):
        assert holds(command, home / "plain", home), command
    assert holds("rm -rf build", home, home)


def test_a_command_past_the_size_limit_is_put_to_the_person(project, home):
    (hold,) = holds("echo " + "a" * 2_000_000, project, home)
    assert (hold.family, hold.tier) == ("unreadable", "ask")
    assert "longer than" in hold.why


def test_a_path_past_the_limit_is_put_to_the_person(project, home):
    assert [hold.family for hold in holds("rm -rf " + "a/" * 500_000, project, home)] == ["unreadable"]


def test_relays_are_followed_only_so_deep(project, home):
    assert [hold.family for hold in holds("handrail verify -- " * 200 + "ls", project, home)] == ["unreadable"]
