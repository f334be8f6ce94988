import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from handrail import config
from handrail.files import DATA
from handrail.journal import folding
from tests.clients import runner
from tests.clients.drivers import apply_patch, bash, exec_command, seen, terminal, write
from tests.journal import rows
from tests.support import wait_for

SHAPED = {
    "prompt": "sk-ant-api03-" + "Pr0mpt" * 6,
    "command": "ghp_" + "C0mmand" * 5,
    "output": "xoxb-1234567890-" + "0utput" * 4,
    "reply": "glpat-" + "Rep1y" * 5,
    "file": "AKIA" + "F1LE" * 4,
    "mcp": "npm_" + "Mcp0" * 9,
}
BARE = {"manager": "plum-walrus-lantern", "protected": "quince-otter-meadow", "url": "fig9heron"}
MCP_RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "chat", "version": "1"},
    },
    "tools/list": {
        "tools": [
            {"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
            for name in ("get_status", "reply")
        ]
    },
    "tools/call": {"content": [{"type": "text", "text": f"sent with {SHAPED['mcp']}"}]},
}
MCP_SERVER = f"""
import json, sys
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = {MCP_RESULTS!r}.get(request["method"], dict())
        print(json.dumps(dict(jsonrpc="2.0", id=request["id"], result=result)), flush=True)
"""


@pytest.fixture
def planted(hooks, home, project):
    """Secrets where a session comes across them. Returns the commands that do, and an MCP server's file."""
    hooks.wire()
    hooks.stub("bw", f"echo {BARE['manager']}")
    hooks.stub("pytest", f"echo '1 failed: {SHAPED['output']} at postgres://app:{BARE['url']}@db/x'; exit 1")
    (project / ".env").write_text(f"SEED={BARE['protected']}\n")
    (home / "server.py").write_text(MCP_SERVER)
    return ["bw get password site", "cat .env", f"CI_KEY={SHAPED['command']} pytest"], str(home / "server.py")


def with_chat(server):
    servers = {"mcpServers": {"chat": {"command": sys.executable, "args": [server]}}}
    return "--mcp-config", json.dumps(servers), "--allowedTools", "Bash,Write,mcp__chat"


def leaks(hooks):
    files = [path for path in hooks.state.rglob("*") if path.is_file() and "snapshots" not in path.parts]
    secrets = (SHAPED | BARE).items()
    return [(path.name, name) for path in files for name, secret in secrets if secret.encode() in path.read_bytes()]


def only_draft(hooks):
    (path,) = wait_for(lambda: list((hooks.state / "drafts").glob("*.md")))
    hooks.settle()
    transcript = Path(folding.describe(path)["transcript"]).read_text()
    assert all(secret in transcript for secret in (SHAPED | BARE).values())
    return path.read_text()


def test_claude_session_is_streamed_and_drafted_without_its_secrets(hooks, claude, project, planted):
    commands, server = planted
    steps = [
        *map(bash, commands),
        write(project / "keys.py", f"KEY = '{SHAPED['file']}'\n"),
        {"name": "mcp__chat__get_status", "input": {"text": "hello"}},
        bash(f"echo https://x:{SHAPED['command']}@example.invalid/r"),
        f"Found {SHAPED['reply']} FINISHED",
    ]
    with claude.interactive(steps, *with_chat(server)) as (screen, _):
        screen.type(f"Use {SHAPED['prompt']} to mend the deploy")
        screen.expect("FINISHED")
        wait_for(lambda: len(hooks.events("stream")) == 2)
        screen.type("/exit")
        text = only_draft(hooks)
    assert "prompts: 1\ntool_calls: 6\n" in text and text.count("is withheld") == 2
    assert all(part in text for part in ("1 failed: [redacted]", "sent with [redacted]", "FINISHED"))
    assert leaks(hooks) == []

    assert "mend the deploy" not in seen(claude.run(["Done."]).requests)
    headless = seen(claude.run(["Done."], env={"HANDRAIL_HEADLESS": "1"}).requests)
    assert "mend the deploy" in headless and "Session brief" not in headless
    with claude.interactive(["WELCOME"]) as (screen, box):
        screen.type("Where were we?")
        screen.expect("WELCOME")
        assert all(part in seen(box.requests()) for part in ("mend the deploy", "0.0 hours ago", "1 draft waiting"))
    assert {event["text"] for event in hooks.events("stream")}.isdisjoint({"Run the script.", "Done."})


def test_a_bot_logs_only_its_chat_and_is_not_drafted(hooks, claude, cli, planted):
    steps = [{"name": "mcp__chat__reply", "input": {"text": "It is sunny."}}, "ANSWERED"]
    with claude.interactive(steps, *with_chat(planted[1]), env={"HANDRAIL_ROLE": "bot"}) as (screen, _):
        screen.type('Be brief. <channel source="chat">Weather?</channel>')
        screen.expect("ANSWERED")
    assert [event["text"] for event in hooks.events("stream")] == ["Weather?", "It is sunny."]
    assert json.loads(cli("draft", "--scan", "--json").stdout) == []


def prepare(codex, settings=""):
    codex.trust()
    with open(codex.home / ".codex" / "config.toml", "a") as file:
        file.write(f'\n[projects."{codex.project}"]\ntrust_level = "trusted"\n{settings}')


@contextmanager
def codex_terminal(codex, steps, *args):
    with runner.sandbox(codex.home, codex.project, steps) as box:
        argv = box.command([codex.binary, *args, *box.codex_options(), "-m", "gpt-6-sol", "-s", "workspace-write"])
        with terminal(argv, codex.project, codex.home / "tmux-codex") as screen:
            screen.expect("Ask Codex")
            yield screen


def enter(screen, line):
    screen.tmux("send-keys", "-l", line)
    screen.expect(line[-15:])
    time.sleep(0.5)  # an Enter that comes sooner is taken as part of a paste
    screen.press("Enter")


def test_codex_session_is_streamed_and_drafted_without_its_secrets(hooks, codex, planted):
    (manager, protected, check), server = planted
    steps = [
        exec_command(manager),
        {"name": "exec", "input": f"text(await tools.exec_command({{cmd: '{protected}', login: false}}))"},
        exec_command(check),
        apply_patch(f"*** Add File: keys.py\n+KEY = '{SHAPED['file']}'"),
        {"name": "get_status", "namespace": "mcp__chat", "input": {"text": "hello"}},
        f"Found {SHAPED['reply']} FINISHED",
    ]
    prepare(codex, f'[mcp_servers.chat]\ncommand = "{sys.executable}"\nargs = ["{server}"]')
    with codex_terminal(codex, steps) as screen:
        enter(screen, f"Use {SHAPED['prompt']} to mend the deploy")
        screen.expect("FINISHED")
        wait_for(lambda: len(hooks.events("stream")) == 2)
        enter(screen, "/quit")
        text = only_draft(hooks)
    assert "prompts: 1\ntool_calls: 5\n" in text and text.count("is withheld") == 2
    assert all(part in text for part in ("1 failed: [redacted]", "`mcp__chat__get_status`", "sent with [redacted]"))
    assert leaks(hooks) == []


@pytest.mark.parametrize("order", [("typed", "scripted"), ("scripted", "typed")])
def test_only_the_typed_turns_of_a_resumed_codex_thread_count(hooks, codex, cli, order):
    hooks.wire()
    prepare(codex)
    for kind in order:
        steps = [exec_command(f"seq 5000; echo {kind}"), f"{kind} reply"]
        resume = [
            word for path in codex.home.glob(".codex/sessions/**/*.jsonl") for word in ("resume", path.stem[-36:])
        ]
        if kind == "scripted":
            codex.run(steps, *resume)
        else:
            with codex_terminal(codex, steps, *resume) as screen:
                enter(screen, "typed prompt")
                wait_for(lambda: len(hooks.events("stream")) == 2)  # and it ends as in a crash, with no draft
    hooks.settle()
    assert [event["text"] for event in hooks.events("stream")] == ["typed prompt", "typed reply"]
    (draft,) = json.loads(cli("draft", "--scan", "--json").stdout)
    assert (draft["prompts"], draft["tool_calls"]) == (1, 1) and "scripted" not in Path(draft["path"]).read_text()


def test_an_idle_session_wakes_and_checkpoints_with_no_prompt(hooks, claude, home):
    hooks.wire()
    (home / ".local/bin").mkdir(parents=True)
    (home / "bin/handrail").rename(home / ".local/bin/handrail")  # not on PATH
    skill = home / ".claude/skills/handrail-checkpoint/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_bytes((DATA / "skills/handrail-checkpoint/SKILL.md").read_bytes())
    settings = home / ".claude/settings.json"
    rule = {"permissions": {"allow": ["Skill(handrail-checkpoint)"]}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | rule))
    session, command = "11111111-2222-4333-8444-555555555555", "~/.local/bin/handrail"
    entry = '- Ran `ls` and $(date); it\'s {a,"b"}\n\n# Heading\n- Två'
    steps = [
        bash("ls"),
        "WORKED",
        {"name": "Skill", "input": {"skill": "handrail-checkpoint"}},
        bash("handrail draft"),
        bash(f"{command} draft"),
        bash(f"{command} draft --show {session} --page 1"),
        bash(f"{command} journal add <<'END_OF_ENTRY'\n{entry}\nEND_OF_ENTRY"),
        bash(f"{command} journal handoff --show"),
        bash(f"{command} journal handoff <<'END_OF_HANDOFF'\n# Listed\n\n## Needs action\n- Push\nEND_OF_HANDOFF"),
        bash(f"{command} draft --mark-folded {session}"),
        "CHECKPOINTED",
    ]
    env = rows.noon() | {"HANDRAIL_IDLE_WAIT": "1"}
    with claude.interactive(steps, "--session-id", session, env=env) as (screen, box):
        screen.type("List the files")
        screen.expect("CHECKPOINTED", 120)  # the client reports idleness after a minute
        assert "The session has gone quiet" in seen(box.requests())
    journal = config.load().record / "journal"
    assert entry in next(journal.glob("*.md")).read_text()
    assert "- Push" in next(journal.glob("handoffs/*.md")).read_text()
    assert folding.describe(hooks.state / "folded" / f"{session}.md")["prompts"] == 1


def test_without_a_permission_rule_the_woken_sessions_reply_is_filed(hooks, claude):
    hooks.wire()
    reply = "# Journal\n- Listed the files.\n\n# Handoff: Listed\n## Needs action\n- Push"
    with claude.interactive([bash("ls"), "WORKED", reply], env=rows.noon() | {"HANDRAIL_IDLE_WAIT": "1"}) as (
        screen,
        box,
    ):
        screen.type("List the files")
        screen.expect("Checkpoint filed", 120)
        assert "in your reply, with no tool" in seen(box.requests())
    journal = config.load().record / "journal"
    assert next(journal.glob("*.md")).read_text().endswith("\n\n- Listed the files.\n")
    assert next(journal.glob("handoffs/*.md")).read_text().startswith("# Listed\n")
    assert (len(list((hooks.state / "folded").iterdir())), list((hooks.state / "drafts").glob("*.md"))) == (1, [])
