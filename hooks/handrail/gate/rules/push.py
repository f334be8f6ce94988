"""Pushes that may overwrite a remote's history."""

from handrail.gate.rule import Rule

WHY = "forces a push"
RULES = (
    Rule("git", "push", flags="-f --force --force-with-lease --mirror", unless="-n"),
    Rule("git", "push ... +*", unless="-n"),
)
