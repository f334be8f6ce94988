import os

import pytest

from handrail import config
from handrail.clients.transcripts.reader import Transcript
from handrail.journal import brief
from tests.journal import rows
from tests.support import make_repository

HANDOFF = (
    "# Parser half done\n\n## State\n- hidden\n\n## Needs action\n- Push it\n\n### Soon\n- Tag it\n## Notes\n- hidden\n"
)


@pytest.fixture
def start(hooks):
    hooks.configure("drafts.enabled = false\nsnapshots.enabled = false\npath_check.enabled = false")

    def send(name="startup_interactive", **fields):
        return hooks.send(f"claude/SessionStart.{name}", **fields).context.partition(brief.HEADING)[2]

    return send


def handoff(name, content):
    path = config.load().record / "journal" / "handoffs" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def test_with_nothing_to_say_there_is_no_heading(hooks):
    assert brief.HEADING not in hooks.send("claude/SessionStart.startup_interactive").context


@pytest.mark.parametrize(("hours", "greets"), [(2, False), (7.9, False), (8, True), (100, True)])
def test_hours_come_from_other_interactive_transcripts_own_times(start, home, hours, greets):
    os.utime(rows.append(home, "latest", rows.turn(), hours_ago=hours), (0, 0))
    rows.append(home, "latest-file", rows.turn(), hours_ago=200)
    rows.append(home, "latest-file", [{"type": "cost-state"}] * 500)
    rows.append(home, "scripted", rows.turn(), entrypoint="sdk-cli")
    rows.append(home, "s1", rows.turn())
    text = start()
    assert f" {hours:.1f} hours ago" in text and (brief.GREET in text) == greets


def test_a_bot_is_not_the_person(start, home, monkeypatch):
    rows.append(home, "person", rows.turn(), hours_ago=9)
    with monkeypatch.context() as patch:
        patch.setenv("HANDRAIL_ROLE", "bot")
        start(session_id="bot", transcript_path=str(rows.append(home, "bot", rows.turn())))
    assert "9.0 hours" in start()


def test_many_unattended_runs_neither_bury_the_person_nor_get_read(start, home, monkeypatch):
    start(session_id="person", transcript_path=str(rows.append(home, "person", rows.turn(), hours_ago=3)))
    for number in range(300):
        rows.append(home, f"run{number}", [rows.said("Done.")], entrypoint="sdk-cli")
    opened, read = [], Transcript.last_activity
    monkeypatch.setattr(Transcript, "last_activity", lambda self: opened.append(self) or read(self))
    assert "3.0 hours" in start() and len(opened) < 120


@pytest.mark.parametrize("content", [HANDOFF, HANDOFF.replace("\n", "\r"), "\ufeff" + HANDOFF.replace("\n", "\r\n")])
def test_the_newest_handoffs_title_and_actions(start, content):
    handoff("2027-01-03-evening.md", content)
    handoff("2027-01-02-evening.md", "# Older")
    handoff("README.md", "# Not one")
    assert start().splitlines()[2:] == [
        "> # Parser half done",
        "> Needs action:",
        "> - Push it",
        "> ### Soon",
        "> - Tag it",
    ]


def test_a_long_handoff_is_cut_and_redacted(start):
    handoff("2027-01-03-a.md", "T\n## Needs action\n```\n# comment\n```\n" + "- rotate password=hunter22\n" * 17)
    text = start()
    assert text.count("rotate") == 12 and "hunter22" not in text and "(5 more lines in the file)" in text


def test_a_handoff_in_utf16_is_named_as_such(start):
    handoff("2027-01-03-a.md", HANDOFF.encode("utf-16"))
    assert "is not UTF-8" in start()


def test_a_checkpoints_handoff_is_shown_only_in_its_project(start, cli, home):
    handoff("2020-01-01-all.md", "# For everyone")
    cli("journal", "handoff", input=HANDOFF + "Project: /elsewhere\n")
    other = str(make_repository(home / "other"))
    assert "Parser half done" in start() and "For everyone" in start(cwd=other)
    (written,) = (config.load().record / "journal" / "handoffs").glob("*-project.*")
    written.rename(written.with_name("2099-01-01-renamed.md"))
    assert "Parser half done" in start() and "For everyone" in start(cwd=other)


def test_drafts_are_counted_on_startup_and_resume_only(start, hooks, monkeypatch):
    (hooks.state / "drafts").mkdir(parents=True)
    for name in ("a.md", "b.md", ".unfinished"):
        (hooks.state / "drafts" / name).touch()
    assert "2 drafts waiting" in start() and "2 drafts waiting" in start("resume")
    assert start("clear") == start("compact") == ""
    monkeypatch.setenv("HANDRAIL_HEADLESS", "1")
    assert start() == ""
