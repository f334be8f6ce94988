#!/usr/bin/env python3
"""Build Handrail's private environment, then run `handrail install` from it with the same arguments.

Python 2.7 and 3.6 must be able to read this file and reach `main`, to say what to install. So annotations are
comments, there are no f-strings, and what they lack is imported late.
"""

# ruff: noqa: UP031
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile

OLDEST = (3, 11)
CHECKOUT = os.path.dirname(os.path.realpath(__file__))
READY = "ready"
"""The file that marks a finished environment. Its time is that of the last install from it."""


def main():
    # type: () -> int
    if os.name != "posix":
        sys.exit("handrail: it runs on Linux and macOS. On Windows, install it inside WSL.")
    import fcntl

    if sys.version_info[:2] < OLDEST:
        switch_to_newer_python()
    if {"--dry-run", "--help", "-h"} & set(sys.argv[1:]):
        return preview()
    folder = environments()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(os.path.join(folder, "lock"), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Each version gets a folder of its own, so running sessions never see a half-built one.
        environment = os.path.join(folder, fingerprint())
        if not is_ready(environment):
            build(environment, cache=True)
        status = run_installer(environment)
        if status == 0:
            os.utime(os.path.join(environment, READY))
            prune(folder, environment)
        return status


def switch_to_newer_python():
    # type: () -> None
    check = "import sys; sys.exit(sys.version_info < %r)" % (OLDEST,)
    names = ["python3.%d" % minor for minor in range(OLDEST[1] + 9, OLDEST[1] - 1, -1)]
    names.append("python3")
    folders = [folder for folder in os.environ.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)]
    with open(os.devnull, "w") as null:
        for python in (os.path.join(folder, name) for name in names for folder in folders):
            if os.access(python, os.X_OK) and subprocess.call([python, "-c", check], stdout=null, stderr=null) == 0:
                arguments = [python, os.path.realpath(__file__)]
                os.execv(python, arguments + sys.argv[1:])
    sys.exit(
        "handrail: it needs Python %d.%d or later, and this is %d.%d. Install one (`apt install python3.12-venv`, "
        "`brew install python` or `uv python install 3.12`) and run ./install.py again."
        % (OLDEST + sys.version_info[:2])
    )


def preview():
    # type: () -> int
    """Run the installer without leaving an environment behind."""
    built = os.path.join(environments(), fingerprint())
    if is_ready(built):
        return run_installer(built)
    with tempfile.TemporaryDirectory(prefix="handrail-") as scratch:
        build(os.path.join(scratch, "environment"), cache=False)
        return run_installer(os.path.join(scratch, "environment"))


def environments():
    # type: () -> str
    """In the folder that platformdirs gives for data, where `handrail uninstall` looks."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    data = os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.abspath(os.path.join(data, "handrail", "environments"))


def fingerprint():
    # type: () -> str
    """Changes with the source and with the interpreter."""
    digest = hashlib.sha256(os.fsencode(sys.version + sys.base_prefix))
    paths = [os.path.join(CHECKOUT, "pyproject.toml")]
    for folder, _, names in os.walk(os.path.join(CHECKOUT, "hooks", "handrail")):
        paths += [os.path.join(folder, name) for name in names if "__pycache__" not in folder]
    for path in sorted(paths):
        with open(path, "rb") as file:
            digest.update(os.fsencode(os.path.relpath(path, CHECKOUT)) + b"\0" + file.read())
    return digest.hexdigest()[:12]


def python_of(environment):
    # type: (str) -> str
    return os.path.join(environment, "bin", "python")


def is_ready(environment):
    # type: (str) -> bool
    if not (os.path.exists(os.path.join(environment, READY)) and os.path.exists(python_of(environment))):
        return False
    argv = [python_of(environment), "-I", "-c", "import handrail.relay"]
    return subprocess.call(argv, stderr=subprocess.DEVNULL) == 0


def build(environment, cache):
    # type: (str, bool) -> None
    uv, python = shutil.which("uv"), python_of(environment)
    if uv:
        create = [uv, "venv", "--quiet", "--no-project", "--python", sys.executable, environment]
        # Copies, because links into uv's cache would break when that is cleaned.
        install = [uv, "pip", "install", "--python", python, "--compile-bytecode", "--link-mode", "copy"]
        install += ["--refresh-package", "handrail"]
    else:
        require_venv()
        create = [sys.executable, "-I", "-m", "venv", environment]
        install = [python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-user"]
    install += ["--quiet", CHECKOUT]
    env = dict(os.environ) if cache else dict(os.environ, UV_NO_CACHE="1", PIP_NO_CACHE_DIR="1")
    sys.stderr.write("Building Handrail's environment with %s...\n" % ("uv" if uv else "venv and pip"))
    shutil.rmtree(environment, ignore_errors=True)
    for argv in (create, install):
        if subprocess.call(argv, cwd=os.path.dirname(environment), env=env, stdout=sys.stderr):
            shutil.rmtree(environment, ignore_errors=True)
            sys.exit(
                "handrail: the environment could not be built (see above), and your settings were not touched. "
                "Check that you can reach your package index, then run ./install.py again."
            )
    open(os.path.join(environment, READY), "w").close()


def require_venv():
    # type: () -> None
    if subprocess.call([sys.executable, "-I", "-c", "import ensurepip, venv"], stderr=subprocess.DEVNULL):
        sys.exit(
            "handrail: this Python has no venv module with pip. Install it (`apt install python%d.%d-venv` on Debian "
            "and Ubuntu), or install uv, and run ./install.py again." % sys.version_info[:2]
        )


def run_installer(environment):
    # type: (str) -> int
    argv = [python_of(environment), "-I", "-m", "handrail", "install"]
    return subprocess.call(argv + sys.argv[1:])


def prune(folder, current):
    # type: (str, str) -> None
    """Keep the environment before this one too: a hook that is waiting may still import from it."""
    others = [entry.path for entry in os.scandir(folder) if entry.is_dir() and entry.path != current]
    marks = [os.path.join(other, READY) for other in others if os.path.exists(os.path.join(other, READY))]
    previous = os.path.dirname(max(marks, key=os.path.getmtime, default=""))
    for other in set(others) - {previous}:
        shutil.rmtree(other, ignore_errors=True)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit("handrail: %s" % error)
