"""git commands that throw work away. They are judged on the command, whatever the repository's state."""

import os
import re

from handrail.gate.calls import Call
from handrail.gate.rule import Rule

# What no branch can be called, or a file's extension that is not part of a version such as `v2.x`.
_PATH = r"^[.:/]|/$|/\.|[*?\[]|(?<!\d)\.[A-Za-z][A-Za-z0-9]{0,6}$|\.[A-Za-z]{2,4}$|(?:^|/)[A-Z][a-z]+file$"
_SOURCE_FOLDERS = ("src", "lib", "tests")
_BRANCH_FOLDERS = ("feature", "feat", "fix", "bugfix", "hotfix", "chore", "release", "dependabot", "renovate", "origin")


def _checks_out_files(call: Call) -> bool:
    operands, dashes = call.words[1:], call.options.dashes
    if dashes is not None:
        return len(call.words) > dashes or call.command.more_args
    if call.has("-b -B --orphan --detach -d -t --track") or not operands:
        return False
    return len(operands) > 1 or _names_file(operands[0], call) if operands[0].known else _lists_files(operands)


def _lists_files(operands: tuple[str, ...]) -> bool:
    return len(operands) > 1 or any(mark in operands[0] for mark in ("--name-only", "ls-files"))


def _names_file(word: str, call: Call) -> bool:
    """Git takes a lone operand as a branch if there is one, and else as a path."""
    if call.command.cwd is not None:
        folder = os.path.join(call.command.cwd, *call.leading.values("-C"))
        if any(os.path.isfile(f"{folder}/.git/refs/{kind}/{word}") for kind in ("heads", "tags", "remotes/origin")):
            return False
        if os.path.lexists(f"{folder}/{word}"):
            return True
    top = word.partition("/")[0]
    if top in _BRANCH_FOLDERS or re.match(r"v?\d+\.\d", word):
        return False
    return top in _SOURCE_FOLDERS or bool(re.search(_PATH, word))


def _prunes_now(call: Call) -> bool:
    return any(value in ("now", "all") for value in call.values("--prune"))


WHY = "discards work in git"
RULES = (
    Rule("git", "reset", flags="--hard"),
    Rule(
        "git", "clean", unless="-n -i --interactive", test=lambda call: call.has("-f --force") or call.leading.has("-c")
    ),
    Rule("git", "checkout", flags="-f --force -p --patch --ours --theirs --pathspec-from-file"),
    Rule("git", "checkout", test=_checks_out_files),
    Rule("git", "restore", test=lambda call: call.has("-W --worktree") or not call.has("-S --staged")),
    Rule("git", "switch", flags="-f --force --discard-changes"),
    Rule("git", "checkout-index, worktree remove, submodule deinit|update", flags="-f --force"),
    Rule("git", "rm ... .|./|[*]", flags="-f --force", unless="-n --cached"),
    Rule("git", "read-tree", flags="-u", test=lambda call: call.has("--reset")),
    Rule("git", "stash drop|clear, reflog expire|delete|drop, prune", unless="-n"),
    Rule("git", "filter-branch|filter-repo", unless="--analyze"),
    Rule("git", "gc", test=_prunes_now),
    Rule("git", "branch", flags="-D"),
    Rule("git", "branch", flags="-d --delete", test=lambda call: call.has("-f --force")),
    Rule("git", "update-ref refs/heads/*|refs/stash|HEAD", flags="-d"),
    Rule("git", "push", flags="-d --delete --prune", unless="-n"),
    Rule("git", "push ... :?*|+:?*", unless="-n"),
    Rule("gh", "repo sync, pr checkout", flags="--force"),
)
