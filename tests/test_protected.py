import pytest

from handrail.context import Context


@pytest.mark.parametrize(
    "path",
    [
        *(".env", "api/.env.local", "prod.env", ".ENV", "secrets/db.yaml", "a/secrets/b/c", "tls/server.key"),
        *(".git/config", ".git/hooks/pre-commit", "sub/../.env", "../.ssh/authorized_keys", ".handrail.toml"),
        *(".claude/settings.local.json", "../.claude/settings.json", "../.codex/hooks.json", "../.codex/config.toml"),
        *("../.local/state/handrail/off", "../.config/handrail/config.toml", ".claude/agents/handrail-action-gate.md"),
    ],
)
def test_protected(project, path):
    assert Context().protected.why(f"{project}/{path}")


@pytest.mark.parametrize(
    "path",
    [
        *(".env.example", "api/.env.local.sample", "src/env.py", "secrets.py", "id_rsa.pub", ".gitignore"),
        *(".github/workflows/ci.yml", ".env/lib/site.py", ".claude/commands/x.md", "settings.json", "../notes.txt"),
    ],
)
def test_not_protected(project, path):
    assert Context().protected.why(f"{project}/{path}") is None


def test_symlinks_count_in_both_directions(project, home):
    (project / "innocent").symlink_to(".env")
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(project / "dotfiles.json")
    assert all(Context().protected.why(str(project / name)) for name in ("innocent", "dotfiles.json"))


def test_a_folder_around_our_files_counts_only_as_a_whole(project, home):
    protected = Context().protected
    assert protected.why(str(home / ".claude")) is None
    assert protected.why(str(home / ".claude"), recursive=True)


def test_a_project_inside_a_folder_called_secrets(home, cli, monkeypatch):
    (home / "secrets/app").mkdir(parents=True)
    monkeypatch.chdir(home / "secrets/app")
    cli("init")
    assert Context().protected.why(str(home / "secrets/app/notes.txt")) is None


def test_the_lists_are_config(project, hooks):
    hooks.configure("protect.extra_paths = ['/deploy/*.yaml', '~/vault/', '!.envrc', '!']")
    names = ("deploy/a.yaml", "../vault/x", ".env", ".envrc", "sub/deploy/a.yaml")
    assert [bool(Context().protected.why(f"{project}/{name}")) for name in names] == [True, True, True, False, False]
