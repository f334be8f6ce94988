import json
import re
import sys

import pytest

from handrail import manifest
from handrail.install import shapes
from handrail.install.jsontext import parse
from tests.clients import runner
from tests.clients.drivers import apply_patch, bash, exec_command, seen, write
from tests.install.helpers import ENTRIES, commands, configure, edit
from tests.support import ROOT

TRUE = {"type": "command", "command": "true"}
MCP_SERVER = """
import json, sys
RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "demo", "version": "1"}},
    "tools/list": {"tools": [{"name": "ping", "description": "Ping", "inputSchema": {"type": "object"}}]},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = RESULTS.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
"""


def one(**fields):
    return [{"hooks": [TRUE | fields]}]


def test_claude_is_guarded_until_the_override_and_gets_its_settings_back(cli, claude, hooks, home, project):
    settings, original = home / ".claude/settings.json", b'{\r\n\t"env": {"A": "1"}\r\n}'
    settings.parent.mkdir()
    settings.write_bytes(original)
    assert cli("install", "--bin", home / "Zo\u00eb's bin").exit_code == 0
    result = claude.run([write(project / ".env"), "Done."])
    assert "[handrail] project" in seen(result.requests) and not (project / ".env").exists()
    (hooks.state / "protect-off").touch()
    claude.run([write(project / ".env"), "Done."])
    assert (project / ".env").exists()
    cli("uninstall")
    assert settings.read_bytes() == original


def test_claude_lists_the_hooks(cli, claude, home):
    cli("install", "--bin", home / "bin")
    with claude.interactive([]) as (terminal, _):
        terminal.type("/hooks")
        assert f"{ENTRIES} hooks" in terminal.expect("PreToolUse")


def test_a_rewrite_by_claude_leaves_one_of_each(cli, claude, home, project):
    market = home / "market/.claude-plugin/marketplace.json"
    market.parent.mkdir(parents=True)
    market.write_text(json.dumps({"name": "local", "owner": {"name": "test"}, "plugins": []}))
    configure('[[hooks]]\nevent = "Stop"\ntype = "mcp_tool"\nserver = "s"\ntool = "t"\ninput = { b = 1, a = 2 }')
    cli("install", "--codex")
    with runner.sandbox(home, project, []) as box:
        box.run([claude.binary, "plugin", "marketplace", "add", str(home / "market")])
    settings = home / ".claude/settings.json"
    assert "extraKnownMarketplaces" in settings.read_text()
    assert "Nothing to change." in cli("install").output and len(commands(settings)) == ENTRIES + 1


def test_codex_runs_the_hooks_once_trusted_and_doctor_agrees(cli, codex, home, project):
    configure('[[hooks]]\nevent = "Stop"\ncommand = "touch ~/stopped"')
    cli("install", "--codex", "--bin", home / "Zo\u00eb's bin")
    listing = runner.list_codex_hooks(codex.binary, home, project)
    assert listing["warnings"] == listing["errors"] == []
    assert "Not trusted" in cli("doctor").output
    codex.trust()
    assert cli("doctor").exit_code == 0 and "need your trust" not in cli("install").output
    codex.run([apply_patch("*** Add File: .env\n+A=1"), apply_patch("*** Add File: b.txt\n+hi"), "Done."])
    assert not (project / ".env").exists() and (project / "b.txt").exists() and (home / "stopped").exists()
    edit(home / ".codex/hooks.json", lambda value: value["hooks"]["Stop"][0]["hooks"][0].update(timeout=9))
    assert "Not trusted in ~/.codex/hooks.json: Stop." in cli("doctor").output


@pytest.mark.parametrize("named", [False, True])
def test_doctor_knows_codexs_trust_through_a_linked_home(cli, codex, home, monkeypatch, named):
    (home / "dotfiles").mkdir()
    (home / ".codex").symlink_to("dotfiles")
    if named:
        monkeypatch.setenv("CODEX_HOME", str(home / ".codex"))
    else:
        command = runner.Sandbox.command
        unnamed = ["env", "-u", "CODEX_HOME"]
        monkeypatch.setattr(runner.Sandbox, "command", lambda box, argv: command(box, [*unnamed, *argv]))
    assert "need your trust" in cli("install").output
    codex.trust()
    assert "need your trust" not in cli("install").output and cli("doctor").exit_code == 0


def test_the_matcher_catches_every_tool_that_acts(hooks, claude, codex, home, project):
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
    log, server, notebook = home / "calls.jsonl", home / "server.py", project / "n.ipynb"
    recorder = hooks.stub("record", f"(cat; echo) >> {log}; echo '{json.dumps({'hookSpecificOutput': denial})}'")
    group = manifest.events()["PreToolUse"][0] | one(command=str(recorder))[0]
    for name in (".claude/settings.json", ".codex/hooks.json"):
        (home / name).parent.mkdir()
        (home / name).write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    server.write_text(MCP_SERVER)
    cell = {"id": "a", "cell_type": "code", "source": "", "metadata": {}, "outputs": []}
    notebook.write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))
    steps = [
        bash("echo shell"),
        {"name": "Monitor", "input": {"command": "echo monitor", "description": "x", "timeout_ms": 5000}},
        {"name": "Read", "input": {"file_path": str(notebook)}},
        {"name": "NotebookEdit", "input": {"notebook_path": str(notebook), "cell_id": "a", "new_source": "1"}},
        {"name": "mcp__demo__ping", "input": {}},
    ]
    servers = {"mcpServers": {"demo": {"command": sys.executable, "args": [str(server)]}}}
    claude.run([*steps, "Done."], "--mcp-config", json.dumps(servers))
    table = f'[mcp_servers.demo]\ncommand = "{sys.executable}"\nargs = ["{server}"]\nrequired = true\n'
    (home / ".codex/config.toml").write_text(table)
    codex.trust()
    ping = {"name": "ping", "namespace": "mcp__demo", "input": {}}
    codex.run([exec_command("echo codex"), apply_patch("*** Add File: b.txt\n+hi"), ping, "Done."])
    calls = [json.loads(line) for line in log.read_text().splitlines() if line]
    caught = [
        text if (text := call["tool_input"].get("command", "")).startswith("echo") else call["tool_name"]
        for call in calls
    ]
    assert caught[:4] == ["echo shell", "echo monitor", "NotebookEdit", "mcp__demo__ping"]
    assert caught[4:] == ["echo codex", "apply_patch", "mcp__demo__ping"]


@pytest.mark.parametrize(
    ("events", "top"),
    [
        ({"Stop": [{"matcher": {}, "hooks": [{}]}], "Unknown": TRUE, "PreToolUse": one(timeout=1.5)}, {"Stop": one()}),
        ({"PreToolUse": one(timeout=0)}, {}),
        ({"PermissionRequest": [TRUE]}, {}),
        ({"Unknown": {"hooks": [TRUE]}}, {}),
        ({}, {"_disabled": {"PreToolUse": one()}}),
        ({}, {"permissions": {"allow": "Bash"}}),
    ],
)
def test_we_know_which_files_claude_drops(claude, home, events, top):
    text = json.dumps({"hooks": {"SessionStart": one(command="touch ~/loaded")} | events} | top)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(text)
    claude.run(["Done."])
    assert (home / "loaded").exists() != any(shapes.fatal_faults("claude", parse(text)))


def test_claude_knows_every_event_that_we_accept(claude, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(
        json.dumps({"hooks": {name: one() for name in shapes.EVENTS["claude"]}})
    )
    assert "Unknown hook event" not in claude.run(["Done."]).stderr


@pytest.mark.parametrize(
    "rest",
    [
        '"Stop": [{"matcher": null, "hooks": [{"type": "prompt"}]}, {"command": "x"}], "Notification": 1}',
        '"Stop": [{"hooks": [{"type": "http", "url": "http://localhost/"}]}]}',
        '"Stop": [{"hooks": [{"type": "command", "command": "x", "timeout": 1.5}]}]}',
        '"Stop": [], "Stop": []}',
        '"Stop": []}, "$schema": ""',
    ],
)
def test_we_know_which_files_codex_drops(codex, home, project, rest):
    text = f'{{"hooks": {{"SessionStart": {json.dumps(one())}, {rest}}}'
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").write_text(text)
    loaded = runner.list_codex_hooks(codex.binary, home, project)["hooks"]
    assert bool(loaded) != any(shapes.fatal_faults("codex", parse(text)))


def test_the_manuals_review_recipe_sends_the_turn_to_a_small_model(cli, claude):
    configure("\n".join(re.findall(r"```toml\n(.*?)```", (ROOT / "docs/extra-hooks.md").read_text(), re.DOTALL)))
    assert cli("install").exit_code == 0
    bodies = [request["body"] for request in claude.run(["All finished."]).requests]
    (review,) = [body for body in bodies if "is backed by a run" in json.dumps(body)]
    assert "haiku" in review["model"] and "All finished." in json.dumps(review)
