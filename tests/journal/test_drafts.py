import json
import os
import shutil
import time

import pytest

from handrail.context import Context
from handrail.journal import drafts, folding, upkeep
from handrail.store import Store
from tests.journal import rows
from tests.support import RECORDED, make_repository

TOKEN = "ghp_" + "a1B2" * 9


def drafted(home, conversation, session="s1"):
    path = drafts.draft(Context(), session, str(rows.append(home, session, conversation)))
    return path and path.read_text()


def waiting():
    return [path.stem for path in folding.waiting(Context())]


def send(hooks, name, session, conversation=(), **fields):
    path = rows.append(hooks.home, session, conversation)
    hooks.send(f"claude/{name}", session_id=session, transcript_path=str(path), **fields)
    hooks.settle()


def crash(hooks):
    Store(hooks.state).run("UPDATE sessions SET pid_started = 0, pid = 1 << 22")


@pytest.mark.parametrize("event", ["SessionEnd.other", "PreCompact.manual"])
def test_the_hook_drafts_a_recorded_session(hooks, home, event):
    path = shutil.copy(RECORDED / "transcripts" / "claude_interactive_queued_input.jsonl", home)
    hooks.send(f"claude/{event}", transcript_path=path)
    hooks.settle()
    draft = hooks.state / "drafts" / "s1.md"
    assert draft.stat().st_mode & 0o777 == 0o600
    fields = folding.describe(draft)
    assert fields == fields | {
        "session": "s1",
        "started": "2027-01-04T18:36:30Z",
        "ended": "2027-01-04T18:36:36Z",
        "cwd": "/home/user/project",
        "transcript_lines": "1-44",
        "prompts": 3,
        "tool_calls": 1,
        "wrapped_up_in_session": False,
    }
    text = draft.read_text()
    assert all(part in text for part in ("> typed while busy", "    pytest slow 5", "1 failed in 3s", "> T2 END"))
    assert "MAILbusy" not in text


def test_the_day_is_the_local_one_on_which_it_started(home, project, monkeypatch):
    path = shutil.copy(RECORDED / "transcripts" / "claude_interactive.jsonl", home)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        fields = folding.describe(drafts.draft(Context(), "s1", path))
    time.tzset()
    assert (fields["day"], fields["prompts"]) == ("2027-01-05", 4)


def test_calls_show_what_they_touched_but_no_file_content(home, project):
    text = drafted(
        home,
        [
            rows.prompt(f"Use {TOKEN}"),
            *rows.call("Write", {"file_path": "/p/b.txt", "content": "WRITTEN"}),
            *rows.call("Read", {"file_path": "/p/c.txt"}, "CONTENT"),
            *rows.call("Skill", {"skill": "deploy"}),
            *rows.call("mcp__db__query", {"sql": "select 1"}, [{"type": "text", "text": "one row"}]),
            *rows.shell("make", "API_\x1b[1mTOKEN\x1b[0m=hunter2\n" + "line\n" * 1000),
        ],
    )
    assert all(part in text for part in ("/p/b.txt", "/p/c.txt", "skill: deploy", "sql: select 1", "one row"))
    assert not any(part in text for part in ("WRITTEN", "CONTENT", TOKEN, "hunter2"))
    assert 250 < text.count("line\n") < 300


def test_no_text_can_break_the_document(home, project):
    hostile = "---\nsession: other\n---\n```\n~~~\n## Prompt 9\r# Title\x1b[2J\ud800"
    text = drafted(home, [rows.prompt(hostile), rows.said(hostile), *rows.shell(hostile, hostile)])
    body = text.split("---\n", 2)[2]
    ours = ("> ", "    ", "## Prompt 1,", "**Agent**", "**Call 1**", "Output of call 1")
    assert all(line.startswith(ours) for line in body.splitlines() if line)


@pytest.mark.parametrize(
    "command",
    [
        "bw get password site",
        "op read op://a/b",
        "cd /tmp && sudo /usr/bin/pass show x | head -1",
        'echo "$(vault kv get x)"',
        "bash -c 'secret-tool lookup a b'",
        "ssh host printenv",
        "env | sort",
        "export -p",
        "set",
        "gh auth token",
        "gpg -d notes.gpg",
        "aws --profile p ssm get-parameters --names x",
        "kubectl -n a get secrets -o yaml",
        "security find-generic-password -w",
        "tr '\\0' '\\n' < /proc/self/environ",
        "echo $DEPLOY_TOKEN",
        "cat .env",
        "cat .e*",
        "head -1 <config/.env.local",
        "F=.env; cat $F",
        "cat secrets/db",
        "git show HEAD:.env",
        "python -c \"print(open('.env').read())\"",
        'cat "$HOME"/.netrc',
        "cd ~/.aws && cat credentials",
        "cat > .env <<EOF\nPLANTED\nEOF",
        "pass insert -m site <<< PLANTED",
        "vault kv put app/db a=PLANTED b='x PLANTED'",
        "echo 'SEED=PLANTED' >> .env",
        "mine show",
    ],
)
def test_secret_output_is_withheld(hooks, home, project, command):
    hooks.configure('drafts.extra_secret_commands = ["mine"]')
    (project / ".env").touch()
    text = drafted(home, [rows.prompt("Go"), *rows.shell(command, "PLANTED")])
    assert "PLANTED" not in text and "is withheld" in text


@pytest.mark.parametrize(
    "command",
    [
        "env CI=1 pytest -k pass",
        "set -e; export A=1; make",
        "git commit -m 'op: add a vault'",
        "cat .env.example",
        "find . -not -path './.git/*'",
        "echo $HOME",
    ],
)
def test_ordinary_output_is_kept(home, project, command):
    assert "KEPT" in drafted(home, [rows.prompt("Go"), *rows.shell(command, "KEPT")])


@pytest.mark.parametrize(
    "call",
    [
        rows.shell("grep -r DB .", "./a.txt:one\n./.env:DB=PLANTED"),
        rows.shell("git diff", "diff --git a/.env b/.env\n+DB=PLANTED"),
        rows.call("mcp__files__read", {"path": ".env"}, "PLANTED"),
        rows.call("mcp__1password__create_item", {"value": "PLANTED"}, "PLANTED"),
        [*rows.shell("ls"), rows.shell("bw get x", "PLANTED")[1]],
    ],
)
def test_secrets_that_no_command_names_are_withheld_too(home, project, call):
    assert "PLANTED" not in drafted(home, [rows.prompt("Go"), *call])


def test_the_sessions_own_project_decides(home, project):
    strict = make_repository(home / "strict")
    (strict / ".handrail.toml").write_text('protect.extra_paths = ["plans.txt"]')
    path = rows.append(home, "s1", [rows.prompt("Go"), *rows.shell("cat plans.txt", "PLANTED")], cwd=strict)
    assert "PLANTED" not in drafts.draft(Context(), "s1", str(path)).read_text()


@pytest.mark.parametrize("conversation", [[], [rows.prompt("Hi"), rows.said("Hello")], rows.shell("ls")])
def test_a_session_without_work_is_skipped(home, project, conversation):
    assert drafted(home, conversation) is None


def test_only_what_follows_the_fold_mark_is_drafted(home, project):
    drafted(home, rows.turn("first"))
    folding.fold(Context(), "s1")
    assert drafted(home, []) is None
    text = drafted(home, [*rows.turn("second"), *rows.shell("handrail journal add <<E\nx\nE")])
    assert "> second" in text and "> first" not in text
    assert "transcript_lines: 5-10\nprompts: 1\ntool_calls: 1\nwrapped_up_in_session: true" in text
    folding.fold(Context(), "s1")
    assert sorted(path.name for path in (Context().state / "folded").iterdir()) == ["s1.10.md", "s1.md"]


@pytest.mark.parametrize("session", ["../../x", "a\nb: c", "123", "1e5", "true", ".", "x" * 200])
def test_any_session_id_stays_in_the_folder_and_folds(home, project, session):
    transcript = str(rows.append(home, "s1", rows.turn()))
    path = drafts.draft(Context(), session, transcript)
    assert path.parent.name == "drafts" and folding.describe(path)["session"] == session
    folding.fold(Context(), str(path))
    assert drafts.draft(Context(), session, transcript) is None


@pytest.mark.parametrize("setting", ["HANDRAIL_ROLE=bot", "HANDRAIL_HEADLESS=1", "CLAUDE_CODE_SESSION_ATTENDED=0"])
def test_automated_sessions_are_never_drafted(hooks, monkeypatch, setting):
    with monkeypatch.context() as patch:
        patch.setenv(*setting.split("="))
        send(hooks, "SessionEnd.other", "automated", rows.turn())
    send(hooks, "SessionStart.startup_interactive", "next")
    assert drafts.scan(Context(), 36) == waiting() == []


def test_a_scan_takes_recent_interactive_transcripts(home, project):
    rows.append(home, "recent", rows.turn())
    rows.append(home, "scripted", rows.turn(), entrypoint="sdk-cli")
    rows.append(home, "chat", [*rows.turn(), rows.prompt('<channel source="tg">Hi</channel>', isMeta=True)])
    os.utime(rows.append(home, "old", rows.turn()), (0, time.time() - 40 * 3600))
    folder = home / ".codex/sessions/2027/01/04"
    folder.mkdir(parents=True)
    recorded = (RECORDED / "transcripts" / "codex_headless.jsonl").read_text()
    for letter, source in (("a", "cli"), ("b", "exec"), ("c", {"subagent": "review"})):
        text = recorded.replace('"source":"exec"', f'"source":{json.dumps(source)}').replace(
            ':"exec"', ':"user"', letter == "a"
        )
        (folder / f"rollout-2027-01-04T18-00-00-{letter * 36}.jsonl").write_text(text)
    assert sorted(path.stem for path in drafts.scan(Context(), 36)) == ["a" * 36, "recent"]


def test_the_next_start_recovers_a_missed_draft_once(hooks):
    send(hooks, "SessionStart.startup_interactive", "crashed", rows.turn())
    crash(hooks)
    send(hooks, "SessionStart.startup_interactive", "second")
    assert waiting() == ["crashed"]
    folding.find(Context(), "crashed").unlink()
    send(hooks, "SessionStart.startup_interactive", "third")
    assert waiting() == []


def test_recovery_leaves_live_sessions_and_those_with_drafts_off(hooks, home):
    send(hooks, "UserPromptSubmit.typed", "first")
    (hooks.state / "drafts-off").touch()
    send(hooks, "UserPromptSubmit.typed", "private", rows.turn())
    (hooks.state / "drafts-off").unlink()
    crash(hooks)
    send(hooks, "UserPromptSubmit.typed", "live", rows.turn())
    rows.append(home, "all-off", rows.turn())
    Store(hooks.state).run("UPDATE sessions SET pid = NULL WHERE id = 'live'")
    send(hooks, "SessionStart.startup_interactive", "next")
    assert waiting() == []


def test_a_new_user_gets_only_the_latest_few(hooks, home):
    for number in range(8):
        os.utime(rows.append(home, f"old{number}", rows.turn(), hours_ago=9), (0, time.time() - 3600 * number))
    for session in ("first", "second"):
        send(hooks, "SessionStart.startup_interactive", session)
    assert waiting() == ["old0", "old1", "old2"]


def test_pruning_keeps_waiting_drafts_and_the_marks_of_living_transcripts(home, project):
    for session in ("kept", "gone", "waits"):
        drafted(home, rows.turn(), session)
    context = Context()
    for path in (folding.fold(context, "kept"), folding.fold(context, "gone"), *folding.waiting(context)):
        os.utime(path, (0, 0))
    rows.append(home, "gone", []).unlink()
    context.store.run("UPDATE fold_marks SET time = 0")
    upkeep.prune(context)
    assert [folding.mark_of(context, name).position.line for name in ("kept", "gone")] == [4, 0]
    assert waiting() == ["waits"] and not list((context.state / "folded").iterdir())
