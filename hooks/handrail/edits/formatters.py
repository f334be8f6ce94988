"""The formatter presets, and how each learns of a project's settings."""

import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from handrail import globs
from handrail.edits.programs import upward


class Formatter(NamedTuple):
    run: Sequence[str]
    paths: Sequence[str]
    signs: Sequence[tuple[str, str]] = ()
    """What shows that a folder uses it: a file's name, and an expression to be found in that file."""
    home: Sequence[str] = ()
    """It reads these only in its current folder, so it runs beside the nearest one."""
    filters: bool = False
    """It reads the source on its input and prints the result, and so cannot leave a file half written."""


def _named(names: str) -> list[tuple[str, str]]:
    return [(name, "") for name in names.split()]


def _suffixes(names: str) -> list[str]:
    return [f"*.{name}" for name in names.split()]


_HOOKS = ".pre-commit-config.yaml"
_WEB = "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql"
_PRETTIER_FORMS = "json json5 yaml yml toml js cjs mjs ts cts mts"
PRESETS = {
    "ruff": Formatter(
        ["ruff", "format", "--no-cache", "--force-exclude", "--stdin-filename", "{file}", "-"],
        _suffixes("py pyi"),
        [*_named("ruff.toml .ruff.toml"), ("pyproject.toml", r"^\[tool\.ruff\b"), (_HOOKS, r"id: ruff-format\b")],
        filters=True,
    ),
    "black": Formatter(
        ["black", "--quiet", "--stdin-filename", "{file}", "-"],
        _suffixes("py pyi"),
        [("pyproject.toml", r"^\[tool\.black\]"), (_HOOKS, r"id: black\b")],
        filters=True,
    ),
    "prettier": Formatter(
        ["prettier", "--stdin-filepath", "{file}"],
        _suffixes(f"{_WEB} json5 scss less html vue md mdx yaml yml"),
        [
            *_named(".prettierrc .prettierignore"),
            *(
                (f"{stem}.{form}", "")
                for stem in (".prettierrc", "prettier.config")
                for form in _PRETTIER_FORMS.split()
            ),
            ("package.json", r'"prettier"\s*:'),
            (_HOOKS, r"id: prettier\b"),
        ],
        home=[".prettierignore"],
        filters=True,
    ),
    # Biome 1 replaces some characters of the source when it prints it, so it writes the file itself.
    "biome": Formatter(
        ["biome", "format", "--write", "--no-errors-on-unmatched", "--colors=off", "{file}"],
        _suffixes(_WEB),
        _named("biome.json biome.jsonc"),
        home=["biome.json", "biome.jsonc"],
    ),
    "gofmt": Formatter(["gofmt"], ["*.go"], _named("go.mod go.work"), filters=True),
    # Given a path, rustfmt would also rewrite every module that the file declares.
    "rustfmt": Formatter(
        ["rustfmt"],
        ["*.rs"],
        _named("Cargo.toml rustfmt.toml .rustfmt.toml"),
        home=["rustfmt.toml", ".rustfmt.toml"],
        filters=True,
    ),
    "shfmt": Formatter(
        ["shfmt", "--apply-ignore", "--filename", "{file}"],
        _suffixes("sh bash bats"),
        [
            (".editorconfig", r"^\s*(shell_variant|binary_next_line|switch_case_indent|space_redirects)\b"),
            (_HOOKS, r"id: shfmt\b"),
        ],
        filters=True,
    ),
}


def suggest(root: Path) -> list[str]:
    """The presets that the project already configures."""
    names = [name for name in PRESETS if _configures(root, name)]
    # Beside black, ruff is there to lint.
    return [name for name in names if name != "ruff" or "black" not in names]


def choose(names: Sequence[str], file: Path, root: Path) -> str | None:
    """Of the named presets for this kind of file, the one configured nearest to it, or else the first."""
    fitting = [name for name in names if globs.matcher(*PRESETS[name].paths)(file.name)]
    if len(fitting) > 1:
        configured = (name for folder in upward(file.parent, root) for name in suggest(folder) if name in fitting)
        return next(configured, fitting[0])
    return fitting[0] if fitting else None


def prepare(name: str, file: Path, root: Path) -> Formatter | None:
    """The preset with the settings that it would not read for a single file. None if they exclude the file."""
    preset, folders = PRESETS[name], upward(file.parent, root)
    if name == "black" and _black_excludes(file, folders):
        return None
    if name == "rustfmt" and (edition := _rust_edition(folders)):
        return preset._replace(run=[*preset.run, "--edition", edition])
    return preset


def working_folder(formatter: Formatter, file: Path, root: Path) -> Path:
    folders = upward(file.parent, root)
    return next((folder for folder in folders for name in formatter.home if (folder / name).exists()), root)


def _configures(folder: Path, name: str) -> bool:
    present = ((folder / file, sign) for file, sign in PRESETS[name].signs if os.path.isfile(folder / file))
    return any(re.search(sign, file.read_text("utf-8-sig", "replace"), re.MULTILINE) for file, sign in present)


def _setting(file: Path, key: str) -> Any:
    try:
        value: Any = tomllib.loads(file.read_text("utf-8-sig"))
        for name in key.split("."):
            value = value[name]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def _black_excludes(file: Path, folders: list[Path]) -> bool:
    """Black applies `exclude` and `extend-exclude` only when it searches a folder."""
    for folder in folders:
        if isinstance(settings := _setting(folder / "pyproject.toml", "tool.black"), dict):
            patterns = (str(settings.get(key, "(?!)")) for key in ("exclude", "extend-exclude", "extend_exclude"))
            path = f"/{file.relative_to(folder)}"
            try:
                return any(re.search(pattern, path, re.VERBOSE if "\n" in pattern else 0) for pattern in patterns)
            except re.error:
                return False  # black says what is wrong
    return False


def _rust_edition(folders: list[Path]) -> str | None:
    """As `cargo fmt` passes it. Without one, rustfmt assumes 2015 and rejects `async`."""
    keys = "package.edition", "workspace.package.edition"
    editions = (_setting(folder / "Cargo.toml", key) for folder in folders for key in keys)
    return next((edition for edition in editions if isinstance(edition, str)), None)
