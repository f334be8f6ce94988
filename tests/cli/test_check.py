import json
import subprocess
import sys

import pytest

from tests.support import ROOT, git, make_repository


@pytest.fixture
def found(cli, project):
    def run(*args):
        result = cli("check", "--json", *args)
        reports = [(each["path"], each["line"], each["rule"]) for each in json.loads(result.stdout)]
        assert result.exit_code == bool(reports)
        return reports

    return run


def stage(project, files, commit=False):
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
    git(project, "add", "-A")
    if commit:
        git(project, "commit", "-qm", "Change")


def test_files_and_folders(found, project):
    stage(project, {".gitignore": ".env\nbuild/", ".env": "A=1", "build/a.py": "eval(a)", ".env.example": "A="})
    (project / "-a b.py").write_text("\neval(a)\n")
    assert found() == found("--", "-a b.py") == [("-a b.py", 2, "eval")]
    assert found(".env", "build/a.py") == [(".env", None, "protected"), ("build/a.py", 1, "eval")]
    assert found("a.txt") == []


def test_outside_a_repository(found, cli, home, monkeypatch):
    (home / "plain").mkdir()
    (home / "plain" / "a.py").write_text("eval(a)")
    monkeypatch.chdir(home / "plain")
    assert found() == [("a.py", 1, "eval")]
    assert "not in a git repository" in cli("check", "--staged").stderr
    assert "There is no file b.py" in cli("check", "b.py").stderr


def test_staged_judges_the_added_lines_of_the_index(found, project):
    stage(project, {"a.py": "eval(old)\n", "b.py": ""}, commit=True)
    stage(project, {"a.py": "eval(old)\neval(staged)\n", "b.py": "x = 1\n", "new\nline.py": "eval(a)", "c.bin": "\0"})
    (project / "a.py").write_text("")
    (project / "b.py").write_text("eval(unstaged)\n")
    assert found("--staged") == [("a.py", 2, "eval"), ("new\nline.py", 1, "eval")]
    assert found("--staged", "b.py") == []


def test_staged_from_a_subfolder_before_the_first_commit(found, home, monkeypatch):
    git(home, "init", "-q", "fresh")
    stage(home / "fresh", {"sub/a.py": "eval(a)", ".env": "A=1", ".claude/settings.json": "{}"})
    monkeypatch.chdir(home / "fresh" / "sub")
    assert found("--staged") == [("../.env", None, "protected"), ("a.py", 1, "eval")]


def test_a_rename_or_a_removal_adds_nothing(found, project):
    stage(project, {"a.py": "eval(old)\n", ".env": "A=1"}, commit=True)
    git(project, "mv", "a.py", "b.py")
    git(project, "rm", "-q", ".env")
    assert found("--staged") == []


def test_a_merge_adds_nothing(found, project):
    git(project, "checkout", "-qb", "theirs")
    stage(project, {"a.py": "eval(theirs)\n"}, commit=True)
    git(project, "checkout", "-q", "main")
    git(project, "merge", "-q", "--no-ff", "--no-commit", "theirs")
    assert found("--staged") == []


def test_settings_apply(found, hooks, project):
    stage(project, {"vendor/a.py": "eval(a)", "ca.pem": "", "b.py": "eval(b)"})
    hooks.configure('[security]\nignore_paths = ["vendor/"]\n[protect]\nextra_paths = ["!ca.pem"]')
    assert found() == found("--staged") == [("b.py", 1, "eval")]


def test_with_the_real_pre_commit(hooks, project, home):
    """The manifest as shipped, except that the command comes from PATH: building its environment needs a network."""
    manifest = ROOT / ".pre-commit-hooks.yaml"
    pre_commit = [sys.executable, "-m", "pre_commit"]
    subprocess.run([*pre_commit, "validate-manifest", manifest], check=True)
    source = make_repository(home / "source")
    stage(source, {manifest.name: manifest.read_text().replace("language: python", "language: system")}, commit=True)
    hooks.stub("handrail", f'exec "{sys.executable}" -m handrail "$@"')
    entry = {"repo": str(source), "rev": git(source, "rev-parse", "HEAD").strip(), "hooks": [{"id": "handrail"}]}
    stage(project, {".pre-commit-config.yaml": json.dumps({"repos": [entry]}), "-a.py": "eval(old)\n"}, commit=True)
    subprocess.run([*pre_commit, "install"], check=True)
    (project / "-a.py").write_text("eval(old)\neval(new)\n")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        git(project, "commit", "-am", "Refused")
    assert "-a.py:2 (eval)" in refusal.value.stderr
    stage(project, {"-a.py": "eval(old)\nx = 1\n"}, commit=True)
