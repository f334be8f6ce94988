"""What one shell knows at one point of a script: its folder, variables, functions and options."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from handrail.shell.limits import MAX_CHOICES, MAX_PATH
from handrail.shell.model import Word
from handrail.shell.syntax import Node
from handrail.shell.values import Either, choices_of, either, unknown

Value = tuple[Word, ...]
"""The elements of an array, one word for a plain variable, and none after `unset`."""

PATH_NAME = re.compile(r"(?:DIR|PATH|HOME|ROOT|FILE|CONFIG|PREFIX|TMP|TEMP|VIRTUAL_ENV|WORKSPACE)$")
SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|KEY|HOOK|URL", re.IGNORECASE)


@dataclass(slots=True)
class Scope:
    inherited: Mapping[str, str] | None
    """The environment that the text started with. None on another machine, or as another user."""
    cwd: Word | None
    variables: dict[str, Value | None] = field(default_factory=dict)
    """None for a value that cannot be known. The arguments are `@`, and pushd's folders `DIRSTACK`."""
    exported: frozenset[str] = frozenset()
    functions: dict[str, tuple[Node | None, ...]] = field(default_factory=dict)
    """Each body that a name may have. None stands for the program of that name."""
    options: frozenset[str] = frozenset()
    shadowed: dict[str, Value | None] = field(default_factory=dict)
    """What the running function's `local` variables hide."""
    traps: dict[Word, None] = field(default_factory=dict)
    """Handlers in order. Replaced and never changed, because copies share it."""
    ways_out: frozenset[str] = frozenset()
    """How control may have left before this point: `exit`, `fail` (an exit that is not 0), `return` or `break`."""
    exited: bool = False
    """This path through the script has certainly ended."""
    placeholder: Word | None = None
    """Set while reading code that was put together from unknown words. It is what `{}` stands for there."""
    stuck_in: Word | None = None
    """Where the shell still is, after a `cd` that is bound to fail and that nothing checks."""

    def get(self, name: str) -> Value | None:
        if name in self.variables:
            return None if self.branched(name) else self.variables[name]
        if name == "PWD":
            return None if self.cwd is None else (self.cwd,)
        value = self.inherited.get(name) if self.inherited else None
        return (Word(value),) if value and _is_path(name, value) else None

    def branched(self, name: str) -> Value | None:
        """The value, if it is one of several."""
        value = self.variables.get(name)
        return value if value and isinstance(value[0], Either) and len(value) == 1 else None

    def word(self, name: str) -> Word | None:
        value = self.get(name)
        return value[0] if value else None

    def is_unset(self, name: str) -> bool:
        if name in self.variables:
            return self.variables[name] == ()
        return self.inherited is not None and name not in self.inherited and name != "PWD"

    def environment(self) -> dict[str, Word]:
        """What the text has exported."""
        return {
            name: self.word(name) or Word("" if self.get(name) else "$" + name, known=bool(self.get(name)))
            for name in self.exported
        }

    def change_folder(self, folder: Word | None) -> None:
        self.variables["OLDPWD"] = None if self.cwd is None else (self.cwd,)
        self.cwd = folder if folder and len(folder) <= MAX_PATH else None
        self.stuck_in = None

    def copy(self) -> Scope:
        return replace(self, variables=self.variables.copy(), functions=self.functions.copy())

    def child(self, environment: Mapping[str, Word]) -> Scope:
        """The scope of a new shell that this one starts."""
        variables: dict[str, Value | None] = dict.fromkeys(self.variables)
        variables.update((name, self.variables[name]) for name in self.variables if name in (self.inherited or ()))
        variables.update((name, (value,)) for name, value in environment.items())
        functions = {name: bodies for name, bodies in self.functions.items() if name + "()" in self.options}
        exports = frozenset(name + "()" for name in functions)
        return Scope(
            self.inherited, self.cwd, variables, frozenset(environment), functions, exports, ways_out=self.ways_out
        )

    def merge(self, other: Scope) -> None:
        """Keep only what holds whichever of two paths was taken."""
        self.ways_out |= other.ways_out
        self.traps = self.traps | other.traps
        if other.exited:
            return
        if self.exited:
            self.cwd, self.variables, self.functions = other.cwd, other.variables, other.functions
            self.exported, self.options, self.exited = other.exported, other.options, False
            return
        if self.cwd != other.cwd:
            self.cwd = None
        for name in self.variables.keys() | other.variables.keys():
            ours, theirs = self.variables.get(name, False), other.variables.get(name, False)
            if ours is not theirs and (ours != theirs or self.branched(name)):
                self.variables[name] = _one_of(name, self, other)
        for name in self.functions.keys() | other.functions.keys():
            bodies = self.functions.get(name, (None,)) + other.functions.get(name, (None,))
            self.functions[name] = tuple({id(body): body for body in bodies}.values())
        self.exported |= other.exported
        if self.options != other.options:
            self.options &= other.options
            self.ways_out |= {"fail"}


def _one_of(name: str, *scopes: Scope) -> Value | None:
    choices: dict[Value, None] = {}
    for scope in scopes:
        value = scope.variables.get(name, (unknown("$" + name),))
        if value is None or not name.isidentifier():
            return None
        choices |= dict.fromkeys(choices_of(value))
    return (either("$" + name, list(choices)),) if len(choices) <= MAX_CHOICES else None


def _is_path(name: str, value: str) -> bool:
    """Only these are taken from the environment, so that no secret is ever expanded into a word."""
    if name in ("USER", "LOGNAME"):
        return True
    if not value.startswith("/"):
        return False
    return bool(PATH_NAME.search(name) and not SECRET_NAME.search(name)) or os.path.exists(value)
