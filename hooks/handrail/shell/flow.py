"""Follow control flow: lists, pipes, branches, loops and functions."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from handrail.shell import printed, syntax
from handrail.shell.expand import Expander
from handrail.shell.limits import MAX_REPEATS, Budget
from handrail.shell.model import Command, Word, Write
from handrail.shell.scope import Scope
from handrail.shell.setting import NO_STATUS, Setting, Status
from handrail.shell.syntax import Node, Text
from handrail.shell.values import Found, unknown

# What follows one of these and `&&` is taken to run, so `mkdir -p x && cd x` leaves the folder known.
SURE = frozenset(("cd", "pushd", "popd", "mkdir", "rm", "cp", "touch", "echo", "export", "set", "true"))
MAKE_NOTHING = frozenset(("cd", "echo", "printf", "export", "set", "ls", "pwd"))


class Flow(ABC):
    def __init__(self) -> None:
        self.budget = Budget()
        self.commands: list[Command] = []
        self.writes: list[Write] = []
        self.uncalled: dict[int, tuple[Node, Scope, Setting]] = {}

    @abstractmethod
    def simple(self, node: syntax.Simple, scope: Scope, setting: Setting) -> None: ...

    @abstractmethod
    def redirected(self, node: syntax.Redirected, scope: Scope, setting: Setting) -> None: ...

    @abstractmethod
    def expander(self, scope: Scope, setting: Setting) -> Expander: ...

    @abstractmethod
    def finish(self, scope: Scope, setting: Setting) -> None:
        """A shell or subshell ends."""

    def walk(self, node: Node, scope: Scope, setting: Setting) -> None:
        self.budget.spend(2)
        visit: Callable[[Node, Scope, Setting], None] = getattr(self, VISITORS[type(node)])
        with self.budget:
            visit(node, scope, setting)

    def branch(self, scope: Scope) -> Scope:
        self.budget.spend(2 + (len(scope.variables) + len(scope.functions) + len(scope.traps)) // 4)
        return scope.copy()

    def in_subshell(self, node: Node, scope: Scope, setting: Setting) -> None:
        inner = self.branch(scope)
        inner.traps, inner.shadowed = {}, {}
        status = setting.status
        self.walk(node, inner, setting.with_status(Status(status.proves, status.sets, status.strict and status.proves)))
        self.finish(inner, setting)

    def _maybe(self, node: Node, scope: Scope, setting: Setting) -> None:
        taken = self.branch(scope)
        self.walk(node, taken, setting.uncertain())
        scope.merge(taken)

    def _block(self, node: syntax.Block, scope: Scope, setting: Setting) -> None:
        for statement in node.statements[:-1]:
            self._step(statement, scope, setting)
        if node.statements:
            self.walk(node.statements[-1], scope, setting)

    def _step(self, node: Node, scope: Scope, setting: Setting) -> None:
        """Walk something that is followed by more, so that only `set -e` can make its status count."""
        strict = setting.status.strict
        for statement in node.statements if isinstance(node, syntax.Block) else [node]:
            could_abort = not scope.options.isdisjoint(("errexit", "nounset"))
            # `set -e` ignores a failure before `&&`, also when that becomes the status of a group.
            aborts = "errexit" in scope.options and isinstance(
                statement, syntax.Simple | syntax.Pipeline | syntax.Subshell
            )
            cwd = scope.cwd
            self.walk(statement, scope, setting.with_status(Status(strict and aborts, False, strict)))
            if not aborts and not setting.hops and _program(statement) == "cd" and self._is_missing(scope.cwd):
                scope.stuck_in = cwd
            scope.exited = False
            if could_abort:
                scope.ways_out |= {"fail"}

    def _is_missing(self, folder: Word | None) -> bool:
        """It is not there now, and the few commands so far cannot have made it."""
        if not folder or not folder.known or folder.glob or len(self.commands) > 8:
            return False
        return all(command.program in MAKE_NOTHING for command in self.commands) and not os.path.isdir(folder)

    def _chain(self, node: syntax.Chain, scope: Scope, setting: Setting) -> None:
        operands = node.operands
        statuses = _chain_statuses(operands, setting.status)
        skipped: Scope | None = None
        for index, (operator, operand) in enumerate(operands):
            if operator == "||":
                self._or_else(operand, scope, skipped, setting)
                skipped = None
                continue
            if index and not _is_sure(operands[index - 1][1]):
                setting.uncertain()
                if skipped is None:
                    skipped = self.branch(scope)
                else:
                    skipped.merge(self.branch(scope))
            self.walk(operand, scope, setting.with_status(statuses[index]))
        if skipped is not None:
            scope.merge(skipped)

    def _or_else(self, node: Node, scope: Scope, skipped: Scope | None, setting: Setting) -> None:
        failed = self.branch(scope)
        if skipped is not None:
            failed.merge(skipped)
        if _program(node) == "exit" and isinstance(node, syntax.Simple) and _keeps_status(node):
            node = node._replace(words=[node.words[0], (Text("1", False),)])
        self.walk(node, failed, setting.uncertain())
        scope.merge(failed)

    def _pipeline(self, node: syntax.Pipeline, scope: Scope, setting: Setting) -> None:
        pipefail = "pipefail" in scope.options
        status = setting.status
        stage = setting._replace(status=Status(status.proves and pipefail, False, status.strict))
        for body in node.stages[:-1]:
            output: list[Word | None] = []
            self.in_subshell(body, scope, stage._replace(output=output))
            stage = stage._replace(stdin=printed.piped(output), reads=())
        last = status._replace(sets=status.sets and not pipefail)
        self.in_subshell(node.stages[-1], scope, stage._replace(status=last))

    def _negated(self, node: syntax.Negated, scope: Scope, setting: Setting) -> None:
        self.walk(node.body, scope, setting.with_status(NO_STATUS))

    def _subshell(self, node: syntax.Subshell, scope: Scope, setting: Setting) -> None:
        if node.background:
            setting = setting._replace(status=NO_STATUS, background=True)
        self.in_subshell(node.body, scope, setting)

    def _condition(self, node: syntax.Condition, scope: Scope, setting: Setting) -> None:
        for word in node.words:
            self.expander(scope, setting).string(word)
        self.budget.spend(len(node.changes))
        scope.variables.update(dict.fromkeys(node.changes))

    def _if(self, node: syntax.If, scope: Scope, setting: Setting) -> None:
        setting = setting.uncertain()
        outcomes = []
        for condition, body in node.clauses:
            self.walk(condition, scope, setting)
            outcomes.append(self.branch(scope))
            self.walk(body, outcomes[-1], setting)
        self.walk(node.otherwise, scope, setting)
        for outcome in outcomes:
            scope.merge(outcome)

    def _case(self, node: syntax.Case, scope: Scope, setting: Setting) -> None:
        self._condition(syntax.Condition(node.words, []), scope, setting)
        for arm in node.arms:
            self._maybe(arm, scope, setting)

    def _while(self, node: syntax.While, scope: Scope, setting: Setting) -> None:
        self._repeat(syntax.Block([node.condition, node.body]), scope, setting, {})

    def _for(self, node: syntax.For, scope: Scope, setting: Setting) -> None:
        values = self.expander(scope, setting).arguments(node.words)
        repeats = setting.repeats * len(values)
        if not values or repeats > MAX_REPEATS:
            scope.variables[node.name] = None
            self._repeat(node.body, scope, setting, {})
            return
        setting, outer_break = setting._replace(repeats=repeats), scope.ways_out & {"break"}
        for value in values:
            if not value.known or value.glob:
                # `$name` says more in a message than the whole command whose output it holds.
                opaque = not value.known and value.startswith(("$(", "`")) and value.endswith((")", "`"))
                rename = value.shown_as if isinstance(value, Found) else unknown
                self._repeat(node.body, scope, setting, {node.name: rename("$" + node.name) if opaque else value})
                continue
            before = self.branch(scope)
            scope.variables[node.name] = (value,)
            self._step(node.body, scope, setting)
            if "break" in scope.ways_out:
                scope.merge(before)
        scope.ways_out = scope.ways_out - {"break"} | outer_break

    def _repeat(self, body: Node, scope: Scope, setting: Setting, bound: dict[str, Word]) -> None:
        """Walk a body that runs any number of times: again, with less known, until a round changes nothing."""
        commands, writes, outer_break = len(self.commands), len(self.writes), scope.ways_out & {"break"}
        while True:
            scope.variables.update((name, (value,)) for name, value in bound.items())
            before = self.branch(scope)
            self._maybe(body, scope, setting)
            changed = [name for name, value in before.variables.items() if scope.variables.get(name) != value]
            if scope.cwd == before.cwd and all(name in bound for name in changed):
                break
            del self.commands[commands:], self.writes[writes:]
        scope.ways_out = scope.ways_out - {"break"} | outer_break

    def _function(self, node: syntax.Function, scope: Scope, setting: Setting) -> None:
        scope.functions[node.name] = (node.body,)
        self.uncalled[id(node.body)] = node.body, scope, setting


VISITORS = {
    syntax.Simple: "simple",
    syntax.Redirected: "redirected",
    syntax.Block: "_block",
    syntax.Chain: "_chain",
    syntax.Pipeline: "_pipeline",
    syntax.Negated: "_negated",
    syntax.Subshell: "_subshell",
    syntax.Condition: "_condition",
    syntax.If: "_if",
    syntax.Case: "_case",
    syntax.While: "_while",
    syntax.For: "_for",
    syntax.Function: "_function",
}


def _chain_statuses(operands: Sequence[tuple[str, Node]], status: Status) -> list[Status]:
    """Only the operands after the last `||` must have succeeded, unless that `||` ends the script with a failure."""
    statuses = [NO_STATUS] * len(operands)
    proves, count = status.proves, len(operands)
    if operands[-1][0] == "||" and _exits_failing(operands[-1][1]):
        proves, count = status.strict, count - 1
    for index in reversed(range(count)):
        if operands[index][0] == "||":
            break
        statuses[index] = Status(proves, False, proves and status.strict and index == len(operands) - 1)
    return statuses


def _program(node: Node) -> str:
    first = node.words[0][0] if isinstance(node, syntax.Simple) and node.words else None
    return first.text if isinstance(first, Text) else ""


def _is_sure(node: Node) -> bool:
    return isinstance(node, syntax.Simple) and (not node.words or _program(node) in SURE)


def _keeps_status(exit_: syntax.Simple) -> bool:
    return len(exit_.words) == 1 or (len(exit_.words[1]) == 1 and exit_.words[1][0][0] == "$?")


def _exits_failing(node: Node) -> bool:
    """For what follows `||`: `exit`, `exit 1`, or `{ echo ...; exit 1; }`."""
    if isinstance(node, syntax.Block) and node.statements:
        *first, last = node.statements
        bare = _program(last) == "exit" and isinstance(last, syntax.Simple) and _keeps_status(last)
        return all(_program(other) in ("echo", "printf") for other in first) and not bare and _exits_failing(last)
    if not isinstance(node, syntax.Simple) or _program(node) != "exit":
        return False
    return _keeps_status(node) or node.words[1] in [(Text(code, False),) for code in "123456789"]
