import json
import re
import sys
from pathlib import Path

import pytest

from tests.clients.drivers import apply_patch, bash, exec_command, seen, write
from tests.support import ROOT


def read(path):
    return {"name": "Read", "input": {"file_path": str(path)}}


def edit(path, old, new):
    return {"name": "Edit", "input": {"file_path": str(path), "old_string": old, "new_string": new}}


@pytest.fixture
def wired(hooks):
    hooks.wire()
    hooks.stub("ruff", f'exec "{Path(sys.executable).with_name("ruff")}" "$@"')
    hooks.stub("generate", "echo 'eval(generated)' >>made.py")
    rule = '[[rules]]\npath = "*.lock"\naction = "deny"\nmessage = "Leave {path} alone."'
    hooks.configure(f'[format]\nformatters = ["ruff"]\n{rule}')


def test_claude_can_edit_again_after_a_reformat(wired, claude, project):
    file = project / "a.py"
    result = claude.run(
        [write(file, "x  =  1\ny = 2\n"), edit(file, "y = 2", "y  =  3"), edit(file, "x = 1", "x = 4"), "Done."]
    )
    assert file.read_text() == "x = 4\ny = 3\n"
    assert "Reformatted a.py (ruff)" in seen(result.requests)


def test_claude_hears_of_new_lines_only_and_of_rules(wired, claude, project):
    old = "eval(old)\n" + "".join(f"x{number} = {number}\n" for number in range(20_000))
    file = project / "a.py"
    file.write_text(old)
    head = read(file) | {"input": {"file_path": str(file), "limit": 5}}
    steps = [head, edit(file, "x0 = 0", "eval(edited)"), write(project / "b.py", "eval(first)\n")]
    steps += [write(project / "b.py", "eval(first)\neval(second)\n"), write(project / "uv.lock"), bash("generate")]
    heard = seen(claude.run([*steps, "Done.", "Noted."]).requests)
    assert re.findall(r"(\w+\.py:\d+) \(eval\)", heard) == ["a.py:2", "b.py:1", "b.py:2", "made.py:1"]
    assert "Leave uv.lock alone" in heard
    assert not (project / "uv.lock").exists()


def test_codex_patches_are_formatted_searched_and_ruled(wired, codex, project):
    codex.trust()
    steps = [apply_patch("*** Add File: a.py\n+x  =  1; eval( a )"), apply_patch("*** Add File: uv.lock\n+x")]
    heard = seen(codex.run([*steps, exec_command("generate"), "Done.", "Noted."]).requests)
    assert (project / "a.py").read_text() == "x = 1\neval(a)\n"
    assert re.findall(r"(\w+\.py:\d+) \(eval\)", heard) == ["a.py:2", "made.py:1"]
    assert "Leave uv.lock alone" in heard


def test_the_api_example_holds_under_both_clients(hooks, claude, codex, home, project):
    script = home / "example.py"
    script.write_text(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1])
    entry = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": f"{sys.executable} {script}"}]}
    for settings in (".claude/settings.json", ".codex/hooks.json"):
        (home / settings).parent.mkdir(exist_ok=True)
        (home / settings).write_text(json.dumps({"hooks": {"PreToolUse": [entry]}}))
    codex.trust()
    for client, step in ((claude, write(project / "uv.lock")), (codex, apply_patch("*** Add File: uv.lock\n+x"))):
        assert "Let the package manager" in seen(client.run([step, "Done."]).requests)
    assert not (project / "uv.lock").exists()
