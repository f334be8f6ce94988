"""Builtins that change what the shell knows."""

import re
from collections.abc import Callable, Sequence

from handrail.shell.model import Word
from handrail.shell.options import split
from handrail.shell.scope import Scope
from handrail.shell.values import Found, resolve

Arguments = Sequence[Word]
NAME = re.compile(r"[\w-]+")
OPTION_LETTERS = {"e": "errexit", "u": "nounset", "a": "allexport", "n": "noexec"}
OPTION_NAMES = frozenset((*OPTION_LETTERS.values(), "pipefail"))


def apply(argv: Arguments, scope: Scope, stdin: Word | None) -> None:
    name, args = argv[0], argv[1:]
    if name in ("read", "mapfile", "readarray"):
        _read(name, args, scope, stdin)
    elif name in ("export", "local", "declare", "typeset", "readonly"):
        _declare(name, args, scope)
    elif name in ("return", "break", "continue"):
        # `break 2` skips more than its own loop's body.
        scope.ways_out |= {"return"} if name == "return" else {"break", "exit"} if args else {"break"}
    elif builtin := BUILTINS.get(name):
        builtin(args, scope)


def set_options(args: Arguments, scope: Scope) -> Arguments:
    """Apply the options of `set`, or of a shell's command line. Returns the words after them."""
    index = 0
    while index < len(args) and args[index][:1] in ("-", "+") and args[index] not in ("-", "--"):
        word = args[index]
        index += 1 + (word in ("--rcfile", "--init-file"))
        if word.startswith("--"):
            continue
        names = {OPTION_LETTERS.get(letter, letter) for letter in set(word[1:]) if letter.isascii()}
        if names & {"o", "O"}:
            names.update(OPTION_NAMES.intersection(args[index : index + 1]))
            index += 1
        scope.options = scope.options | names if word[0] == "-" else scope.options - names
    return args[index:]


def _set(args: Arguments, scope: Scope) -> None:
    if rest := set_options(args, scope):
        scope.variables["@"] = tuple(rest[rest[0] == "--" :])


def _shift(args: Arguments, scope: Scope) -> None:
    arguments, count = scope.get("@"), args[0] if args else "1"
    scope.variables["@"] = arguments[int(count) :] if arguments and count in tuple("123456789") else None


def _cd(args: Arguments, scope: Scope) -> None:
    targets = split(args).positionals
    if not targets or targets[0] == "-":
        scope.change_folder(scope.word("OLDPWD" if targets else "HOME"))
    else:
        folder = resolve(targets[0], scope.cwd)
        scope.change_folder(folder if folder.startswith("/") else None)


def _pushd(args: Arguments, scope: Scope) -> None:
    stack = scope.variables.get("DIRSTACK", ())
    plain = len(args) == 1 and args[0][:1] not in ("+", "-")
    scope.variables["DIRSTACK"] = (scope.cwd, *stack) if plain and scope.cwd and stack is not None else None
    if plain:
        _cd(args, scope)
    else:
        scope.change_folder(None)


def _popd(args: Arguments, scope: Scope) -> None:
    stack = None if args else scope.get("DIRSTACK")
    scope.change_folder(stack[0] if stack else None)
    scope.variables["DIRSTACK"] = stack[1:] if stack else None


def _declare(builtin: str, args: Arguments, scope: Scope) -> None:
    """The walker has made the assignments. This applies the attributes."""
    options = split(args)
    names = {word.partition("=")[0] for word in options.positionals}
    if options.has("-f"):
        scope.options |= {name + "()" for name in names}
    elif builtin == "export" or options.has("-x"):
        scope.exported = scope.exported - names if options.has("-n") else scope.exported | names
    elif options.has("-n", "-i", "-A", "-l", "-u"):
        scope.variables.update(dict.fromkeys(names))


def _unset(args: Arguments, scope: Scope) -> None:
    options = split(args)
    for name in options.positionals:
        if options.has("-f") or name not in scope.variables:
            scope.functions.pop(name, None)
        if not options.has("-f"):
            scope.variables[name.partition("[")[0]] = None if "[" in name else ()
    scope.exported = scope.exported.difference(options.positionals)


def _read(builtin: str, args: Arguments, scope: Scope, stdin: Word | None) -> None:
    options = split(args, "-a -d -i -n -N -p -t -u" if builtin == "read" else "-d -n -O -s -u -C -c")
    names = [*options.positionals, *options.values("-a")] or [Word("REPLY"), Word("MAPFILE")]
    scope.variables.update(dict.fromkeys(names, (stdin,) if isinstance(stdin, Found) else None))


def _forget(args: Arguments, scope: Scope) -> None:
    scope.variables.update(dict.fromkeys(name for word in args if (name := word.split("=")[0].rstrip("+-"))))


def _printf(args: Arguments, scope: Scope) -> None:
    if args and args[0] == "-v":
        _forget(args[1:2], scope)


def _exit(args: Arguments, scope: Scope) -> None:
    fails = bool(args) and args[0].isdecimal() and len(args[0]) < 4 and int(args[0]) % 256 != 0
    scope.ways_out |= {"fail" if fails else "exit"}
    scope.exited = True


def _trap(args: Arguments, scope: Scope) -> None:
    words = split(args, stop=True).positionals
    if len(words) > 1 and words[0] not in ("", "-"):
        scope.traps = scope.traps | {words[0]: None}
        # Any handler may turn the status into a failure. One that exits, or may call a function, can make it 0.
        handler = words[0]
        calls = handler.isidentifier() or not scope.functions.keys().isdisjoint(NAME.findall(handler))
        scope.ways_out |= {"exit" if calls or "exit" in handler or not handler.known else "fail"}


BUILTINS: dict[str, Callable[[Arguments, Scope], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
    "let": _forget,
    "getopts": _forget,
    "printf": _printf,
    "exit": _exit,
    "trap": _trap,
}
