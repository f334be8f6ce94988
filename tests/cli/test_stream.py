import json

from tests.support import make_repository

PROMPT = "claude/UserPromptSubmit.typed"


def texts(result):
    return [message["text"] for message in json.loads(result.stdout)]


def test_a_note_reaches_sessions_redacted(cli, hooks):
    assert cli("stream", "add", "--from", "cron", "Backup failed:", "password=hunter22").exit_code == 0
    assert "cron: Backup failed: password=[redacted]" in hooks.send(PROMPT).context
    assert "cron: Backup failed" in cli("stream", "show").stdout


def test_an_empty_note_is_refused(cli, project):
    assert "The note is empty" in cli("stream", "add", " ").stderr


def test_a_damaged_line_hides_nothing_else(cli, hooks):
    for damage in (b'\xff"speaker"\n["speaker"]\n', b'{"kind": "stream", "data": {"speaker": "torn', b""):
        cli("stream", "add", "note")
        (file,) = (hooks.state / "stream").iterdir()
        file.write_bytes(file.read_bytes() + damage)
    assert texts(cli("stream", "show", "--json")) == ["note"] * 3


def test_a_session_is_shown_no_more_than_it_would_be_sent(cli, hooks, home, monkeypatch):
    hooks.send(PROMPT, session_id="here", prompt="ours")
    hooks.send(PROMPT, session_id="there", prompt="theirs", cwd=str(make_repository(home / "other")))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    hooks.send(PROMPT, session_id="scripted")
    assert texts(cli("stream", "show", "--json", session="here")) == ["ours"]
    assert texts(cli("stream", "show", "--json", "--all")) == ["ours", "theirs"]
    assert cli("stream", "show", "--all", session="here").exit_code == 1
    assert cli("stream", "show", session="scripted").exit_code == 1
