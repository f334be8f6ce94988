"""Reading and writing whole folders, with no help from the code under test."""

import os
import stat


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(root):
    """Every file's mode and bytes, and every symlink's target, outside `.git`."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(folder, name) for name in [*folders, *names] if name != ".git"):
            if os.path.islink(path):
                found[os.path.relpath(path, root)] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, root)] = stat.S_IMODE(os.stat(path).st_mode), file.read()
    return found


def stamps(root):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_mode) for path in root.rglob("*")}
