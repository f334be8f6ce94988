"""The banner: one line at the start of a session."""

import os
from contextlib import suppress
from pathlib import Path

from handrail import switches
from handrail.context import Context
from handrail.errors import StoreError
from handrail.events import Reply, SessionStart
from handrail.text import one_line

# A marker is a file's name or its ending.
MARKERS = {
    "Rust": ("Cargo.toml",),
    "Python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
    "TypeScript": ("tsconfig.json", "deno.json", "deno.jsonc"),
    "JavaScript": ("package.json",),
    "Go": ("go.mod", "go.work"),
    "Java": ("pom.xml", "build.gradle"),
    "Kotlin": ("build.gradle.kts",),
    "Scala": ("build.sbt",),
    "Ruby": ("Gemfile", ".gemspec"),
    "PHP": ("composer.json",),
    "C#": (".csproj", ".sln"),
    "C/C++": ("CMakeLists.txt", "meson.build", "configure.ac"),
    "Swift": ("Package.swift", ".xcodeproj"),
    "Elixir": ("mix.exs",),
    "Dart": ("pubspec.yaml",),
    "Haskell": ("stack.yaml", ".cabal"),
    "Zig": ("build.zig",),
    "Terraform": (".tf",),
}
_NOTHING = " | active-claims:0 ready-tasks:0 blockers:0 prd-status:none"


def banner(event: SessionStart, context: Context) -> Reply:
    parts = [_project_part(context)]
    if context.project and context.enabled("claims"):
        from handrail.overview import banner_part

        with suppress(StoreError):
            parts.append(banner_part(context))
    if context.overrides:
        parts.append(switches.describe(context.state, context.overrides))
    line = "[handrail] " + " | ".join(parts)
    return Reply(context=line, notice=line.replace(_NOTHING, "") if event.source in ("startup", "resume") else "")


def languages(root: Path, cwd: Path) -> list[str]:
    """From the marker files at the root and in each folder from there down to `cwd`."""
    names: set[str] = set()
    for folder in {root, *(folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root))}:
        with suppress(OSError):
            names.update(part for name in os.listdir(folder) for part in (name, os.path.splitext(name)[1]))
    found = [language for language, markers in MARKERS.items() if names.intersection(markers)]
    return [language for language in found if language != "JavaScript" or "TypeScript" not in found]


def _project_part(context: Context) -> str:
    if context.project is None:
        return "not in a project, so no snapshots or claims (`handrail init` makes a folder one)"
    root = context.project.root
    found = languages(root, Path(context.cwd).resolve())
    return f"{one_line(root.name, 60)}: {', '.join(found) or 'language unknown'}"
