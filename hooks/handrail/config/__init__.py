"""The settings in force: the defaults, then the user's file, then what a project's file may change."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from handrail.config import schema, trust
from handrail.files import read_or_empty
from handrail.text import tilde

PROJECT_FILE = ".handrail.toml"


@dataclass(frozen=True, eq=False)
class Config:
    """Values by dotted key: `config["claims.on_conflict"]`.

    The same object is returned until a file changes, so it can key an `lru_cache` of whatever is compiled from it.
    """

    values: dict[str, Any]
    problems: tuple[str, ...]
    file: Path
    state: Path
    record: Path
    bin: Path

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def with_extras(self, key: str) -> list[str]:
        """A list followed by its `extra_` companion."""
        section, _, name = key.partition(".")
        return [*self[key], *self[f"{section}.extra_{name}"]]


def user_file() -> Path:
    named = os.environ.get("HANDRAIL_CONFIG")
    return Path(os.path.expanduser(named or platformdirs.user_config_dir("handrail") + "/config.toml")).absolute()


def load() -> Config:
    file = user_file()
    folders = platformdirs.user_state_dir("handrail"), platformdirs.user_data_dir("handrail"), os.path.expanduser("~")
    return _for_user(file, _read(file), *folders)


def for_project(user: Config, root: Path) -> Config:
    file = root / PROJECT_FILE
    content = _read(file)
    if not content:
        return user
    return _for_project(user, file, content, isinstance(content, bytes) and trust.is_trusted(user.state, file, content))


def _read(file: Path) -> bytes | str:
    """The file's content, or as text the reason why there is none."""
    try:
        if file.exists() and not (file.is_file() and file.stat().st_size <= schema.MAX_BYTES):
            return "it is not a regular file of at most 1 MB"
        return read_or_empty(file)
    except OSError as error:
        return str(error.strerror)


def _parse(file: Path, content: bytes | str) -> tuple[dict[str, Any] | None, list[str]]:
    values, problems = schema.parse(content) if isinstance(content, bytes) else (None, [f"not read: {content}."])
    return values, [f"{tilde(file)}: {problem}" for problem in problems]


@lru_cache(maxsize=4)
def _for_user(file: Path, content: bytes | str, state: str, data: str, home: str) -> Config:
    chosen, problems = _parse(file, content)
    if chosen is None:  # it may say what is secret, and who may read prompts
        chosen = {"stream.enabled": False, "drafts.enabled": False}
        problems[-1] += " The stream and drafts are off until it is mended."
    values = schema.defaults() | chosen

    def folder(key: str, default: str = "") -> Path:
        return Path(home, os.path.expanduser(values[key] or default))

    folders = folder("paths.state", state), folder("paths.record", f"{data}/record"), folder("paths.bin")
    return Config(values, tuple(problems), file, *folders)


@lru_cache(maxsize=32)
def _for_project(user: Config, file: Path, content: bytes | str, trusted: bool) -> Config:
    chosen, problems = _parse(file, content)
    values, waiting = trust.apply(user.values, chosen or {}, trusted)
    if misplaced := [key for key in chosen or () if key.startswith(trust.USER_ONLY)]:
        problems.append(f"{tilde(file)}: {', '.join(misplaced)} can be set only in {tilde(user.file)}.")
    if waiting:
        problems.append(f"{tilde(file)}: {', '.join(waiting)} will apply once you have run `handrail trust`.")
    return Config(values, (*user.problems, *problems), user.file, user.state, user.record, user.bin)
