"""cc-safety-net, the fastest other guard, installed from npm for comparison."""

import shutil
import subprocess
from pathlib import Path


def install(home):
    """Returns the guard's command for Claude Code."""
    folder = home / "peer"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("package.json"), folder)
    subprocess.run(
        ["npm", "install", "--ignore-scripts", "--silent"], cwd=folder, check=True, stdout=subprocess.DEVNULL
    )
    return [shutil.which("node"), str(folder / "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"]
