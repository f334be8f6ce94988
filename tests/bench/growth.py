"""Commands and hooks as the state grows, and hooks as their input does."""

import itertools
import json
import os
import time

from handrail.store import Store
from tests.bench.rig import medians, seconds, show
from tests.bench.scripts import bare, frequent, warm_up
from tests.journal import rows

RUNS = 15
SIZES = (100_000, 1_000_000)
"""Events. With each hundred come one claim and one check, and with each two hundred one session and its transcript."""
_EACH = "WITH RECURSIVE n (i) AS (SELECT :first UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :last)"


def copy_rows(store, table, where, first, last, **changed):
    """Copies of a row that the product wrote, with some columns given as SQL of the copy's number `i`."""
    names = [column["name"] for column in store.all(f"PRAGMA table_info({table})")]
    columns = ", ".join(({"id": "NULL"} | changed).get(name, name) for name in names)
    source = f"(SELECT * FROM {table} WHERE {where} LIMIT 1)"
    made = store.run(f"INSERT INTO {table} {_EACH} SELECT {columns} FROM n, {source}", {"first": first, "last": last})
    assert made.rowcount == last - first


def grow(rig, first, last):
    """A month of history in this one project."""
    store, session, earlier = Store(rig.state), "'old' || (i / 200)", time.time() - 86400
    copy_rows(
        store,
        "events",
        "kind = 'file_changed'",
        first,
        last,
        key="'old' || i",
        session_id=session,
        time=f"{earlier} + i / 20.0",
    )
    owned = {"session_id": "'old' || (i / 2)", "actor": "'old' || (i / 2)"}
    closed = dict.fromkeys(("closed", "expires"), str(earlier))
    copy_rows(store, "claims", "1", first // 100, last // 100, **owned, **closed)
    copy_rows(store, "evidence", "1", first // 100, last // 100, **owned, run="'old' || i")
    ended = dict.fromkeys(("ended", "last_seen"), str(earlier))
    copy_rows(store, "sessions", "1", first // 200, last // 200, id="'old' || i", actor="'old' || i", **ended)
    for number in range(first // 200, last // 200):
        os.utime(rows.append(rig.home, f"old{number}", rows.turn()), (earlier - 86400,) * 2)


def commands(rig):
    session = {"CLAUDE_CODE_SESSION_ID": "s1"}

    def command(*args, stdin=b"", first=None):
        def once():
            if first:
                seconds([rig.command, *first], env=session)
            return seconds([rig.command, *args], stdin, session)

        return once

    claim = ("claim", "docs/")
    payload = json.dumps({"session_id": "s1", "cwd": str(rig.project)}).encode()
    plain = ("--version", "status", "status --hook-format", "log", "timeline", "evidence", "task list", "stream show")
    plain += ("snapshot list", "snapshot take", "snapshot diff", "draft --list", "check", "watch --once", "config show")
    return {line: command(*line.split()) for line in plain} | {
        "explain": command("explain", "git reset --hard"),
        "claim": command(*claim),
        "release": command("release", "docs/", first=claim),
        "verify": command("verify", "--", "true"),
        "submit": command("submit", first=claim),
        "task add": lambda: seconds([rig.command, "task", "add", f"t{time.time_ns()}"]),
        "journal add": command("journal", "add", stdin=b"- Done."),
        "hook pre-edit": command("hook", "pre-edit", "--json", stdin=payload),
        "install, repeated": command("install"),
        "doctor": command("doctor"),
    }


def inputs(rig):
    def heredoc(size):
        command = "cat > notes.txt <<'EOF'\n" + "a line of prose, and no more\n" * (size // 29) + "EOF"
        return rig.call("claude/PreToolUse.bash", "before-tool", tool_input={"command": command})

    def written(size):
        code = "".join(f"def step_{n:06}(token, rows):\n    return sorted(rows)[{n}]\n\n" for n in range(size // 60))
        tool_input = {"file_path": str(rig.project / "generated.py"), "content": code}
        response = rig.payload("claude/PostToolUse.write")["tool_response"] | {"content": code}
        before = rig.call("claude/PreToolUse.write", "before-tool", tool_input=tool_input)
        after = rig.call("claude/PostToolUse.write", "after-tool", tool_input=tool_input, tool_response=response)
        return lambda: before() + ((rig.project / "generated.py").write_text(code) and after())

    kinds, sizes = {"A heredoc, before-tool": heredoc, "A Write, both hooks": written}, (1000, 100_000, 1_000_000)
    ms = medians({(name, size): make(size) for name, make in kinds.items() for size in sizes}, RUNS)
    (rig.project / "generated.py").unlink()
    show(
        ["Input", "1 KB, ms", "100 KB, ms", "1 MB, ms"], [[name, *(ms[name, size] for size in sizes)] for name in kinds]
    )


def run(rig, peer):
    warm_up(rig)
    inputs(rig)
    rig.run("claude/PostToolUse.bash_exit0")
    rule = '[[rules]]\n{} = "{}"\naction = "warn"\nmessage = "No."\n'
    rig.configure(
        "".join(rule.format("command", f"tool{n} run") + rule.format("path", f"dir{n}/*.py") for n in range(50))
    )
    by_command, by_hook = [], []
    for first, last in itertools.pairwise((0, *SIZES)):
        grow(rig, first, last)
        by_command.append(medians(commands(rig), RUNS // 2))
        warm_up(rig)
        start = rig.call("claude/SessionStart.startup_interactive", "session-start")
        by_hook.append(medians({"bare": bare} | frequent(rig), 3 * RUNS))
        by_hook[-1] |= medians({"session-start": lambda start=start: (start(), rig.settle())[0]}, RUNS // 2)
    header = [f"{size:,} events, ms" for size in SIZES]
    show(["Command", *header], [[f"`{name}`", *(f"{ms[name]:.0f}" for ms in by_command)] for name in by_command[0]])
    ratios = [
        [name, *(f"{ms[name]:.1f} ({ms[name] / ms['bare']:.2f}x)" for ms in by_hook)] for name in list(by_hook[0])[1:]
    ]
    show(["Warm, with 100 rules", *header], ratios)
