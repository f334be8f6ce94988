"""Find where each word ends, as bash does, and what it is made of."""

from __future__ import annotations

import re
from collections.abc import Callable

from handrail.shell.escapes import unescape
from handrail.shell.limits import MAX_EXPANDED_HEREDOC, Budget
from handrail.shell.syntax import Node, Part, Parts, Substitution, Text, Variable

BARE = re.compile(r"""[^ \t\n|&;()<>\\'"$`]+""")
ENCLOSED = re.compile(r"""[^\\'"$`()\[\]}]+""")
IN_QUOTES = re.compile(r"""(?:[^"\\$`]++|\\.|\$(?![\w({\[@*#?$!-]))++""", re.DOTALL)
IN_HEREDOC = re.compile(r"""(?:[^\\$`]++|\\.?|\$(?![\w({\[@*#?$!-]))++""", re.DOTALL)
IN_LONG_HEREDOC = re.compile(r"(?:[^\\$`]++|\\.?|\$(?!\())++", re.DOTALL)
IN_BACKTICKS = re.compile(r"`((?:[^`\\]++|\\.)*+)`", re.DOTALL)
ANSI_STRING = re.compile(r"\$'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
NAME = re.compile(r"\$([A-Za-z_]\w*|[\d@*#?$!-])", re.ASCII)
EXPANSION = re.compile(r"\$\{(\w+|[@*])?(?:\[([@*]|\d{1,9})\])?(:?[-=?+]|##?|%%?|//?)?", re.ASCII)
ESCAPED = re.compile(r"\\(?:\n|([\\$`]))")
ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([\\$`"]))')


class Scanner:
    """A position in some text. `parse` reads the commands at that position, up to a `)` if its flag is set."""

    def __init__(self, text: str, budget: Budget, parse: Callable[[Scanner, bool], Node]) -> None:
        self.text, self.budget, self.parse = text, budget, parse
        self.position = 0
        self.fault: str | None = None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def skip(self, text: str) -> bool:
        found = self.text.startswith(text, self.position)
        if found:
            self.position += len(text)
        return found

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault

    def word(self) -> Parts:
        """The word that starts here, or nothing at a blank or an operator."""
        parts: list[Part] = []
        while True:
            self.budget.spend()
            if bare := self.take(BARE):
                parts.append(Text(bare[0], False))
            start, character = self.position, self.peek()
            if character in " \n":
                return tuple(parts)
            if character in "\\'\"$`":
                parts += self._special(quoted=False)
            elif self.skip("<(") or self.skip(">("):
                parts.append(self._substitution(start, quoted=False))
            elif bare and bare[0][-1] in "?*+@!" and self.skip("("):
                parts += [Text("(", False), *self.enclosed("(", ")"), Text(")", False)]
            else:
                return tuple(parts)

    def enclosed(self, opening: str, closing: str, literal: str = "") -> Parts:
        """Everything up to the matching `closing`, in which blanks, operators and `literal` are plain text."""
        parts: list[Part] = []
        depth = 1
        with self.budget:
            while self.peek():
                self.budget.spend()
                if plain := self.take(ENCLOSED):
                    parts.append(Text(plain[0], False))
                elif (character := self.peek()) in "\\'\"$`" and character != literal:
                    parts += self._special(quoted=False)
                else:
                    self.position += 1
                    depth += (character == opening) - (character == closing)
                    if not depth:
                        return tuple(parts)
                    parts.append(Text(character, False))
        self.fail(f"a `{closing}` is missing")
        return tuple(parts)

    def arithmetic(self) -> Parts | None:
        """The inside of a `((...))` that starts here. None if it turns out to be two subshells."""
        start, fault = self.position, self.fault
        if not self.skip("(("):
            return None
        inside = self.enclosed("(", ")", literal="'")
        if self.skip(")"):
            return inside
        self.budget.spend(characters=self.position - start)
        self.position, self.fault = start, fault
        return None

    def heredoc(self, body: str) -> Parts:
        """The parts of an unquoted heredoc. A fault in it is not the script's: bash only complains at run time."""
        inside = Scanner(body, self.budget, self.parse)
        if len(body) <= MAX_EXPANDED_HEREDOC or "$" not in body:
            return tuple(inside._quoted(IN_HEREDOC, ESCAPED))
        # The empty variable marks the text as not fully known.
        return (*inside._quoted(IN_LONG_HEREDOC, ESCAPED), Variable("", True))

    def _special(self, quoted: bool) -> list[Part]:
        character = self.peek()
        if character == "$":
            return self._dollar(quoted)
        if character == "`":
            return [self._backticks(quoted, ESCAPED)]
        self.position += 1
        if character == "\\":
            escaped = self.peek()
            self.position += len(escaped)
            return [] if escaped == "\n" else [Text(escaped or "\\", True)]
        parts = self._single_quoted() if character == "'" else self._quoted(IN_QUOTES, ESCAPED_IN_QUOTES)
        if not self.skip(character):
            self.fail(f"a closing {character} is missing")
        return parts or [Text("", True)]

    def _single_quoted(self) -> list[Part]:
        start, end = self.position, self.text.find("'", self.position)
        self.position = end if end >= 0 else len(self.text)
        return [Text(self.text[start : self.position], True)]

    def _quoted(self, plain: re.Pattern[str], escaped: re.Pattern[str]) -> list[Part]:
        parts: list[Part] = []
        while True:
            self.budget.spend()
            if run := self.take(plain):
                parts.append(Text(_unquote(run[0], escaped), True))
            elif self.peek() == "$":
                parts += self._dollar(quoted=True)
            elif self.peek() == "`":
                parts.append(self._backticks(True, escaped))
            else:
                return parts

    def _backticks(self, quoted: bool, escaped: re.Pattern[str]) -> Part:
        match = self.take(IN_BACKTICKS)
        if not match:
            self.fail("a closing backtick is missing")
            self.position += 1
            return Text("`", True)
        # Bash reads this only when it gets there, and goes on if it is invalid, so a fault in it is not the script's.
        self.budget.spend(characters=len(match[0]))
        inside = Scanner(_unquote(match[1], escaped), self.budget, self.parse)
        return Substitution(match[0], quoted, self.parse(inside, False))

    def _dollar(self, quoted: bool) -> list[Part]:
        start = self.position
        if name := self.take(NAME):
            return [Variable(name[0], quoted, name[1])]
        if expansion := self.take(EXPANSION):
            return [self._expansion(expansion, quoted)]
        if not quoted and (string := self.take(ANSI_STRING)):
            return [Text(unescape(string[1]), True)]
        self.position += 1
        inside = self.enclosed("[", "]") if self.skip("[") else self.arithmetic()
        if inside is not None:
            return [Variable(self._since(start), quoted, operand=inside)]
        if self.skip("("):
            return [self._substitution(start, quoted)]
        return [] if not quoted and self.peek() == '"' else [Text("$", True)]

    def _expansion(self, head: re.Match[str], quoted: bool) -> Variable:
        name, subscript, operator = head.groups("")
        is_default = operator.endswith(("-", "=", "?", "+"))
        operand = self.enclosed("", "}", literal="'" if quoted and is_default else "")
        return Variable(
            self._since(head.start()), quoted, name if operator or not operand else "", operator, operand, subscript
        )

    def _substitution(self, start: int, quoted: bool) -> Substitution:
        body = self.parse(self, True)
        return Substitution(self._since(start), quoted, body)

    def _since(self, start: int) -> str:
        self.budget.spend(characters=self.position - start)
        return self.text[start : self.position]


def _unquote(text: str, escaped: re.Pattern[str]) -> str:
    return "".join(filter(None, escaped.split(text))) if "\\" in text else text
