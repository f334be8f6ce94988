import json
import sys
import time
from pathlib import Path

import pytest

from handrail import dispatch
from handrail.clients import payloads
from handrail.context import Context
from handrail.edits import formatters
from tests.support import git

UGLY, TIDY = "import os\nx  =  'a'\n", 'import os\n\nx = "a"\n'


@pytest.fixture
def ruff(hooks):
    hooks.stub("ruff", f'exec "{Path(sys.executable).with_name("ruff")}" "$@"')
    hooks.configure('[format]\nformatters = ["ruff"]\ntimeout = 20')


def custom(hooks, body, settings=""):
    hooks.stub("tidy", body)
    hooks.configure(f'[format]\n{settings}\n[[format.custom]]\npath = "*.txt"\nrun = ["tidy", "{{file}}"]')


def test_nothing_is_formatted_until_a_formatter_is_named(hooks, ruff, project):
    hooks.configure("")
    (project / "ruff.toml").touch()
    hooks.write("a.py", UGLY)
    assert (project / "a.py").read_text() == UGLY


@pytest.mark.parametrize("name", ["a.py", "my dir/a b.py", "-x.py", "$(touch no) {path}.py", "日本.py"])
def test_a_changed_file_is_formatted_without_lint_fixes(hooks, ruff, project, name):
    (project / "other.py").write_text(UGLY)
    assert f"Reformatted {name} (ruff)" in hooks.write(name, UGLY).context
    assert (project / name).read_text() == TIDY
    assert (project / "other.py").read_text() == UGLY
    assert not (project / ".ruff_cache").exists()
    assert "Reformatted" not in hooks.write(name, TIDY).context


def test_the_mode_and_links_are_kept(hooks, ruff, project):
    for name in ("a.py", "b.py"):
        (project / name).touch(0o750)
    (project / "hard").hardlink_to(project / "b.py")
    (project / "soft.py").symlink_to("a.py")
    hooks.write("soft.py", UGLY)
    hooks.write("b.py", UGLY)
    assert (project / "a.py").stat().st_mode & 0o777 == 0o750
    assert (project / "soft.py").is_symlink()
    assert (project / "a.py").read_text() == (project / "hard").read_text() == TIDY


def test_the_projects_settings_and_ignore_files_are_obeyed(hooks, ruff, project):
    (project / "ruff.toml").write_text('extend-exclude = ["made"]\n[format]\nquote-style = "single"')
    (project / ".gitignore").write_text("scratch/\n")
    for name in ("a.py", "made/a.py", "scratch/a.py", "../outside.py"):
        hooks.write(name, UGLY)
        assert (project / name).read_text() == (TIDY.replace('"', "'") if name == "a.py" else UGLY)


@pytest.mark.parametrize("folder", [".venv/bin", "web/node_modules/.bin"])
def test_the_projects_own_install_comes_first(hooks, ruff, project, folder):
    (project / folder).mkdir(parents=True)
    hooks.stub("local", "echo local").rename(project / folder / "ruff")
    hooks.write("web/a.py", UGLY)
    assert (project / "web/a.py").read_text() == "local\n"


def test_shell_writes_are_formatted_but_not_a_restore(hooks, ruff, project):
    hooks.configure('[format]\nformatters = ["ruff"]\n[gate]\nenabled = false')
    (project / "old.py").write_text(UGLY)
    git(project, "add", ".")
    hooks.shell(f"cat > new.py <<'EOF'\n{UGLY}EOF\necho >> old.py")
    assert (project / "new.py").read_text() == (project / "old.py").read_text() == TIDY
    hooks.shell("git restore old.py; chmod +x old.py")
    assert (project / "old.py").read_text() == UGLY


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('echo half >"$1"; echo broken >&2; exit 1', "tidy failed (broken)"),
        ('echo half >"$1"; sleep 30', "tidy ran out of time"),
        (': >"$1"', "tidy emptied the file"),
        ('rm "$1"; exit 3', "tidy failed (exit 3)"),
    ],
)
def test_a_faulty_formatter_leaves_the_file_and_is_reported_once(hooks, project, body, said):
    custom(hooks, body, "timeout = 0.5" if "sleep" in body else "")
    assert said in hooks.write("b.txt", "mine\n").notice
    assert "tidy" not in hooks.write("c.txt", "mine\n").notice
    assert (project / "b.txt").read_text() == (project / "c.txt").read_text() == "mine\n"


def test_a_missing_formatter_is_reported(hooks):
    hooks.configure('[[format.custom]]\npath = "*"\nrun = ["no-such-formatter"]')
    assert "no-such-formatter is not installed" in hooks.write("b.txt").notice


def test_a_syntax_error_leaves_the_file(hooks, ruff, project):
    assert "ruff failed" in hooks.write("a.py", "def (\n").notice
    assert (project / "a.py").read_text() == "def (\n"


def test_a_save_during_formatting_is_not_overwritten(hooks, ruff, project):
    hooks.stub("ruff", "echo theirs >a.py; echo formatted")
    hooks.write("a.py", UGLY)
    assert (project / "a.py").read_text() == "theirs\n"


def test_a_projects_formatter_waits_for_trust(hooks, project):
    hooks.stub("tidy", 'echo ran >"$1"')
    (project / ".handrail.toml").write_text('[[format.custom]]\npath = "*"\nrun = ["tidy"]')
    hooks.write("b.txt", "mine\n")
    assert (project / "b.txt").read_text() == "mine\n"


def test_a_dry_run_only_says_what_it_would_do(hooks, project):
    custom(hooks, 'echo ran >"$1"')
    event = payloads.parse(json.dumps(hooks.payload("claude/PostToolUse.edit")).encode())
    context = Context(event, dry_run=True, deadline=time.monotonic() + 30)
    list(dispatch.run_steps(event, context))
    assert f"Would format a.txt: tidy {project}/a.txt" in context.reply.notice
    assert (project / "a.txt").read_text() == "one\ntwo\n"


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"pyproject.toml": "[project]"}, []),
        ({"pyproject.toml": "\ufeff[tool.ruff.lint]\r\n", "go.mod": ""}, ["ruff", "gofmt"]),
        ({"pyproject.toml": "[tool.ruff]\n[tool.black]"}, ["black"]),
        ({"package.json": '{"devDependencies": {"prettier": "3"}}', "Cargo.toml": ""}, ["prettier", "rustfmt"]),
        ({"biome.jsonc": "", ".editorconfig": "[*.sh]\nswitch_case_indent = true"}, ["biome", "shfmt"]),
    ],
)
def test_suggest(project, files, names):
    for name, text in files.items():
        (project / name).write_text(text)
    assert formatters.suggest(project) == names


def test_of_two_presets_the_configured_one_is_chosen(project):
    (project / "web").mkdir()
    (project / "web" / "biome.json").touch()
    assert formatters.choose(["prettier", "biome"], project / "web/src/a.ts", project) == "biome"
    assert formatters.choose(["prettier", "biome"], project / "a.ts", project) == "prettier"


def test_settings_that_a_formatter_ignores_for_one_file(project):
    (project / "crate").mkdir()
    (project / "Cargo.toml").write_text('[workspace.package]\nedition = "2021"')
    (project / "crate" / "Cargo.toml").write_text("[package]\nedition.workspace = true")
    (project / "pyproject.toml").write_text('[tool.black]\nextend-exclude = "/migrations/"')
    assert formatters.prepare("rustfmt", project / "crate/src/a.rs", project).run == ["rustfmt", "--edition", "2021"]
    assert formatters.prepare("black", project / "app/migrations/a.py", project) is None
    assert formatters.prepare("black", project / "app/a.py", project)
