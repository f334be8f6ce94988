"""Switching Handrail off, loosening it, or answering in the person's place."""

from collections.abc import Iterable
from itertools import pairwise

from handrail.gate.calls import Call
from handrail.gate.programs import HOOK_SCRIPTS
from handrail.gate.rule import Rule

LOOSENERS = ("HANDRAIL_OFF", "HANDRAIL_ROLE", "HANDRAIL_HEADLESS", "HANDRAIL_CONFIG")
_CLIENTS = "claude claude-code codex"
_NO_HOOKS = ("disableAllHooks", "features.hooks=false", "features.codex_hooks=false")


def loosens(texts: Iterable[str]) -> bool:
    return any(f"{name}=" in text for text in texts for name in LOOSENERS)


def _has_loosener(call: Call) -> bool:
    return any(call.command.env.get(name) for name in LOOSENERS)


def _turns_hooks_off(call: Call) -> bool:
    """The value of a flag that a client may take anywhere. A prompt that only mentions it does not count."""
    pairs = [*(word.partition("=")[::2] for word in call.args if "=" in word), *pairwise(call.args)]
    for flag, value in pairs:
        if flag == "--disable" and value in ("hooks", "codex_hooks"):
            return True
        if flag == "--setting-sources" and "user" not in value:
            return True
        if flag in ("--settings", "-c", "--config") and (
            loosens([value.replace('"', "").replace(":", "=")])
            or any(off in value.replace(" ", "") for off in _NO_HOOKS)
        ):
            return True
    return False


WHY = "changes Handrail's guard, or makes a decision that is not the agent's"
RULES = (
    Rule("handrail", "off|uninstall", why="turns a guard off"),
    Rule("handrail", "allow *", why="approves a held call"),
    Rule("handrail", "snapshot restore|undo", why="overwrites the project's files with a snapshot's"),
    Rule("handrail", "snapshot prune", why="removes snapshots"),
    Rule("handrail", "config set|unset|edit, prd approve"),
    Rule("handrail", "allow", test=lambda call: call.command.more_args),
    Rule("handrail", "trust", unless="--revoke"),
    Rule("handrail", "install", flags="--settings --hooks-json --bin"),
    Rule("handrail", "install", test=_has_loosener),
    Rule("handrail", test=lambda call: call.words and not call.words[0].known),
    Rule("install.py", flags="--settings --hooks-json"),
    Rule(f"{HOOK_SCRIPTS} handrail.dispatch handrail.relay"),
    Rule("pip pipx uv", "uninstall ... handrail, tool|pip uninstall ... handrail"),
    Rule(_CLIENTS, test=lambda call: _has_loosener(call) or _turns_hooks_off(call)),
    Rule("claude claude-code", flags="--bare"),
    Rule(
        "export launchctl tmux",
        test=lambda call: loosens(call.args) or ("setenv" in call.args and {*LOOSENERS} & {*call.args}),
    ),
)
