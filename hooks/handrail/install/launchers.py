"""The hook scripts and the command as installed: pinned to this interpreter, this package and their worker's socket."""

import os
import shlex
import sys
import zlib
from pathlib import Path

from handrail import manifest
from handrail.errors import HandrailError
from handrail.files import DATA
from handrail.text import tilde

MAX_SHEBANG = 127
COMMAND = "handrail"
_PINS = 'PACKAGE_PATH, SOCKET = [], ""'
_MARK = "  # pinned by the installer"
_COMMAND_BODY = '''"""The handrail command."""

import sys

sys.path += {path!a}{mark}
try:
    from handrail.cli import main
except ImportError:
    sys.exit("handrail: its package is gone. Run the installer again.")
main(prog_name="handrail")
'''


def interpreter() -> str:
    """The interpreter behind the environment, which starts faster than the environment's link to it."""
    return str(getattr(sys, "_base_executable", sys.executable))


def package_path() -> list[str]:
    """Where this process finds the package and its libraries, which `pip install --user` spreads over several folders.

    A pinned script works out the same list, so installing again from the pinned command changes nothing.
    """
    own = str(DATA.parents[1])
    sites = [folder for folder in sys.path if folder == own or folder.endswith(("/site-packages", "/dist-packages"))]
    return list(dict.fromkeys([*sites, own]))


def require_lasting_package() -> None:
    """uvx and `pipx run` keep the package in a tagged cache. uv tags every environment too, and those do last."""
    for folder in DATA.parents:
        if (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists():
            raise HandrailError(
                f"This copy of Handrail is in the cache {tilde(folder)}, so its hooks would stop when that is cleaned. "
                "Install it with `uv tool install` or `pipx install`, then run `handrail install`."
            )


def socket_path(state: Path) -> Path:
    installation = zlib.crc32(ascii((interpreter(), package_path())).encode())
    return state / "worker" / f"{installation:08x}.sock"


def shebang() -> str:
    python = interpreter()
    line = f"#!{python} -IS"
    if len(line.split()) == 2 and len(os.fsencode(line)) <= MAX_SHEBANG:
        return line
    # The kernel splits a shebang at spaces. These lines are a command to sh and a string to Python.
    return f"""#!/bin/sh\n'''exec' {shlex.quote(python)} -IS "$0" "$@"\n'''"""


def hook_script(script: str, state: Path) -> bytes:
    """`script` is a name from the manifest, such as `before-tool`."""
    body = (DATA / "scripts" / f"handrail-{script}").read_text("utf-8").partition("\n")[2]
    pins = f"PACKAGE_PATH, SOCKET = {package_path()!a}, {str(socket_path(state))!a}"
    return os.fsencode(f"{shebang()}\n{body.replace(_PINS, pins)}")


def command() -> bytes:
    return os.fsencode(f"{shebang()}\n{_COMMAND_BODY.format(path=package_path(), mark=_MARK)}")


def script_names() -> list[str]:
    return [f"handrail-{script}" for script in manifest.scripts()]


def head(path: Path) -> bytes:
    """Enough of a regular file to hold any launcher. Nothing if it cannot be read."""
    try:
        if not path.is_file():
            return b""
        with open(path, "rb") as file:
            return file.read(1 << 16)
    except (OSError, ValueError):
        return b""


def is_ours(path: Path) -> bool:
    content = head(path)
    return _MARK.encode() in content and b"from handrail." in content


def is_strangers(path: Path) -> bool:
    """Another installer may put our script there, or remove it, between any two looks."""
    return os.path.exists(path) and not is_ours(path) and os.path.exists(path)


def pinned_interpreter(path: Path) -> str:
    lines = [*os.fsdecode(head(path)).splitlines(), "", ""]
    if lines[1].startswith("'''exec'"):
        return shlex.split(lines[1])[1]
    return lines[0].removeprefix("#!").partition(" ")[0]
