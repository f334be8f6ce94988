"""Which commands count as checks: those of the config, and those that the caller's claims require."""

import json
from collections.abc import Iterable
from functools import lru_cache

from handrail import ownership
from handrail.config import Config
from handrail.context import Context


def may_hold_check(text: str, context: Context) -> bool:
    """A quick no for most shell calls, which then need not be parsed."""
    return any(name in text for name in ("verify", *_by_program(context.config))) or bool(identities(context))


def patterns_for(programs: Iterable[str], config: Config) -> list[str]:
    patterns = _by_program(config)
    return [pattern for program in (*programs, "") for pattern in patterns.get(program, ())]


def identities(context: Context) -> set[str]:
    claims = ownership.explicit_claims(context, context.project.id) if context.project else []
    return {key for claim in claims for each in json.loads(claim["required"]) for key in each["identities"]}


@lru_cache(maxsize=32)
def _by_program(config: Config) -> dict[str, list[str]]:
    """Patterns whose program is a glob come under the empty name."""
    patterns: dict[str, list[str]] = {}
    for pattern in config.with_extras("evidence.commands"):
        program = pattern.strip().partition(" ")[0].rpartition("/")[2]
        patterns.setdefault("" if {*"*?["} & {*program} else program, []).append(pattern)
    return patterns
