"""Reduce shell text to the outline that tree-sitter-bash reads correctly.

On raw text that grammar glues lines together, moves arguments that follow a redirect, skips backticks in heredocs and
rejects valid heredocs, tests and expansions, mostly without saying so. All of those faults are in how it cuts text
into words. So each simple command is set aside and replaced by `c`, and line breaks become `;`:

    if [ -d x ]; then rm -r x 2>&1 | tee log      ->      if c ; then c | c ; fi
    fi >out

What was set aside is found again by its offset in the outline.
"""

import re

from handrail.shell import heredocs
from handrail.shell.scanner import Scanner
from handrail.shell.syntax import Assignment, Condition, Parts, Redirect, Simple, Text, Variable

END = r"(?=[ \t\n|&;()<>]|\\\n|\Z)"
GAP = r"(?:[ \t]|\\\n)*+"
BLANKS = re.compile(GAP + r"(?:#[^\n]*)?")
OPERATOR = re.compile(r"\n|;;&?|;&?|&&|\|[|&]?|&(?!>)|\)")
KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|while|until|for|select|do|done|case|esac|function|coproc|[{}!]|\[\["
    rf"|time(?:[ \t]+-p)?(?![ \t]+-)){END}"
)
FUNCTION = re.compile(rf"""([^ \t\n|&;()<>\\'"$`=]++){GAP}\({GAP}\)""")
FUNCTION_NAME = re.compile(rf"{GAP}([^ \t\n|&;()<>]*)(?:{GAP}\({GAP}\))?")
COPROCESS_NAME = re.compile(r"[ \t]+\w+(?=[ \t]+[{(])")
REDIRECT = re.compile(r"(\d{0,9}|\{\w+\})(<<<|<<-?|<[&>]|>[>&|]|&>>?|[<>](?!\())")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(\[[^\]\n(`]{0,200}\])?(\+?=)", re.ASCII)
IN, ESAC, TEST_END = (re.compile(word + END) for word in ("in", "esac", r"\]\]"))
TEST_OPERATOR = re.compile(r"[|&()<>]")
IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
DECLARATIONS = frozenset(("export", "local", "declare", "typeset", "readonly"))
ALL_ARGUMENTS: Parts = (Variable('"$@"', True, "@"),)


class Outline:
    def __init__(self, scanner: Scanner, in_substitution: bool) -> None:
        self.leaves: dict[int, Simple | Condition] = {}
        self.heads: dict[int, tuple[str, list[Parts]]] = {}
        """The name and words of each loop, case and case pattern."""
        self.functions: dict[int, str] = {}
        """Names, by the offset of the body. The grammar does not accept a loop as a body."""
        self.redirects: dict[int, list[Redirect]] = {}
        """Those of compound commands, by the offset at which the command ends."""
        self.negated: set[int] = set()
        self.text = bytearray()
        self._scanner, self._in_substitution = scanner, in_substitution
        self._heredocs: list[Redirect] = []
        self._subshells = self._pipes = 0
        self._after_command = self._timed = False
        self._scan()

    def _scan(self) -> None:
        scanner = self._scanner
        while True:
            scanner.take(BLANKS)
            if not scanner.peek():
                break
            scanner.budget.spend()
            if operator := scanner.take(OPERATOR):
                if operator[0] == ")" and self._in_substitution and not self._subshells:
                    return
                self._operator(operator[0])
            elif keyword := scanner.take(KEYWORD):
                self._keyword(keyword[0])
            else:
                self._command()
        if self._in_substitution:
            scanner.fail("a `)` is missing")

    def _emit(self, token: str, ends_command: bool = False) -> None:
        # The grammar's recovery from an error takes time quadratic in the length of a pipeline.
        self._pipes += token == "|"
        self._scanner.budget.spend(4 + (self._pipes // 16 if token == "|" else 0))
        self.text += token.encode() + b" "
        self._after_command = ends_command
        self._timed = False

    def _terminate(self) -> None:
        if self._after_command:
            self._emit(";")

    def _close(self, token: str) -> None:
        """End a compound command, and take the redirects that follow it."""
        self._emit(token, ends_command=True)
        redirects = []
        while self._scanner.take(BLANKS) and (redirect := self._redirect()):
            redirects.append(redirect)
        if redirects:
            self.redirects[len(self.text) - 1] = redirects

    def _operator(self, operator: str) -> None:
        if operator == "\n":
            self._read_heredocs()
            self._terminate()
        elif operator == ")":
            self._subshells -= 1
            self._close(")")
        elif operator in (";;", ";&", ";;&"):
            self._emit(";;")
            self._case_pattern()
        else:
            self._emit("|" if operator == "|&" else operator)

    def _keyword(self, keyword: str) -> None:
        if keyword in ("fi", "done", "esac", "}"):
            self._terminate()
            self._close(keyword)
        elif keyword in ("for", "select"):
            self._loop_head(listed=keyword == "for")
        elif keyword == "case":
            self._case_head()
        elif keyword == "[[":
            self._test()
        elif keyword == "function" and (name := self._scanner.take(FUNCTION_NAME)):
            self.functions[len(self.text)] = name[1]
        elif keyword in ("!", "coproc"):
            # The status of either says nothing about the command, which is all that negation is used for.
            self.negated.add(len(self.text))
            if keyword == "coproc":
                self._scanner.take(COPROCESS_NAME)
        elif keyword.startswith("time"):
            self._timed = True
        else:
            self._terminate()
            self._emit(keyword)

    def _head(self, token: str, name: str, words: list[Parts]) -> None:
        self._scanner.budget.spend(8)
        self.heads[len(self.text)] = name, words
        self._emit(token)

    def _command(self) -> None:
        scanner = self._scanner
        if self._after_command:
            scanner.fail("it has a bracket or a word where bash expects the end of a command")
            self._terminate()
        if (arithmetic := scanner.arithmetic()) is not None:
            self._condition([arithmetic], _identifiers(arithmetic))
        elif scanner.skip("("):
            self._subshells += 1
            self._emit("(")
        elif function := scanner.take(FUNCTION):
            self.functions[len(self.text)] = function[1]
        else:
            self.leaves[len(self.text)] = self._simple()
            self._emit("c", ends_command=True)

    def _simple(self) -> Simple:
        scanner = self._scanner
        simple = Simple([], [], [], [], self._timed)
        assignments: list[Assignment] | None = simple.assignments
        while True:
            if redirect := self._redirect():
                simple.redirects.append(redirect)
            elif assignments is not None and (assignment := scanner.take(ASSIGNMENT)):
                assignments.append(self._assignment(assignment))
            elif word := scanner.word():
                if not simple.words:
                    assignments = simple.declared if _bare(word) in DECLARATIONS else None
                simple.words.append(word)
            else:
                return simple
            scanner.take(BLANKS)

    def _assignment(self, match: re.Match[str]) -> Assignment:
        name, operator = match[1], "[]=" if match[2] else match[3]
        if not self._scanner.skip("("):
            return Assignment(name, operator, self._scanner.word(), None)
        elements = []
        while self._skip_lines() and (word := self._scanner.word()):
            elements.append(word)
        if not self._scanner.skip(")"):
            self._scanner.fail("a `)` is missing")
        return Assignment(name, operator, (), elements)

    def _redirect(self) -> Redirect | None:
        match = self._scanner.take(REDIRECT)
        if not match:
            return None
        self._scanner.take(BLANKS)
        redirect = Redirect(match[1], match[2], self._scanner.word())
        if not redirect.target:
            self._scanner.fail(f"a `{redirect.operator}` has nothing after it")
        elif redirect.operator in ("<<", "<<-"):
            self._heredocs.append(redirect)
        return redirect

    def _read_heredocs(self) -> None:
        for redirect in self._heredocs:
            heredocs.fill(redirect, self._scanner, self._in_substitution)
        self._heredocs.clear()

    def _skip_lines(self) -> bool:
        """Pass blanks, comments and line breaks. False at the end of the text."""
        while self._scanner.take(BLANKS) and self._scanner.skip("\n"):
            self._scanner.budget.spend()
            self._read_heredocs()
        return bool(self._scanner.peek())

    def _test(self) -> None:
        scanner = self._scanner
        words = []
        while not (self._skip_lines() and scanner.take(TEST_END)):
            if word := scanner.word():
                words.append(word)
                if _bare(word) == "=~" and scanner.take(BLANKS):
                    words += self._regex()
            elif not scanner.take(TEST_OPERATOR):
                scanner.fail("a `]]` is missing")
                break
        self._condition(words, [])

    def _regex(self) -> list[Parts]:
        """After `=~`, bars and brackets belong to the word."""
        pieces = [self._scanner.word()]
        while self._scanner.peek() in ("(", "|"):
            if not self._scanner.skip("|") and self._scanner.skip("("):
                pieces.append(self._scanner.enclosed("(", ")"))
            pieces.append(self._scanner.word())
        return pieces

    def _condition(self, words: list[Parts], changes: list[str]) -> None:
        self.leaves[len(self.text)] = Condition(words, changes)
        self._close("c")

    def _loop_head(self, listed: bool) -> None:
        scanner = self._scanner
        scanner.take(BLANKS)
        if (arithmetic := scanner.arithmetic()) is not None:
            name, words, listed = "".join(_identifiers(arithmetic)[:1]), [arithmetic], False
        else:
            name, words = _bare(scanner.word()), [ALL_ARGUMENTS]
            if self._skip_lines() and scanner.take(IN):
                words = []
                while scanner.take(BLANKS) and (word := scanner.word()):
                    words.append(word)
        scanner.take(BLANKS)
        scanner.skip(";")
        if not listed:
            words = [(Variable("$" + name, True, operand=word),) for word in words]
        self._head("for ((;;))", name, words)

    def _case_head(self) -> None:
        self._scanner.take(BLANKS)
        self._head("case w in", "", [self._scanner.word()])
        if not (self._skip_lines() and self._scanner.take(IN)):
            self._scanner.fail("a `case` has no `in`")
        self._case_pattern()

    def _case_pattern(self) -> None:
        scanner = self._scanner
        if not self._skip_lines() or ESAC.match(scanner.text, scanner.position):
            return
        scanner.skip("(")
        patterns: list[Parts] = []
        while (not patterns or scanner.skip("|")) and scanner.take(BLANKS):
            patterns.append(scanner.word())
            scanner.take(BLANKS)
        if not scanner.skip(")"):
            scanner.fail("a `case` pattern has no `)`")
        self._head("p )", "", patterns)


def _bare(word: Parts) -> str:
    return word[0].text if len(word) == 1 and isinstance(word[0], Text) else ""


def _identifiers(arithmetic: Parts) -> list[str]:
    return [name for part in arithmetic if isinstance(part, Text) for name in IDENTIFIER.findall(part.text)]
