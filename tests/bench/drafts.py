"""Drafting speed and peak memory on a generated Claude Code transcript: `python -m tests.bench.drafts [MB]`.

The rows have the shapes that the client writes, bookkeeping included. Their text is cut from Python's own library,
in sizes drawn around the medians below; no two commands are the same.
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.journal import rows
from tests.support import make_repository, scrubbed

MEDIAN_BYTES = {"prompt": 150, "reply": 250, "thinking": 1200, "output": 600, "read": 5000, "edited file": 10_000}
TOOLS = {"Bash": 45, "Read": 25, "Edit": 20, "Grep": 7, "mcp__tracker__get_issue": 3}
CALLS_PER_TURN = 12
COMMANDS = (
    "pytest -q tests/{file} -k case_{n} 2>&1 | tail -20",
    "git diff HEAD~{n} -- src/{file}",
    "grep -rn 'name_{n}' src/{file} | head -40",
    "cd src && sed -n '{n},+40p' {file}",
    "git add src/{file} && git commit -m 'Mend case {n} of the reader'",
    "ls -la build/*.{n}; wc -l src/{file}",
)


class Session:
    def __init__(self):
        self.random = random.Random(1)
        sources = sorted(Path(os.__file__).parent.glob("*.py"))
        self.files = [path.name for path in sources]
        self.corpus = "".join(path.read_text("utf-8") for path in sources)
        self.numbers = itertools.count(1)

    def text(self, kind):
        size = min(int(MEDIAN_BYTES[kind] * self.random.lognormvariate(0, 1)), 30_000)
        start = self.random.randrange(len(self.corpus) - size)
        return self.corpus[start : start + size]

    def call(self):
        (tool,), file = self.random.choices(list(TOOLS), list(TOOLS.values())), self.random.choice(self.files)
        if tool == "Bash":
            return rows.shell(self.random.choice(COMMANDS).format(file=file, n=next(self.numbers)), self.text("output"))
        if tool == "Edit":
            edit = {"file_path": f"/src/{file}", "old_string": self.text("reply"), "new_string": self.text("reply")}
            return rows.call(tool, edit, "Updated.", toolUseResult=edit | {"originalFile": self.text("edited file")})
        output = self.text("read" if tool == "Read" else "output")
        given = {"file_path": f"/src/{file}"} if tool == "Read" else {"pattern": file}
        return rows.call(tool, given, output, toolUseResult={"content": output})

    def turn(self):
        yield rows.prompt(self.text("prompt"))
        for number in range(CALLS_PER_TURN):
            if number % 2:
                yield rows.agent({"type": "thinking", "thinking": self.text("thinking"), "signature": "s" * 600})
            if number % 3 == 0:
                yield rows.said(self.text("reply"))
            for row in self.call():
                yield row
                yield {"type": "api-request-blob", "hash": "0" * 64, "message": row["message"]["content"]}
            yield {"type": "api-request", "params": "p" * 1200}
        yield rows.said(self.text("reply"))


def main(megabytes=500):
    with tempfile.TemporaryDirectory(prefix="handrail-bench-") as scratch:
        home = Path(scratch).resolve()
        project, session = make_repository(home / "project"), Session()
        while (size := rows.append(home, "big", session.turn()).stat().st_size) < megabytes * 1e6:
            pass
        env = {name: value for name, value in os.environ.items() if name not in scrubbed()} | {"HOME": str(home)}
        began = time.perf_counter()
        with subprocess.Popen([sys.executable, "-m", "handrail", "draft", "big"], cwd=project, env=env) as child:
            _, status, usage = os.wait4(child.pid, 0)
        wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        assert status == 0
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{size / 1e6:.0f} MB in {wall:.2f} s: {size / 1e6 / wall:.0f} MB/s", end=" ")
        print(f"({size / 1e6 / cpu:.0f} MB per CPU second), peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
