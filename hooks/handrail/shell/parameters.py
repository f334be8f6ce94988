"""The value of `$name` and of `${name<operator>operand}`."""

from fnmatch import fnmatchcase

from handrail.shell.limits import Budget
from handrail.shell.model import Word
from handrail.shell.scope import Scope, Value
from handrail.shell.syntax import Variable
from handrail.shell.values import join

MAX_TRIMMED = 512


def value(variable: Variable, operand: Word, scope: Scope, budget: Budget) -> Value | None:
    """None if it cannot be known."""
    current = _lookup(variable, scope)
    operator = variable.operator
    if not variable.name or not operator or operator.endswith("?"):
        return scope.branched(variable.name) if current is None and variable.subscript in ("", "@") else current
    if operator[-1] in "-=+":
        return _default(variable, current, operand, scope)
    if current is None or not operand.known or not all(word.known and not word.glob for word in current):
        return None
    budget.spend(len(operand) + sum(map(len, current)))
    if operator[0] == "/":
        return _replace(current, operator, operand, budget)
    if any(len(word) > MAX_TRIMMED for word in (operand, *current)):
        return None
    return tuple(Word(_trim(word, operator, operand)) for word in current)


def _lookup(variable: Variable, scope: Scope) -> Value | None:
    name, subscript = variable.name, variable.subscript or "0"
    if name in ("@", "*"):
        name, subscript = "@", name
    elif name.isdigit() and name != "0" and len(name) < 9:
        name, subscript = "@", str(int(name) - 1)
    elements = scope.get(name) if name else None
    if elements is None or subscript == "@" or (subscript == "*" and not variable.quoted):
        return elements
    if subscript == "*":
        return (join(elements, " "),)
    index = int(subscript)
    # A glob or an unknown word may stand for any number of elements.
    if index >= len(elements) > 0 and (elements[-1].glob or not elements[-1].known):
        return None
    return elements[index : index + 1]


def _default(variable: Variable, current: Value | None, operand: Word, scope: Scope) -> Value | None:
    if current is None and not (variable.name.isidentifier() and scope.is_unset(variable.name)):
        return None
    missing = not current or (variable.operator[0] == ":" and current == ("",))
    if variable.operator[-1] == "+":
        return () if missing else (operand,)
    if missing and variable.operator[-1] == "=":
        scope.variables[variable.name] = (operand,)
    return (operand,) if missing else current


def _replace(current: Value, operator: str, operand: Word, budget: Budget) -> Value | None:
    old, _, new = operand.partition("/")
    if not old or old[0] in "#%" or any(mark in old for mark in "*?["):
        return None
    budget.spend(characters=len(new) * sum(word.count(old) for word in current))
    return tuple(Word(word.replace(old, new, -1 if operator == "//" else 1)) for word in current)


def _trim(text: str, operator: str, pattern: str) -> str:
    cuts = range(len(text) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        removed, kept = (text[:cut], text[cut:]) if operator[0] == "#" else (text[cut:], text[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return text
