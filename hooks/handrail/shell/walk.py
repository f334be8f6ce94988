"""Read shell text, without running any of it, into the commands that it runs and the paths that it writes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from handrail.shell import assignments, builtins, fanout, find, printed, redirects, syntax, writes
from handrail.shell.expand import Expander
from handrail.shell.flow import Flow
from handrail.shell.limits import MAX_DEPTH, MAX_TEXT, LimitError
from handrail.shell.model import Command, Script, Word, Write
from handrail.shell.outline import DECLARATIONS
from handrail.shell.parse import parse
from handrail.shell.scope import Scope
from handrail.shell.setting import NO_STATUS, Setting, Status
from handrail.shell.unwrap import Inner, program_of, unwrap
from handrail.shell.values import PLACEHOLDER, Either, Pipe, join, resolve, unknown
from handrail.shell.wrappers import SHELLS
from handrail.shell.writers import Change

Arguments = Sequence[Word]
Environment = dict[str, Word]
CRLF = re.compile(r"(?<!\\)\r\n")
IN_SAME_SHELL = frozenset(("command", "builtin"))


def read(text: str, cwd: str, env: Mapping[str, str]) -> Script:
    """`env` is the environment that the text starts with. Only the paths in it are ever expanded."""
    if len(text) > MAX_TEXT:
        return Script(problem=f"it is longer than {MAX_TEXT:,} characters")
    text = text.encode(errors="replace").decode().replace("\0", "").removeprefix("\ufeff")
    walker = Walker()
    scope = Scope(env, resolve(Word(cwd), None) if cwd.startswith("/") else None, {"OLDPWD": None})
    try:
        walker.script(Word(CRLF.sub("\n", text) if "\r" in text else text), scope)
    except LimitError as error:
        walker.problem = str(error)
    except RecursionError:
        walker.problem = f"it is nested more than {MAX_DEPTH} levels deep"
    commands = walker.commands
    if walker.problem:
        commands = [replace(command, proves_success=False, sets_status=False) for command in commands]
    verified = Script(tuple(walker.verified[0]), tuple(walker.verified[1])) if any(walker.verified) else None
    return Script(tuple(commands), tuple(walker.writes), walker.problem, verified)


class Walker(Flow):
    def __init__(self) -> None:
        super().__init__()
        self.problem: str | None = None
        self.verified: tuple[list[Command], list[Write]] = [], []
        self._folders: set[str] = set()
        self._calls: list[int] = []
        self._substituted: set[str] = set()

    def script(self, text: Word, scope: Scope) -> None:
        setting = Setting(Status(True, True, True))
        self._code(text, scope, setting)
        self.finish(scope, setting)
        unseen = self.uncalled and any(map(_may_call_functions, self.commands))
        while unseen and self.uncalled:
            body, scope, setting = self.uncalled.popitem()[1]
            self._call(body, None, {}, self.branch(scope), setting._replace(status=NO_STATUS, output=None))

    def finish(self, scope: Scope, setting: Setting) -> None:
        for handler in scope.traps:
            self._code(handler, self.branch(scope), _inside(setting, "trap")._replace(status=NO_STATUS, stdin=None))

    def expander(self, scope: Scope, setting: Setting) -> Expander:
        def substitute(substitution: syntax.Substitution) -> Word | None:
            # In `ssh host "echo $(date)"`, the inner text only quotes a substitution that has already run here.
            if scope.placeholder is not None and substitution.source in self._substituted:
                return None
            self._substituted.add(substitution.source)
            output: list[Word | None] = []
            self.in_subshell(substitution.body, scope, setting._replace(status=NO_STATUS, output=output))
            return printed.captured(output)

        return Expander(scope, self.budget, substitute)

    def redirected(self, node: syntax.Redirected, scope: Scope, setting: Setting) -> None:
        inner, written = redirects.apply(node.redirects, self.expander(scope, setting), setting)
        self._redirect_writes(written, scope.cwd, setting, None)
        self.walk(node.body, scope, inner)

    def simple(self, node: syntax.Simple, scope: Scope, setting: Setting) -> None:
        expander, cwd = self.expander(scope, setting), scope.cwd
        argv = expander.arguments(node.words)
        inner, written = redirects.apply(node.redirects, expander, setting)
        if not argv:
            for assignment in node.assignments:
                assignments.assign(assignment, expander)
            if node.redirects and setting.output is not None:
                setting.output.append(None)
            self._redirect_writes(written, cwd, setting, None)
            return
        if argv[0] in DECLARATIONS:
            argv += assignments.declare(argv, node.declared, expander)
        self.budget.spend(6 + len(scope.exported))
        env = scope.environment() | assignments.prefix(node.assignments, expander)
        count = len(self.commands)
        self._invoke(argv, env, scope, _inside(inner, "time") if node.timed else inner)
        self._redirect_writes(written, cwd, setting, self.commands[-1] if len(self.commands) == count + 1 else None)

    def _redirect_writes(self, paths: Arguments, cwd: Word | None, setting: Setting, owner: Command | None) -> None:
        for path in paths:
            found = writes.of_change(Change(path), cwd, setting.hops, owner)
            self._keep(replace(write, wrappers=setting.wrappers) for write in found)

    def _keep(self, found: Iterable[Write]) -> None:
        for write in found:
            self.budget.spend(3, len(write.path))
            self.writes.append(write)

    def _invoke(self, argv: Arguments, env: Environment, scope: Scope, setting: Setting) -> None:
        bodies = scope.functions.get(argv[0], (None,))
        if len(bodies) > 1:
            setting = setting.uncertain()
        for body in bodies:
            if body is None:
                self._run(argv, env, scope, setting)
            else:
                self._call(body, tuple(argv[1:]), env, scope, setting)

    def _call(
        self, body: syntax.Node, args: tuple[Word, ...] | None, env: Environment, scope: Scope, setting: Setting
    ) -> None:
        self.uncalled.pop(id(body), None)
        # Recursion is followed one level down, where the arguments stand for those of all deeper calls.
        depth = self._calls.count(id(body))
        if depth > 1:
            return
        outer, outer_ways = scope.shadowed, scope.ways_out
        scope.shadowed = {name: scope.get(name) for name in ("@", *env)}
        scope.variables.update({name: (value,) for name, value in env.items()} | {"@": None if depth else args})
        before, exported = self.branch(scope), scope.exported
        scope.exported |= env.keys()
        self._calls.append(id(body))
        self.walk(body, scope, setting)
        self._calls.pop()
        if "return" in scope.ways_out:
            scope.merge(before)
        scope.variables.update(scope.shadowed)
        scope.exported -= env.keys() - exported
        scope.shadowed, scope.ways_out = outer, scope.ways_out - ({"return"} - outer_ways)

    def _run(self, argv: Arguments, env: Environment, scope: Scope, setting: Setting) -> None:
        program, args = program_of(argv[0]), argv[1:]
        self.budget.spend(1 + len(argv) // 4, sum(map(len, argv)) + 8 * len(scope.cwd or ""))
        with self.budget:
            if isinstance(argv[0], Either):
                for words in filter(None, ([*choice, *args] for choice in argv[0].choices)):
                    self._invoke(words, env, self.branch(scope), setting.uncertain())
            elif inner := unwrap(program, args, env, setting.stdin):
                if program == "handrail":
                    self._verify(argv, inner, env, scope, setting)
                else:
                    self._wrapped(program, inner, env, scope, setting)
            elif program == "eval" and args:
                self._code(join(args, " "), scope, _inside(setting, program))
            elif program in ("source", ".") and args and (code := _script(args[0], setting.stdin)):
                self._code(code, scope, _inside(setting, program)._replace(stdin=None))
            elif program in fanout.PROGRAMS:
                self._fan_out(argv, env, scope, setting)
            elif not (program in SHELLS and self._shell(program, args, scope.child(env), setting)):
                self._record(argv, env, scope, setting)
                builtins.apply(argv, scope, setting.stdin)

    def _record(self, argv: Arguments, env: Environment, scope: Scope, setting: Setting) -> None:
        status, cwd = setting.status, scope.cwd
        command = Command(
            tuple(argv[:-1] if setting.appended and argv[-1] is setting.item and len(argv) > 1 else argv),
            str(cwd) if cwd and cwd.known and not cwd.glob and not setting.hops else None,
            env,
            setting.wrappers,
            setting.hops,
            setting.stdin,
            setting.reads,
            setting.more_args,
            status.proves and scope.ways_out <= {"fail"} and "noexec" not in scope.options,
            status.sets and not scope.ways_out,
            setting.background,
        )
        self.commands.append(command)
        self._keep(writes.of_command(command, argv[1:], cwd, self._folders))
        if scope.stuck_in:
            self._keep(writes.after_failed_cd(command, scope.stuck_in))
        if setting.output is not None:
            setting.output.append(output := printed.by(argv, scope, setting.stdin))
            self.budget.spend(1, len(output or ""))

    def _code(self, code: Word, scope: Scope, setting: Setting, item: Word | None = None) -> None:
        """Read text that a shell is given."""
        tree, fault = parse(code, self.budget)
        self.problem = self.problem or fault
        outer = scope.placeholder
        if not code.known:
            scope.placeholder = item or outer or unknown(PLACEHOLDER)
        self.walk(tree, scope, setting)
        scope.placeholder = outer

    def _new_shell(self, code: Word, scope: Scope, setting: Setting) -> None:
        status = setting.status
        setting = setting._replace(status=status._replace(strict=status.proves))
        self.budget.spend(4 + len(scope.variables) // 8)
        self._code(code, scope, setting, setting.item)
        self.finish(scope, setting)

    def _shell(self, program: str, args: Arguments, scope: Scope, setting: Setting) -> bool:
        """False if the shell's code is not in the text."""
        operands = builtins.set_options(args, scope)
        operands = operands[1:] if operands and operands[0] in ("-", "--") else operands
        if "c" in scope.options:
            code, operands = operands[0] if operands else None, operands[1:]
            scope.variables["0"] = tuple(operands[:1]) or None
        else:
            if "s" in scope.options or not operands:
                operands = [Word("/dev/stdin"), *operands]
            code, setting = _script(operands[0], setting.stdin), setting._replace(stdin=None)
        if code is None or "noexec" in scope.options:
            return False
        scope.variables["@"] = tuple(operands[1:])
        self._new_shell(code, scope, _inside(setting, program))
        return True

    def _wrapped(self, program: str, inner: Inner, env: Environment, scope: Scope, setting: Setting) -> None:
        wrapper, outer = inner.wrapper, scope
        status = NO_STATUS if inner.detached or wrapper.status == "none" else setting.status
        setting = _inside(setting, program)._replace(
            status=status._replace(sets=status.sets and wrapper.status == "same"),
            stdin=inner.stdin,
            background=setting.background or inner.detached,
        )
        if inner.hop:
            scope, env = Scope(None, None, ways_out=scope.ways_out), {}
            setting = setting._replace(hops=(*setting.hops, inner.hop))
        elif wrapper.other_user:
            scope = Scope(None, scope.cwd, ways_out=scope.ways_out)
        elif program not in IN_SAME_SHELL:
            scope = self.branch(scope)
        env = {**env, **inner.env}
        if inner.folder is not None:
            scope.change_folder(resolve(inner.folder, scope.cwd))
        if inner.code is None:
            self._run(inner.argv, env, scope, setting)
        else:
            self._new_shell(inner.code, scope.child(env), setting)
        if program == "exec":
            outer.ways_out |= {"exit"}

    def _verify(self, argv: Arguments, inner: Inner, env: Environment, scope: Scope, setting: Setting) -> None:
        self._record(argv, env, scope, setting)
        outer = self.commands, self.writes
        self.commands, self.writes = self.verified
        try:
            self._wrapped("handrail", inner, env, scope, setting._replace(output=None))
        finally:
            self.commands, self.writes = outer

    def _fan_out(self, argv: Arguments, env: Environment, scope: Scope, setting: Setting) -> None:
        program = argv[0].rpartition("/")[2]
        self.budget.spend(characters=len(setting.stdin or ""))
        runs = fanout.runs(program, argv[1:], scope.cwd, setting.stdin)
        first = next(runs, None)
        if program in find.FINDERS or first is None:
            self._record(argv, env, scope, setting)
        for run in chain([first] if first else [], runs):
            inner = _inside(setting.uncertain(), program)._replace(
                stdin=None, reads=(), more_args=True, item=run.item, appended=run.appended
            )
            if run.is_code:
                self._new_shell(run.argv[0], scope.child(env), inner)
            else:
                self._run(run.argv, env, self.branch(scope), inner)


def _may_call_functions(command: Command) -> bool:
    """Could it run a function that the text never calls by name?"""
    return not command.argv[0].known or command.program in ("source", ".") or command.argv[:2] == ("export", "-f")


def _inside(setting: Setting, program: str) -> Setting:
    return setting._replace(wrappers=(*setting.wrappers, program))


def _script(path: Word, stdin: Word | None) -> Word | None:
    """The content of a script file, if it comes from the text itself."""
    return path.content if isinstance(path, Pipe) else stdin if path == "/dev/stdin" else None
