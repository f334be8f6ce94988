"""The hook scripts as installed: pinned to this interpreter, this package and their worker's socket."""

import os
import shlex
import sys
import sysconfig
import zlib
from pathlib import Path

from handrail.files import DATA

MAX_SHEBANG = 127
_PINS = 'PACKAGE_PATH, SOCKET = [], ""'


def interpreter() -> str:
    """The interpreter behind the environment, which starts faster than the environment's link to it."""
    return str(getattr(sys, "_base_executable", sys.executable))


def package_path() -> list[str]:
    import platformdirs

    # With `pip install --user` or an editable install, the libraries are not beside the package.
    libraries = str(Path(platformdirs.__file__).parents[1])
    return list(dict.fromkeys([str(DATA.parents[1]), libraries, sysconfig.get_path("platlib")]))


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
