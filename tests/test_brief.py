import pytest


def banner(hooks, **fields):
    return hooks.send("claude/SessionStart.startup_interactive", **fields).context.splitlines()[0]


@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        ([], "language unknown"),
        (["Cargo.toml", "pyproject.toml"], "Rust, Python"),
        (["package.json", "tsconfig.json"], "TypeScript"),
        (["sub/go.mod", "App.csproj"], "Go, C#"),
    ],
)
def test_languages_from_a_subfolder(hooks, project, markers, expected):
    (project / "sub").mkdir()
    for marker in markers:
        (project / marker).touch()
    assert banner(hooks, cwd=str(project / "sub")).startswith(f"[handrail] project: {expected} | active-claims:0")


def test_outside_a_project(hooks, home):
    assert "handrail init" in banner(hooks, cwd=str(home))


def test_overrides_are_named(hooks, cli):
    cli("off", "gate")
    assert "off: gate" in banner(hooks)
    cli("off")
    assert "every hook is off" in banner(hooks)
