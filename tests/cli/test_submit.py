import subprocess
from datetime import timedelta

import pytest
from freezegun import freeze_time


@pytest.fixture
def claimed(cli, hooks):
    hooks.stub("pytest", "test ! -e ~/broken")
    hooks.stub("mypy", "true")
    cli("claim", "T1", "a.txt", "--verify", "pytest", "--verify", "mypy", "--purpose", "Fix <b>*it*", session="s1")
    hooks.write("a.txt")


def test_submit_says_what_is_missing_until_nothing_is(cli, hooks, claimed, home, project):
    def refusal():
        result = cli("submit", session="s1")
        assert (result.exit_code, result.stdout) == (1, "")
        return result.stderr

    assert "`pytest` has not run.\n    Run: handrail verify --claim 1 -- pytest\n  `mypy` has not run" in refusal()
    hooks.shell("mypy && pytest -k one")
    assert "`pytest -k one` is not the same check" in refusal() and "mypy" not in refusal()
    hooks.shell("pytest | cat")
    assert "with an unknown result" in refusal()
    hooks.shell("pytest")
    (home / "broken").touch()
    hooks.shell("pytest")
    assert "`pytest` failed" in refusal()
    (home / "broken").unlink()
    hooks.shell("pytest")
    (project / "b.txt").touch()
    assert refusal().count("stale: files have changed since") == 2
    hooks.shell("pytest && mypy")

    summary = cli("submit", "T1", session="s1").stdout
    assert summary.startswith("## T1: Fix \\<b\\>\\*it\\*\n\n### Files changed\n\n- `a.txt`\n")
    assert "- **pass** `pytest` at " in summary and "- **pass** `mypy` at " in summary
    assert "active-claims:0" in cli("status", "--hook-format").stdout
    assert "it is submitted" in cli("submit", "T1", session="s1").stderr


def test_a_description_is_never_proof(cli, hooks, claimed, home):
    file = home / "notes.txt"
    file.write_bytes(b"\xef\xbb\xbfpytest: \x1b[32m9 passed\x1b[0m\r\n```\r\npassword=hunter22\r\n  \r\n")
    assert cli("submit", "--output-file", file, session="s1").exit_code == 1
    hooks.shell("pytest && mypy")
    summary = cli("submit", "--output-file", file, session="s1").stdout
    assert "not verified.\n\n````\npytest: 9 passed\n```\npassword=[redacted]\n````\n" in summary
    file.write_text("notes", "utf-16")
    assert "not UTF-8" in cli("submit", "--output-file", file, session="s1").stderr


def test_neither_anothers_claim_nor_anothers_pass_will_do(cli, hooks, claimed):
    hooks.shell("pytest && mypy", session_id="s2")
    assert "s1 holds it" in cli("submit", "T1", session="s2").stderr
    assert cli("submit", session="s1").exit_code == 1


@pytest.mark.parametrize(
    "required", ['timeout -k 1 9 pytest -k "a b"', "pytest *.txt", "A=1 pytest && mypy", "cd .git && mypy"]
)
def test_the_command_that_submit_suggests_is_enough(cli, hooks, required):
    hooks.wire()
    hooks.stub("pytest", "true")
    hooks.stub("mypy", "true")
    cli("claim", "a.txt", "--verify", required)
    subprocess.run(["sh", "-c", cli("submit").stderr.partition("Run: ")[2]], check=True)
    assert cli("submit").exit_code == 0


def test_edits_alone_are_enough_to_submit_and_the_summary_is_of_the_present(cli, hooks):
    assert "You hold no claim." in cli("submit", session="s1").stderr
    hooks.stub("pytest", "true")
    hooks.stub("mypy", "false")
    hooks.shell("pytest -k early")
    hooks.write("b.txt")
    hooks.shell("pytest && mypy")
    hooks.shell("pytest")
    hooks.shell("pytest -k theirs", session_id="s2")
    summary = cli("submit", session="s1").stdout
    assert "- `b.txt`" in summary and "- **pass** `pytest` " in summary and "- **fail** `mypy` " in summary
    assert "-k" not in summary and "active-claims:0" in cli("status", "--hook-format").stdout


@pytest.mark.parametrize(("session", "edited", "status"), [("s1", False, 0), ("s1", True, 1), ("s2", False, 1)])
def test_the_sessions_own_fresh_pass_from_before_the_claim_counts(cli, hooks, session, edited, status):
    hooks.stub("pytest", "true")
    hooks.shell("pytest", session_id=session)
    cli("claim", "a.txt", "--verify", "pytest", session="s1")
    if edited:
        hooks.write("a.txt")
    assert cli("submit", session="s1").exit_code == status


def test_with_two_claims_a_run_counts_for_neither_unless_it_is_pinned(cli, hooks, claimed):
    cli("claim", "T2", "b.txt", session="s1")
    hooks.shell("pytest && mypy")
    assert "has run only outside this claim" in cli("submit", "T1", session="s1").stderr


def test_an_expired_claims_checks_are_not_skipped_by_way_of_the_automatic_one(cli, hooks, claimed):
    with freeze_time(timedelta(hours=5)):
        for _ in range(2):
            assert "Cannot submit claim 1 (T1): it is expired" in cli("submit", session="s1").stderr
            hooks.write("b.txt")
