import os
import re
import time

import pytest

from handrail.store import Store
from tests.support import git, make_repository, wait_for

TOKEN = "ghp_" + "k3Jd9Xq2LmP7vR4tYw8Zb1Nc6Hs5Fg0AeUiO"


def findings(answer):
    return re.findall(r"^- (.*:\d+ \(\w+\))", answer.context, re.MULTILINE)


def prompt(hooks, **fields):
    hooks.send("claude/UserPromptSubmit.typed", **fields)


def stop(hooks, **fields):
    return hooks.send("claude/Stop", **fields)


def generate(hooks, path, line, **fields):
    """Append through a program whose writes the shell reader cannot see."""
    hooks.stub("generate", 'printf "%s\\n" "$2" >>"$1"')
    hooks.shell(f"generate {path} '{line}'", **fields)


def test_a_write_is_told_the_file_line_and_safer_form_once(hooks):
    answer = hooks.write("src/a.py", "import yaml\nyaml.load(body)\n")
    assert "- src/a.py:2 (deserialize)" in answer.context
    assert "Use yaml.safe_load." in answer.context
    assert not answer.decision
    hooks.write("src/a.py", "")
    assert not findings(hooks.write("src/a.py", "yaml.load(body)\n"))


def test_a_write_over_a_file_reports_only_new_lines(hooks, project):
    (project / "a.py").write_text("eval(old)\n")
    assert findings(hooks.write("a.py", "eval(old)\neval(new)\n")) == ["a.py:2 (eval)"]


def test_an_edit_of_part_of_a_line(hooks, project):
    (project / "a.py").write_text("eval(old)\nget(url, verify=False)\n")
    answer = hooks.send(
        "claude/PostToolUse.edit",
        tool_input={"file_path": str(project / "a.py"), "old_string": "True", "new_string": "False"},
        tool_response={"originalFile": "eval(old)\nget(url, verify=True)\n"},
    )
    assert findings(answer) == ["a.py:2 (tls)"]


def test_each_file_of_a_codex_patch(hooks, project):
    (project / "a.py").write_text("eval(old)\neval(new)\n")
    (project / "b.js").write_text("a.innerHTML = b\n")
    patch = "*** Update File: a.py\n@@\n eval(old)\n+eval(new)\n*** Add File: b.js\n+a.innerHTML = b\n"
    answer = hooks.send("codex/PostToolUse.apply_patch", tool_input={"command": patch})
    assert findings(answer) == ["a.py:2 (eval)", "b.js:1 (html)"]


def test_a_notebook_cell(hooks, project):
    edit = {"notebook_path": str(project / "n.ipynb"), "new_source": "1\neval(a)"}
    assert findings(hooks.send("claude/PostToolUse.notebook_edit", tool_input=edit)) == ["n.ipynb (this cell):2 (eval)"]


def test_lines_are_counted_after_formatting(hooks):
    hooks.stub("pad", 'printf "\\n\\n%s\\n" "$(cat "$1")" >"$1"')
    hooks.configure('[[format.custom]]\npath = "*.py"\nrun = ["pad"]')
    assert findings(hooks.write("a.py", "eval(a)\n")) == ["a.py:3 (eval)"]


def test_a_secret_is_neither_repeated_nor_stored(hooks):
    answer = hooks.write("a.py", f'key = "{TOKEN}"\n')
    assert findings(answer) == ["a.py:1 (secret)"]
    stored = [file for file in hooks.state.rglob("*") if file.is_file() and "snapshots" not in file.parts]
    assert TOKEN[4:].encode() not in answer.stdout + b"".join(file.read_bytes() for file in stored)


def test_a_flood_is_cut_short(hooks):
    answer = hooks.write("a.py", "".join(f"eval(a{number})\n" for number in range(500)))
    assert len(findings(answer)) == 15
    assert "handrail check" in answer.context


@pytest.mark.parametrize("setting", ["enabled = false", 'ignore_rules = ["eval"]', 'ignore_paths = ["vendor/"]'])
def test_settings(hooks, setting):
    hooks.configure(f"[security]\n{setting}")
    assert not findings(hooks.write("vendor/a.py", "eval(a)\n"))


def test_stop_covers_the_shell_once(hooks):
    prompt(hooks)
    hooks.write("told.py", "eval(a)\n")
    hooks.shell("echo 'eval(b)' >> told.py")
    generate(hooks, "new.py", "eval(c)")
    assert findings(stop(hooks)) == ["new.py:1 (eval)", "told.py:2 (eval)"]
    assert not findings(stop(hooks))


def test_a_turn_without_the_shell_starts_no_program_at_stop(hooks, home):
    prompt(hooks)
    hooks.write("a.py", "eval(a)\n")
    hooks.stub("git", f"touch {home}/ran")
    assert not findings(stop(hooks))
    assert not (home / "ran").exists()


def test_stop_does_not_send_the_agent_back_twice(hooks):
    prompt(hooks)
    generate(hooks, "a.py", "eval(a)")
    answer = stop(hooks, stop_hook_active=True)
    assert "a.py:1" in answer.notice
    assert not (answer.context or answer.decision)


def test_stop_leaves_out_what_was_there_before_the_turn(hooks, project):
    (project / "a.py").write_text("eval(committed)\n")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Add")
    (project / "a.py").write_text("eval(committed)\neval(uncommitted)\n")
    (project / "b.py").write_text("eval(untracked)\n")
    prompt(hooks)
    hooks.shell("cp b.py copy.py; touch b.py")
    generate(hooks, "a.py", "eval(new)")
    assert findings(stop(hooks)) == ["a.py:3 (eval)"]


def test_stop_covers_what_the_turn_committed(hooks):
    hooks.configure("[snapshots]\nenabled = false")
    prompt(hooks)
    generate(hooks, "a.py", "eval(a)")
    hooks.shell("git add a.py && git -c user.name=T -c user.email=t@example.com commit -qm Add")
    assert findings(stop(hooks)) == ["a.py:1 (eval)"]


@pytest.mark.parametrize("command", ["git pull -q ../other main && sleep 0", "git checkout -q theirs -- a.py"])
def test_stop_leaves_out_what_git_brought(hooks, project, home, command):
    git(home, "clone", "-q", "project", "other")
    (home / "other" / "a.py").write_text("eval(theirs)\n")
    git(home / "other", "add", ".")
    git(home / "other", "commit", "-qm", "Add")
    git(project, "fetch", "-q", "../other", "main:theirs")
    hooks.configure("[gate]\nenabled = false")
    prompt(hooks)
    generate(hooks, "b.py", "eval(own)")
    hooks.shell(command)
    assert (project / "a.py").exists()
    assert findings(stop(hooks)) == ["b.py:1 (eval)"]


def test_stop_leaves_out_other_sessions_and_the_person(hooks, project):
    prompt(hooks)
    generate(hooks, "own.py", "eval(a)")
    hooks.write("written.py", "eval(b)\n", session_id="s2")
    generate(hooks, "generated.py", "eval(c)", session_id="s2")
    (project / "typed.py").write_text("eval(d)\n")
    os.utime(project / "typed.py", (time.time(), time.time()))
    assert findings(stop(hooks)) == ["own.py:1 (eval)"]
    assert findings(stop(hooks, session_id="s2")) == ["generated.py:1 (eval)"]


def test_stop_in_a_repository_with_no_commit(hooks, home):
    git(home, "init", "-q", "fresh")
    prompt(hooks, cwd=str(home / "fresh"))
    generate(hooks, "a.py", "eval(a)", cwd=str(home / "fresh"))
    assert findings(stop(hooks, cwd=str(home / "fresh"))) == ["a.py:1 (eval)"]


def test_stop_leaves_out_a_repository_that_was_cloned_into_the_project(hooks, home):
    theirs = make_repository(home / "theirs")
    (theirs / "a.py").write_text("eval(a)\n")
    git(theirs, "add", ".")
    git(theirs, "commit", "-qm", "Add")
    prompt(hooks)
    hooks.shell("git clone -q ../theirs inner && sleep 0")
    generate(hooks, "inner/b.py", "eval(b)")
    assert findings(stop(hooks)) == ["inner/b.py:1 (eval)"]


def test_stop_leaves_out_what_the_person_typed_between_turns(hooks, project):
    prompt(hooks)
    generate(hooks, "a.py", "x = 1")
    stop(hooks)
    store = Store(hooks.state)
    store.run("UPDATE sessions SET turn_started = turn_started - 60, started = started - 60")
    (project / "a.py").write_text("eval(typed)\n")
    time.sleep(0.02)
    prompt(hooks)
    wait_for(lambda: store.one("SELECT 1 FROM once WHERE key LIKE '%security%'"))
    generate(hooks, "a.py", "eval(new)")
    assert findings(stop(hooks)) == ["a.py:2 (eval)"]


def test_without_snapshots_the_first_turn_has_a_baseline_too(hooks, project):
    hooks.configure("[snapshots]\nenabled = false")
    (project / "a.py").write_text("eval(typed)\n")
    time.sleep(0.02)
    prompt(hooks)
    wait_for(lambda: Store(hooks.state).one("SELECT 1 FROM once WHERE key LIKE '%security%'"))
    generate(hooks, "a.py", "eval(new)")
    assert findings(stop(hooks)) == ["a.py:2 (eval)"]


def test_stop_covers_a_shell_write_whose_start_no_hook_saw(hooks, project):
    (project / "a.py").write_text("eval(a)\n")
    hooks.send("claude/PostToolUse.bash_exit0", tool_input={"command": "echo 'eval(a)' > a.py"}, duration_ms=None)
    assert findings(stop(hooks)) == ["a.py:1 (eval)"]
