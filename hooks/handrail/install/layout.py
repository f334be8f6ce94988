"""Where things go: the options, then what the last install chose, then the defaults."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from handrail.clients.environment import claude_home, codex_home
from handrail.config import Config
from handrail.events import Client
from handrail.install.receipt import Receipt, Target

LOCK = "install.lock"
_FILES: dict[Client, str] = {"claude": "settings.json", "codex": "hooks.json"}


@dataclass(frozen=True)
class Options:
    bin: Path | None = None
    settings: tuple[Path, ...] = ()
    hooks_json: tuple[Path, ...] = ()
    codex: bool = False


def bin_folder(options: Options, config: Config, receipt: Receipt) -> Path:
    remembered = receipt.bin if receipt.configured_bin == str(config.bin) else ""
    return Path(_absolute(options.bin or remembered or config.bin))


def targets(options: Options, receipt: Receipt) -> list[Target]:
    """A client's usual file is added unless another one already stands for that client's home."""
    homes: dict[Client, Path] = {"claude": claude_home(), "codex": codex_home()}
    named: dict[Client, tuple[Path, ...]] = {"claude": options.settings, "codex": options.hooks_json}
    found = [target for target in receipt.targets if os.path.isdir(os.path.dirname(target.path))]
    for client, home in homes.items():
        paths = list(named[client])
        served = any((target.client, target.home) == (client, str(home)) for target in found)
        usual = not served and (client == "claude" or home.is_dir())
        if not paths and (usual or (client == "codex" and options.codex)):
            paths.append(home / _FILES[client])
        found += [Target(client, _absolute(path), str(home)) for path in paths]
    unique: dict[str, Target] = {}
    for target in found:
        unique.setdefault(os.path.realpath(target.path), target)
    return list(unique.values())


def claude_homes(among: Iterable[Target]) -> set[str]:
    return {target.home for target in among if target.client == "claude"}


def environments() -> Path:
    """Where install.py builds its private environments. It works out the same folder without platformdirs."""
    return Path(platformdirs.user_data_dir("handrail"), "environments")


def is_on_path(folder: Path) -> bool:
    return os.path.realpath(folder) in map(os.path.realpath, filter(os.path.isabs, os.get_exec_path()))


def _absolute(path: str | Path) -> str:
    return os.path.abspath(os.path.expanduser(path))
