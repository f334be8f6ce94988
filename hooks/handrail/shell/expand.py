"""Turn the parts of a word into the arguments that a program gets."""

import re
from collections.abc import Callable, Iterable

from handrail.shell import braces, parameters
from handrail.shell.limits import Budget
from handrail.shell.model import Word
from handrail.shell.scope import Scope, Value
from handrail.shell.syntax import Part, Parts, Substitution, Text, Variable
from handrail.shell.values import PLACEHOLDER, Either, Found, Pipe, derived, either, join, unknown

SPECIAL = re.compile(r"[{~*?\[(]")
GLOB = re.compile(r"[*?]|\[[^\[\]]+\]|[+@!]\(")
TILDE = re.compile(r"(?:\w++=)?(?=~)")
BLANKS = re.compile(r"[ \t\n]+")
# Blanks inside the source form of an unknown value do not separate words.
UNKNOWN_FIELD = re.compile(r"(?:\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`|\$\{[^{}]*+\}|[^ \t\n])++")
UNKNOWN_MARK = re.compile(r"[$`]|\{\}")


class Expander:
    """`substitute` walks the commands of a substitution and returns what they print, if that is known."""

    def __init__(self, scope: Scope, budget: Budget, substitute: Callable[[Substitution], Word | None]) -> None:
        self.scope, self.budget, self.substitute = scope, budget, substitute

    def arguments(self, words: Iterable[Parts]) -> list[Word]:
        arguments: list[Word] = []
        for word in words:
            self.budget.spend()
            first = word[0] if len(word) == 1 else None
            if type(first) is Text and (first.quoted or not SPECIAL.search(first.text)):
                arguments.append(self._text(first.text))
            elif any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word):
                for choice in braces.expand(word, self.budget):
                    arguments += self._fields(choice)
            else:
                arguments += self._fields(word)
        return arguments

    def string(self, word: Parts) -> Word:
        """One word, without splitting or globbing: an assignment's value, or a heredoc."""
        pieces = [join(self._value(part, first=index == 0), " ") for index, part in enumerate(word)]
        return join(pieces)

    def _fields(self, word: Parts) -> list[Word]:
        fields: list[list[Word]] = [[]]
        for index, part in enumerate(word):
            value = self._value(part, first=index == 0)
            if isinstance(part, Text):
                globs = not part.quoted and GLOB.search(part.text)
                fields[-1].append(Word(value[0], value[0].known, True) if globs else value[0])
                continue
            if not part.quoted:
                value = self._split(value, part.source)
            elif not value and "@" not in part.source:
                value = (Word(""),)
            for number, piece in enumerate(value):
                if number:
                    fields.append([])
                if piece or part.quoted:
                    fields[-1].append(piece)
        return [join(pieces) for pieces in fields if pieces]

    def _split(self, value: Value, source: str) -> Value:
        fields: list[Word] = []
        for word in value:
            if isinstance(word, Either):
                fields.append(either(word, [tuple(filter(None, self._split(each, source))) for each in word.choices]))
            elif word == source or type(word) is not Word:
                fields.append(word)
            elif "IFS" in self.scope.variables and self._has_separator(word):
                fields.append(unknown(source))
            else:
                pieces = BLANKS.split(word) if word.known else UNKNOWN_FIELD.findall(word)
                self.budget.spend(len(pieces))
                fields += [Word(piece, word.known or not UNKNOWN_MARK.search(piece), _globs(piece)) for piece in pieces]
        return tuple(fields)

    def _has_separator(self, word: Word) -> bool:
        return any(character in word for character in (self.scope.word("IFS") or "")[:16].strip())

    def _value(self, part: Part, first: bool) -> Value:
        if isinstance(part, Text):
            self.budget.spend()
            if first and not part.quoted and (tilde := TILDE.match(part.text)):
                return (join([Word(tilde[0]), self._home(part.text[tilde.end() :])]),)
            return (self._text(part.text),)
        value = self._variable(part) if isinstance(part, Variable) else self._substitution(part)
        if value is None:
            value = (unknown(part.source),)
        self.budget.spend(1 + len(value), sum(map(len, value)))
        return value

    def _text(self, text: str) -> Word:
        self.budget.spend(0, len(text))
        placeholder = self.scope.placeholder
        if placeholder is not None and UNKNOWN_MARK.search(text):
            return placeholder if text == PLACEHOLDER else unknown(text)
        return Word(text)

    def _home(self, text: str) -> Word:
        user, slash, rest = text[1:].partition("/")
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD", self.scope.word("USER") or "": "HOME"}.get(user)
        folder = self.scope.word(name) if name else None
        return unknown(text) if folder is None else derived(folder + slash + rest, folder)

    def _variable(self, variable: Variable) -> Value | None:
        with self.budget:
            operand = self.string(variable.operand)
        return parameters.value(variable, operand, self.scope, self.budget)

    def _substitution(self, substitution: Substitution) -> Value | None:
        output = self.substitute(substitution)
        if substitution.source[0] in "<>":
            pipe = Pipe("/dev/fd/63")
            pipe.content = output
            return (pipe,)
        if output is None:
            return None
        if isinstance(output, Found):
            return (output.shown_as(substitution.source),)
        return (derived(output.rstrip("\n"), output) if output.endswith("\n") else output,)


def _globs(text: str) -> bool:
    return bool(GLOB.search(text)) and not UNKNOWN_MARK.search(text)
