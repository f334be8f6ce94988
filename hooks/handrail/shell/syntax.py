"""Shell text as a tree, before anything is expanded."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Text(NamedTuple):
    text: str
    quoted: bool


class Variable(NamedTuple):
    """`$name` or `${name<operator><operand>}`. Without a name it is any other value known only at run time."""

    source: str
    quoted: bool
    name: str = ""
    operator: str = ""
    operand: Parts = ()
    subscript: str = ""


class Substitution(NamedTuple):
    """`$(...)`, backticks, `<(...)` or `>(...)`."""

    source: str
    quoted: bool
    body: Node


Part = Text | Variable | Substitution
Parts = tuple[Part, ...]


@dataclass(slots=True)
class Redirect:
    descriptor: str
    operator: str
    target: Parts
    """For a heredoc, its body, which is filled in at the end of the line."""


class Assignment(NamedTuple):
    name: str
    operator: str
    """`=`, `+=`, or `[]=` for one element of an array."""
    value: Parts
    elements: list[Parts] | None


class Simple(NamedTuple):
    assignments: list[Assignment]
    words: list[Parts]
    declared: list[Assignment]
    """The `name=value` arguments of `export`, `local` and the like."""
    redirects: list[Redirect]
    timed: bool


class Condition(NamedTuple):
    """`[[ ... ]]` or `(( ... ))`."""

    words: list[Parts]
    changes: list[str]


class Block(NamedTuple):
    statements: list[Node]


class Chain(NamedTuple):
    """Operands joined by `&&` and `||`. Each has the operator before it, and the first has `&&`."""

    operands: list[tuple[str, Node]]


class Pipeline(NamedTuple):
    stages: list[Node]


class Negated(NamedTuple):
    body: Node


class Subshell(NamedTuple):
    body: Node
    background: bool = False


class Redirected(NamedTuple):
    body: Node
    redirects: list[Redirect]


class If(NamedTuple):
    clauses: list[tuple[Node, Node]]
    otherwise: Node


class Case(NamedTuple):
    words: list[Parts]
    """The subject and every pattern."""
    arms: list[Node]


class While(NamedTuple):
    condition: Node
    body: Node


class For(NamedTuple):
    name: str
    words: list[Parts]
    body: Node


class Function(NamedTuple):
    name: str
    body: Node


Compound = Block | Chain | Pipeline | Negated | Subshell | Redirected | If | Case | While | For | Function
Node = Simple | Condition | Compound
