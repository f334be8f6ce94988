"""What the installer did, kept so that later runs can update it and undo it."""

import json
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from handrail import files, manifest
from handrail.events import Client
from handrail.install.merge import Added
from handrail.protected import RECEIPT


@dataclass
class Target:
    """A client's hooks file."""

    client: Client
    path: str
    home: str
    """The client's home folder when the file was chosen."""
    added: Added | None = None
    """None if no receipt knows this file."""
    created: bool = False
    blank: str | None = None
    """The file's content, if that was only white space."""


@dataclass
class Receipt:
    version: str = ""
    manifest: str = ""
    bin: str = ""
    configured_bin: str = ""
    """`paths.bin` at the time. Changing that setting outranks an earlier `--bin`."""
    targets: list[Target] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)
    """The digest of each script, agent and skill as it was written."""
    folders: list[str] = field(default_factory=list)
    """Those that the installer created."""
    protected: list[str] = field(default_factory=list)
    user_home: str = field(default_factory=lambda: str(Path.home()))


def manifest_digest() -> str:
    """Of all that the installer takes from the package, so that an upgrade which changes none of it needs no run."""
    shipped = sorted(path for kind in ("scripts", "agents", "skills") for path in (files.DATA / kind).rglob("*"))
    contents = [json.dumps(manifest.events()).encode(), *(path.read_bytes() for path in shipped if path.is_file())]
    return f"{zlib.crc32(b''.join(contents)):08x}"


def load(state: Path) -> Receipt:
    """An empty one if it is lost or unreadable."""
    try:
        stored = json.loads((state / RECEIPT).read_bytes())
        stored["targets"] = [Target(**each | {"added": Added(**each["added"])}) for each in stored["targets"]]
        return _rehomed(Receipt(**{name: stored[name] for name in Receipt.__dataclass_fields__}))
    except (OSError, ValueError, LookupError, TypeError):
        return Receipt()


def _rehomed(last: Receipt) -> Receipt:
    """A home folder that was copied or renamed brings a receipt whose paths lead into the old one."""

    def here(path: str) -> str:
        inside = files.within(path, last.user_home)
        return str(Path.home() / Path(path).relative_to(last.user_home)) if inside else path

    if last.user_home == str(Path.home()):
        return last
    return replace(
        last,
        bin=here(last.bin),
        configured_bin=here(last.configured_bin),
        targets=[replace(each, path=here(each.path), home=here(each.home)) for each in last.targets],
        copies={here(path): digest for path, digest in last.copies.items()},
        folders=list(map(here, last.folders)),
    )


def save(state: Path, receipt: Receipt) -> None:
    content = json.dumps(asdict(receipt), indent=2, sort_keys=True).encode() + b"\n"
    if files.read_or_empty(state / RECEIPT) != content:
        files.replace(state / RECEIPT, content)
