"""Git commands that would sweep away what another live session has not committed."""

import os
from dataclasses import dataclass, replace
from itertools import accumulate

from handrail import project, sessions
from handrail.claims import patterns, registry
from handrail.claims.verbs import SWEEPING
from handrail.context import Context
from handrail.events import Reply
from handrail.project import Project
from handrail.shell.model import Command, Word
from handrail.shell.options import Options, split
from handrail.shell.patterns import BEFORE_VERB
from handrail.text import count, one_line, short_id

GIT_SECONDS = 1.2
MAX_NAMED = 5


@dataclass(frozen=True)
class Sweep:
    paths: tuple[Word, ...] = ()
    """Git's pathspecs. With none, the whole work tree."""
    tracked: bool = True
    untracked: bool = False
    ignored: bool = False


def check(context: Context) -> Reply:
    for command in context.script.commands if context.script else ():
        if (
            command.program == "git"
            and not (command.hops or "git" in command.wrappers)
            and (reason := _objection(command, context))
        ):
            context.irreversible = True
            context.record("claim.sweep", summary=reason)
            return Reply(
                decision="ask", reason=f"[handrail] {reason} Name only your own files, or let them commit first."
            )
    return Reply()


def _objection(command: Command, context: Context) -> str | None:
    git = split(command.args, BEFORE_VERB["git"], stop=True)
    verb, *args = git.positionals or (Word(""),)
    options = split(args, SWEEPING.get(verb, ""), long="--hard --force --include-untracked --dry-run")
    if verb not in SWEEPING or options.has("-h", "--help") or not (sweep := _sweep(verb, options)):
        return None
    named = [*git.values("-C"), *git.values("--work-tree")]
    folder = os.path.join(command.cwd or context.cwd, *(word for word in named if word.known))
    if not (place := project.find(folder, context.state)) or not (theirs := _work_of_others(context, place)):
        return None
    if command.more_args or options.has("--pathspec-from-file") or not all(word.known for word in sweep.paths):
        sweep = replace(sweep, paths=())
    swept = _uncommitted(folder, sweep)
    owners = theirs if swept is None else _owners(swept, theirs)
    if not owners:
        return None
    files = ", ".join(one_line(path, 100) for path in list(owners)[:MAX_NAMED]) + ", …" * (len(owners) > MAX_NAMED)
    who = ", ".join(sorted({short_id(actor) for actor in owners.values()}))
    amount = count(len(owners), "uncommitted file")
    return f"`git {verb}` would sweep away {amount} of another live session ({who}): {files}."


def _sweep(verb: str, options: Options) -> Sweep | None:
    words = options.positionals
    match verb:
        case "stash":
            action = words[0] if words and options.dashes != 0 else ""
            everything = options.has("-a", "--all")
            paths = () if action == "save" else words[bool(action) :]
            untracked = everything or options.has("-u", "--include-untracked")
            return Sweep(paths, True, untracked, everything) if action in ("", "push", "save") else None
        case "clean" if not options.has("-n", "--dry-run"):
            return Sweep(words or (Word("."),), False, not options.has("-X"), options.has("-x", "-X"))
        case "reset" if options.has("--hard", "--merge"):
            return Sweep()
        case "restore" if options.has("-W", "--worktree") or not options.has("-S", "--staged"):
            return Sweep(words)
        case "checkout" | "switch" if options.has("-f", "--force", "--discard-changes") and options.dashes is None:
            return Sweep()
        case "checkout" if words or options.has("-p", "--patch", "--pathspec-from-file"):
            # A branch's name matches no file, and git carries changes over a plain switch.
            return Sweep(words[options.dashes or 0 :])
    return None


def _work_of_others(context: Context, place: Project) -> dict[str, str]:
    """What other live sessions have changed or claimed in this work tree. A lease may be over while the work is not."""
    store, worktree = context.store, str(place.root)
    others = {row["actor"] for row in sessions.live(store) if row["id"] != context.session_id} - {context.actor}
    if not others:
        return {}
    theirs = {
        pattern: claim["actor"]
        for claim in registry.live(store, place.id)
        if claim["explicit"] and claim["actor"] in others and claim["worktree"] == worktree
        for pattern in registry.paths_of(store, claim)
    }
    changes = sorted(
        (when, path, actor) for actor in others for path, when in registry.changed_by(store, actor, worktree).items()
    )
    own = registry.changed_by(store, context.actor, worktree, context.session_id)
    reworked = {path: when for when, path, _ in changes if path in own}
    committed = _last_commits(place, reworked)
    # Their change was committed and the caller's came later: what is uncommitted now is the caller's.
    return theirs | {
        path: actor
        for when, path, actor in changes
        if not (path in committed and int(when) <= committed[path] <= own[path])
    }


def _last_commits(place: Project, changed: dict[str, float]) -> dict[str, int]:
    """When each of these files was last committed, if that was after the earliest of the times given."""
    if not changed:
        return {}
    since = f"--max-age={int(min(changed.values()))}"
    log = _git(str(place.root), "log", since, "--no-show-signature", "--format=%x00/%ct", "--name-only", "-z")
    found: dict[str, int] = {}
    for commit in (log or "").split("\0/")[1:]:
        when, *paths = commit.replace("\0\n", "\0").split("\0")
        found = {path: int(when) for path in paths if path in changed} | found
    return found


def _owners(swept: list[str], theirs: dict[str, str]) -> dict[str, str]:
    globs = [pattern for pattern in theirs if patterns.is_glob(pattern)]
    owners = {}
    for entry in swept:
        path = entry.rstrip("/")  # git names an ignored folder, and not what is in it
        near = [*accumulate(path.split("/"), "{}/{}".format), *(globs if path == entry else theirs)]
        if found := next((each for each in near if each in theirs and patterns.overlap(each, path)), None):
            owners[path] = theirs[found]
    return owners


def _uncommitted(folder: str, sweep: Sweep) -> list[str] | None:
    """The files that the command would hit, from the root. None if git could not say in time."""
    status = ["status", "--porcelain", "-z", "--no-renames", "-uall" if sweep.untracked or sweep.ignored else "-uno"]
    output = _git(folder, *status, *["--ignored=matching"] * sweep.ignored, "--", *sweep.paths)
    if output is None:
        return None
    wanted = {"??": sweep.untracked, "!!": sweep.ignored}
    return [entry[3:] for entry in output.split("\0")[:-1] if wanted.get(entry[:2], sweep.tracked)]


def _git(folder: str, *args: str) -> str | None:
    """None if it ran out of time."""
    from handrail.process import run

    try:
        done = run(["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args], cwd=folder, timeout=GIT_SECONDS)
    except OSError:
        return ""  # the agent's own command will not start either
    return None if done.status is None else os.fsdecode(done.stdout)
