import json
import time

import pytest

from handrail import dispatch
from handrail.clients import payloads
from handrail.context import Context


def rules(hooks, *entries):
    tables = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items()) for entry in entries)
    hooks.configure("".join(f"[[rules]]\n{table}" for table in tables))


@pytest.fixture
def calls(hooks, home):
    """The arguments of each run of the program `note`."""
    log = home / "calls"
    hooks.stub("note", f"printf '%s|' \"$@\" >>{log}; echo >>{log}")
    return lambda: log.read_text().splitlines() if log.exists() else []


@pytest.mark.parametrize(
    ("command", "held"),
    [
        ("npm install left-pad", True),
        ("cd web && env CI=1 /usr/bin/npm --prefix x install", True),
        ("bash -c 'npm install'", True),
        ("echo npm install", False),
        ("npm test", False),
    ],
)
def test_a_command_is_matched_as_parsed(hooks, command, held):
    rules(hooks, {"name": "pnpm", "command": "npm install", "action": "deny", "message": "Use pnpm."})
    assert ("[handrail] Rule pnpm: Use pnpm." in hooks.before_shell(command).reason) == held


@pytest.mark.parametrize(
    ("glob", "path", "held"),
    [
        ("*.lock", "deep/uv.lock", True),
        ("/gen/", "gen/a/b.py", True),
        ("/gen/", "src/gen/b.py", False),
        ("src/**/[ab]?.py", "src/x/a1.py", True),
        ("~/notes/", "../notes/a.md", True),
        ("/*.md", "../a.md", False),
        ("*.md", "../notes/a.md", True),
    ],
)
def test_a_path_is_matched_for_edit_tools_and_shell_writes(hooks, glob, path, held):
    rules(hooks, {"path": glob, "action": "deny", "message": "Not {path}."})
    for answer in (hooks.before_write(path), hooks.before_shell(f"echo x > {path}")):
        assert (f"Not {path}." in answer.reason) == held
    assert not hooks.before_shell(f"cat {path}").decision


def test_every_condition_must_hold(hooks):
    rules(hooks, {"tool": "Bash", "command": "sed", "path": "*.txt", "action": "deny", "message": "No."})
    assert hooks.before_shell("sed -i s/a/b/ a.txt").decision == "deny"
    assert not hooks.before_shell("sed -i s/a/b/ a.md").decision
    assert not hooks.before_shell("echo > a.txt").decision
    assert not hooks.before_write("a.txt").decision


@pytest.mark.parametrize(
    ("tool", "payload"),
    [
        ("Edit|Write", "codex/PreToolUse.apply_patch"),
        ("mcp__*", "claude/PreToolUse.mcp"),
        ("Bash", "claude/PreToolUse.monitor"),
    ],
)
def test_tool_names(hooks, tool, payload):
    rules(hooks, {"tool": tool, "action": "context", "message": "Seen."})
    assert "Seen." in hooks.send(payload).context
    assert "Seen." not in hooks.send("claude/PreToolUse.notebook_edit").context


def test_who_hears_each_action(hooks):
    actions = ({"action": action, "message": f"<{action}>"} for action in ("context", "warn", "ask"))
    rules(hooks, *actions, {"action": "deny", "message": "<off>", "enabled": False})
    answer = hooks.before_write("b.txt")
    assert "<context>" in answer.context and "<warn>" in answer.context
    assert "<warn>" in answer.notice and "<context>" not in answer.notice
    assert answer.decision == "ask" and "<ask>" in answer.reason
    assert hooks.send("codex/PreToolUse.apply_patch").decision == "deny"


def test_placeholders_are_single_arguments_and_meet_no_shell(hooks, project, calls):
    rules(hooks, {"when": "after", "path": "*.txt", "action": "run", "run": ["note", "{path}", "-f={file}", "{other}"]})
    name = "-a $(touch pwned); {tool}.txt"
    hooks.write(name)
    assert calls() == [f"./{name}|-f={project}/{name}|{{other}}|"]
    assert not (project / "pwned").exists()


def test_a_program_runs_for_each_file_only_if_it_takes_one(hooks, calls):
    after = {"when": "after", "path": "*.md", "action": "run"}
    rules(hooks, after | {"run": ["note", "{path}"]}, after | {"run": ["note", "{tool}"]})
    hooks.shell("echo > a.md; echo > b.md; echo > c.txt; false && echo > d.md")
    assert calls() == ["a.md|", "b.md|", "Bash|"]


def test_a_failure_reaches_the_agent_and_a_missing_program_the_person(hooks):
    hooks.stub("lint", "echo 'line 3: bad, password=hunter2'; exit 4")
    after = {"when": "after", "action": "run"}
    rules(hooks, after | {"run": ["lint"], "message": "Mend it."}, after | {"run": ["absent"]})
    answer = hooks.write("b.txt")
    assert "Mend it. `lint` exited 4.\n> line 3: bad, password=[redacted]" in answer.context
    assert "absent is not installed" in answer.notice
    assert "absent" not in hooks.write("c.txt").notice


def test_nothing_runs_for_a_denied_call(hooks, calls):
    rules(hooks, {"action": "run", "run": ["note"]}, {"action": "deny", "message": "No."})
    assert hooks.before_write("b.txt").decision == "deny"
    assert not calls()


def test_an_untrusted_project_may_deny_but_not_run(hooks, project, calls):
    text = '[[rules]]\naction = "run"\nrun = ["note"]\n[[rules]]\npath = "gen/"\naction = "deny"\nmessage = "No."'
    (project / ".handrail.toml").write_text(text)
    assert hooks.before_write("gen/a").decision == "deny"
    hooks.write("b.txt")
    assert not calls()


def test_a_dry_run_runs_nothing(hooks, calls):
    rules(hooks, {"action": "run", "run": ["note", "{path}"]})
    event = payloads.parse(json.dumps(hooks.payload("claude/PreToolUse.edit")).encode())
    context = Context(event, dry_run=True, deadline=time.monotonic() + 30)
    list(dispatch.run_steps(event, context))
    assert "would run: note a.txt" in context.reply.notice
    assert not calls()


@pytest.mark.parametrize("pattern", ["pip install", "uv run pip install", "nice"])
def test_a_command_may_name_a_wrapper(hooks, pattern):
    hooks.configure(f'rules = [{{ command = "{pattern}", action = "context", message = "Use uv add." }}]')
    assert "Use uv add." in hooks.before_shell("nice uv run pip install x").context
    assert "Use uv add." not in hooks.before_shell("uv run pip list").context
