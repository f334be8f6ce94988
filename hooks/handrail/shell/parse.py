"""Parse shell text with tree-sitter-bash."""

from collections.abc import Iterator, Sequence

import tree_sitter
import tree_sitter_bash

from handrail.shell import syntax
from handrail.shell.limits import Budget
from handrail.shell.outline import Outline
from handrail.shell.scanner import Scanner
from handrail.shell.syntax import Block, Node

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def parse(text: str, budget: Budget) -> tuple[Node, str | None]:
    """The tree, and what is wrong with the text, if anything."""
    budget.spend(characters=len(text))
    scanner = Scanner(text, budget, _commands)
    return _commands(scanner, False), scanner.fault


def _commands(scanner: Scanner, in_substitution: bool) -> Node:
    with scanner.budget:
        outline = Outline(scanner, in_substitution)
    root = PARSER.parse(bytes(outline.text)).root_node
    if not root.has_error:
        builder = _Builder(outline, scanner.budget)
        tree = builder.block(root.children)
        # The grammar takes a stray `fi` for a program, so its commands must be exactly the outline's.
        if builder.commands == list(outline.leaves):
            return tree
    scanner.fail("it is not valid bash")
    # Bash runs the lines before a syntax error, so the commands count even without their structure.
    return syntax.Negated(Block(list(outline.leaves.values())))


class _Builder:
    """Joins tree-sitter's nodes with what the outline set aside."""

    def __init__(self, outline: Outline, budget: Budget) -> None:
        self.outline, self.budget = outline, budget
        self.commands: list[int] = []

    def block(self, nodes: Sequence[tree_sitter.Node]) -> Node:
        statements: list[Node] = []
        for node in nodes:
            if node.is_named:
                statements.append(self._statement(node))
            elif node.type == "&" and statements:
                statements[-1] = syntax.Subshell(statements[-1], background=True)
        return statements[0] if len(statements) == 1 else Block(statements)

    def _statement(self, node: tree_sitter.Node) -> Node:
        """Regroups by bash's precedence, which the grammar does not always keep between `|` and `&&`."""
        groups: list[tuple[str, list[tree_sitter.Node]]] = [("&&", [])]
        for token in _flatten(node):
            if token.is_named:
                groups[-1][1].append(token)
            elif token.type != "|":
                groups.append((token.type, []))
        operands = [(operator, self._pipeline(stages)) for operator, stages in groups]
        return operands[0][1] if len(operands) == 1 else syntax.Chain(operands)

    def _pipeline(self, nodes: list[tree_sitter.Node]) -> Node:
        stages = [self._command(node) for node in nodes]
        pipeline = stages[0] if len(stages) == 1 else syntax.Pipeline(stages)
        return syntax.Negated(pipeline) if nodes[0].start_byte in self.outline.negated else pipeline

    def _command(self, node: tree_sitter.Node) -> Node:
        command: Node
        if node.type == "command":
            self.commands.append(node.start_byte)
            command = self.outline.leaves.get(node.start_byte, Block([]))
        else:
            with self.budget:
                command = self._compound(node)
        if redirects := self.outline.redirects.get(node.end_byte):
            command = syntax.Redirected(command, redirects)
        name = self.outline.functions.get(node.start_byte)
        return command if name is None else syntax.Function(name, command)

    def _compound(self, node: tree_sitter.Node) -> Node:
        kind, children = node.type, node.children
        name, words = self.outline.heads.get(node.start_byte, ("", []))
        if kind == "subshell":
            return syntax.Subshell(self.block(children))
        if kind == "if_statement":
            return self._if(children)
        if kind == "while_statement":
            return syntax.While(self.block(children[:-1]), self.block(children[-1].children))
        if kind == "c_style_for_statement":
            return syntax.For(name, words, self.block(children[-1].children))
        if kind == "case_statement":
            arms = [child for child in children if child.type == "case_item"]
            patterns = [word for arm in arms for word in self.outline.heads.get(arm.start_byte, ("", []))[1]]
            return syntax.Case(words + patterns, [self.block(arm.children[2:]) for arm in arms])
        return Block([self.block(children)])

    def _if(self, children: list[tree_sitter.Node]) -> Node:
        clauses = [self._clause([child for child in children if not child.type.endswith("_clause")])]
        clauses += [self._clause(child.children) for child in children if child.type == "elif_clause"]
        otherwise = children[-2].children if children[-2].type == "else_clause" else []
        return syntax.If(clauses, self.block(otherwise))

    def _clause(self, nodes: list[tree_sitter.Node]) -> tuple[Node, Node]:
        then = [node.type for node in nodes].index("then")
        return self.block(nodes[:then]), self.block(nodes[then:])


def _flatten(node: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type in ("list", "pipeline"):
            stack += reversed(node.children)
        else:
            yield node
