"""What a few simple programs print, so that `$(pwd)` and `echo ... | sh` can be followed."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence

from handrail.shell import find
from handrail.shell.escapes import unescape
from handrail.shell.model import Word
from handrail.shell.options import split
from handrail.shell.scope import Scope
from handrail.shell.values import Found, derived, join, resolve, unknown

Arguments = Sequence[Word]
MAX_FORMATTED = 100_000
ECHO_FLAGS = re.compile(r"-[neE]+")
CONVERSION = re.compile(r"(%%|%[-+ #\d.]{0,9}[a-zA-Z])")
SILENT = frozenset(("cd", "true", ":", "set", "export", "mkdir", "sleep"))
FILTERS = frozenset(("grep", "egrep", "rg", "head", "tail", "sort", "uniq"))


def by(argv: Arguments, scope: Scope, stdin: Word | None) -> Word | None:
    """None if it is not known."""
    program, args = argv[0].rpartition("/")[2], argv[1:]
    if program == "tee" or (program == "cat" and all(word == "-" for word in args)):
        return stdin
    if program in FILTERS and isinstance(stdin, Found):
        return find.found(stdin.roots, stdin.selective or program not in ("sort", "uniq"), descends=stdin.descends)
    if program in SILENT:
        return Word("")
    printer = PRINTERS.get(program)
    return printer(args, scope) if printer else None


def piped(output: Sequence[Word | None]) -> Word | None:
    """As much as is known of the text that goes down a pipe."""
    pieces = [piece for piece in output if piece]
    if not pieces:
        return None
    text = join(pieces)
    return unknown(text) if None in output and not isinstance(text, Found) else text


def captured(output: Sequence[Word | None]) -> Word | None:
    """The value of a substitution."""
    return None if None in output else join([piece for piece in output if piece])


def _line(word: Word | None) -> Word | None:
    return None if word is None else derived(word + "\n", word)


def _echo(args: Arguments, _: Scope) -> Word:
    count = next((index for index, word in enumerate(args) if not ECHO_FLAGS.fullmatch(word)), len(args))
    flags, text = "".join(args[:count]), join(args[count:], " ")
    if isinstance(text, Found):
        return text
    return derived((unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n"), text)


def _printf(args: Arguments, _: Scope) -> Word | None:
    args = args[1:] if args and args[0] == "--" else args
    if not args or args[0] == "-v" or len(args[0]) * (len(args) - 1) > MAX_FORMATTED:
        return None
    template, values = CONVERSION.split(unescape(args[0])), list(reversed(args[1:]))
    pieces: list[str] = []
    while not pieces or (values and len(values) < len(args) - 1):
        for index, piece in enumerate(template):
            if index % 2 == 0 or piece == "%%":
                pieces.append(piece[index % 2 :])
            elif values:
                pieces.append(unescape(values.pop()) if piece == "%b" else values.pop())
    exact = all(piece in ("%s", "%b", "%d", "%%") for piece in template[1::2])
    return Word("".join(pieces), exact and all(word.known for word in args))


def _mktemp(args: Arguments, scope: Scope) -> Word | None:
    options = split(args, "-p --suffix")
    folder = options.value("-p", "--tmpdir")
    if folder is None and (not options.positionals or options.has("-t", "--tmpdir")):
        folder = scope.word("TMPDIR") or Word("/tmp")
    name = options.positionals[0] if options.positionals else Word("tmp.XXXXXXXXXX")
    return _line(resolve(name if folder is None else join([folder, name], "/"), scope.cwd))


def _git(args: Arguments, scope: Scope) -> Word | None:
    if list(args) != ["rev-parse", "--show-toplevel"] or scope.inherited is None or not (scope.cwd and scope.cwd.known):
        return None
    folder = str(scope.cwd)
    while folder.strip("/") and not os.path.exists(folder + "/.git"):
        folder = posixpath.dirname(folder)
    return _line(Word(folder)) if folder.strip("/") else None


def _only_path(args: Arguments) -> Word | None:
    paths = split(args).positionals
    return paths[0] if len(paths) == 1 and paths[0].known else None


def _dirname(args: Arguments, _: Scope) -> Word | None:
    path = _only_path(args)
    return path and _line(derived(posixpath.dirname(path.rstrip("/") or "/") or ".", path))


def _basename(args: Arguments, _: Scope) -> Word | None:
    path = _only_path(args)
    return path and _line(derived(posixpath.basename(path.rstrip("/")) or "/", path))


def _realpath(args: Arguments, scope: Scope) -> Word | None:
    path = _only_path(args)
    return path and _line(resolve(path, scope.cwd))


def _which(args: Arguments, _: Scope) -> Word | None:
    """The folder is unknown, but `$(which rm) -r x` still names its program."""
    name = _only_path(args)
    return name and unknown(f"$PATH/{name}\n")


PRINTERS: dict[str, Callable[[Arguments, Scope], Word | None]] = {
    "echo": _echo,
    "printf": _printf,
    "pwd": lambda _, scope: _line(scope.cwd),
    "mktemp": _mktemp,
    "git": _git,
    "dirname": _dirname,
    "basename": _basename,
    "realpath": _realpath,
    "readlink": lambda args, scope: _realpath(args, scope) if "-f" in args else None,
    "which": _which,
    "command": _which,
    "whoami": lambda _, scope: _line(scope.word("USER")),
    "find": lambda args, scope: find.search(args, scope.cwd).printed,
    **dict.fromkeys(("fd", "fdfind"), lambda args, scope: find.fd(args, scope.cwd).printed),
    "ls": lambda args, scope: find.listed(args, scope.cwd),
}
