"""Every benchmark, as Markdown tables. Usage: python -m tests.bench [client|scripts|growth|snapshots|drafts]..."""

import subprocess
import sys

from tests.bench import client, growth, peer, rig, scripts

INSTALLED = {"client": client, "scripts": scripts, "growth": growth}
STANDALONE = ("snapshots", "drafts")

for name in sys.argv[1:] or [*INSTALLED, *STANDALONE]:
    if name in STANDALONE:
        print(flush=True)
        subprocess.run([sys.executable, "-m", f"tests.bench.{name}"], check=True)
    else:
        with rig.installed() as installed:
            INSTALLED[name].run(installed, peer.install(installed.home))
