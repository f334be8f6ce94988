"""Variable assignments."""

from collections.abc import Sequence

from handrail.shell.expand import Expander
from handrail.shell.model import Word
from handrail.shell.scope import Scope
from handrail.shell.syntax import Assignment, Substitution
from handrail.shell.values import Found, derived, join, unknown


def assign(assignment: Assignment, expander: Expander) -> Word:
    """Set the variable. Returns its value as one word."""
    scope, name = expander.scope, assignment.name
    before = () if scope.is_unset(name) else scope.get(name)
    if assignment.elements is not None:
        value = tuple(expander.arguments(assignment.elements))
        if assignment.operator == "+=":
            value = (*((unknown("$" + name),) if before is None else before), *value)
    else:
        word = expander.string(assignment.value)
        if assignment.operator == "+=":
            word = join([*((unknown("$" + name),) if before is None else before[:1]), word])
        value = (word,)
    expander.budget.spend(len(value), sum(map(len, value)))
    # `$DIR` says more in a message than the whole command whose output it holds.
    opaque = any(isinstance(part, Substitution) and value == (part.source,) for part in assignment.value)
    opaque = opaque and not isinstance(value[0], Found)
    scope.variables[name] = None if opaque or assignment.operator == "[]=" else value
    if "allexport" in scope.options:
        scope.exported |= {name}
    return join(value, " ")


def prefix(assignments: Sequence[Assignment], expander: Expander) -> dict[str, Word]:
    """The values of `A=1 command`, which leave the shell's own variables as they were."""
    variables = expander.scope.variables
    names = [assignment.name for assignment in assignments]
    before = {name: variables[name] for name in names if name in variables}
    values = {assignment.name: assign(assignment, expander) for assignment in assignments}
    for name in values:
        del variables[name]
    variables.update(before)
    return values


def declare(argv: Sequence[Word], assignments: Sequence[Assignment], expander: Expander) -> list[Word]:
    """Make the assignments of `export`, `local` and the like. Returns them as `name=value` arguments."""
    scope = expander.scope
    quoted = [word for word in argv[1:] if not word.startswith("-")]
    if argv[0] in ("local", "declare", "typeset") and "-g" not in argv:
        for name in [*(word.partition("=")[0] for word in quoted), *(assignment.name for assignment in assignments)]:
            scope.shadowed.setdefault(name, scope.get(name))
    for word in quoted:
        _assign_word(word, scope, clears=argv[0] == "local")
    return [join([Word(assignment.name), assign(assignment, expander)], "=") for assignment in assignments]


def _assign_word(word: Word, scope: Scope, clears: bool) -> None:
    name, equals, value = word.partition("=")
    if name.isidentifier() and (equals or clears):
        scope.variables[name] = (derived(value, word),) if equals else None
