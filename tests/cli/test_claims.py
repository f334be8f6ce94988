import json

import pytest

from tests.support import git


def held(cli):
    return {claim["id"]: claim["paths"] for claim in json.loads(cli("status", "--json").stdout)["claims"]}


def test_an_overlap_is_refused_whole_and_names_the_owner(cli, project):
    assert cli("claim", "T1", "src/**/*.py", "--purpose", "Split the parser", session="s1").exit_code == 0
    refused = cli("claim", "a.txt", "src/api/", session="s2")
    assert refused.exit_code == 1
    assert "src/api/** overlaps claim 1 (T1) of s1, made " in refused.stderr
    assert ' s ago (purpose: "Split the parser")' in refused.stderr
    assert held(cli) == {1: ["src/**/*.py"]}
    assert git(project, "status", "--porcelain") == ""


def test_force_takes_only_what_it_names_and_the_owner_is_told_once(cli, hooks):
    cli("claim", "src/", session="s1")
    assert "Taken over from claim 1 of s1" in cli("claim", "src/a.py", "--force", session="s2").stdout
    assert "claim 1" not in hooks.before_write("src/a.py", session_id="s2").context
    assert "claim 1" in hooks.before_write("src/b.py", session_id="s2").context
    assert "s2 took over src/a.py from your claim 1" in hooks.shell("true").context
    assert "took over" not in hooks.shell("true").context
    assert "claim 2 of s2" in hooks.before_write("src/a.py").context


def test_claiming_again_adds_to_the_claim(cli, project):
    cli("claim", "T1", "a.txt", session="s1")
    cli("claim", "b.txt", session="s1")
    again = json.loads(cli("claim", "T1", "--verify", "pytest", "--json", session="s1").stdout)
    assert (again["id"], again["paths"], again["verify"]) == (1, ["a.txt", "b.txt"], ["pytest"])


def test_the_actor_is_the_option_then_the_variable_then_the_session(cli, project, monkeypatch):
    def actor(*args):
        return json.loads(cli("claim", *args, "--json", session="s1").stdout)["actor"]

    assert actor("a.txt") == "s1"
    monkeypatch.setenv("HANDRAIL_ACTOR", "named")
    assert (actor("b.txt"), actor("c.txt", "--actor", "given")) == ("named", "given")


def test_release_by_task_by_file_and_altogether(cli, hooks):
    cli("claim", "T1", "a.txt", session="s1")
    for name in ("a.txt", "b.txt", "c.txt"):
        hooks.write(name)
    refused = cli("release", "T1", session="s2")
    assert refused.exit_code == 1 and "claim 1 (T1) of s1" in refused.stderr
    cli("release", "T1", session="s1")
    assert held(cli) == {2: ["b.txt", "c.txt"]}
    cli("release", "b.txt", session="s1")
    assert held(cli) == {2: ["c.txt"]}
    cli("release", session="s1")
    assert held(cli) == {}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["T9"], "neither a task nor a file"),
        (["/etc/hosts"], "outside the project"),
        (["a\x1b[2J.txt"], "printable"),
        (["a.txt", "--verify", "pytest | tail"], "could never count"),
        (["a.txt", "--verify", "pytest --collect-only"], "could never count"),
        (["a.txt", "--verify", ""], "runs nothing"),
    ],
)
def test_bad_requests_are_refused(cli, project, args, message):
    result = cli("claim", *args)
    assert result.exit_code == 1 and message in result.stderr
    assert held(cli) == {}


def test_a_part_that_was_given_up_can_be_claimed_again(cli, project):
    cli("claim", "src/", session="s1")
    cli("release", "src/api/", session="s1")
    cli("claim", "src/api/a.py", session="s1")
    assert [cli("claim", f"src/api/{name}.py", session="s2").exit_code for name in "ab"] == [1, 0]
