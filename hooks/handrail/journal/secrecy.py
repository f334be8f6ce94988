"""Which tool output stays out of a draft altogether, because a bare secret has no shape to redact."""

import fnmatch
import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from handrail.clients.transcripts.model import Called
from handrail.context import Context
from handrail.shell import patterns, walk
from handrail.shell.model import Command

_WORD = re.compile(r"""[^\s"'`;|&<>(){}=:,@\\\0]+""")
_NEEDS_READING = re.compile(r"[$*?\\{]|\b(?:cd|pushd)\s|\w[\"']+\w")
_SECRET_NAME = re.compile(r"secret|passw|token|credential|vault|bitwarden|keepass|keychain|[_.-]key\b|apikey", re.I)
_VARIABLE = re.compile(r"\$\{?(\w+)")
_DUMPS = ("set", "export", "declare", "typeset")
# How grep, diff and `head` name the file that a line came from.
_SOURCE = re.compile(r"\n(?:diff --git a/|==> )(\S+)|\n([^\s:\0]++):")
_MAX_WORDS, _MAX_MATCHES, _CACHED = 2000, 200, 20_000
_PROTECTED = "it touches a protected file"


class Secrecy:
    def __init__(self, context: Context) -> None:
        self._protected = context.protected
        self._patterns = context.config.with_extras("drafts.secret_commands")
        programs = [os.path.basename(pattern.split()[0]) for pattern in self._patterns]
        self._program = re.compile("|".join(map(fnmatch.translate, [*programs, *_DUMPS, "environ"])))
        self._is_protected = lru_cache(_CACHED)(self._look_up)

    def of_call(self, call: Called, cwd: str) -> str:
        """Why the output of this shell or MCP call is withheld; empty if it is not."""
        if call.command is not None:
            return self._of_command(call.command, cwd)
        if _SECRET_NAME.search(call.tool):
            return "the tool handles secrets"
        return _PROTECTED if self._any_protected(_WORD.findall(json.dumps(call.input)), cwd) else ""

    def of_output(self, text: str, cwd: str) -> str:
        """The same for output that quotes a file which its command did not name."""
        names = (header or prefix for header, prefix in _SOURCE.findall("\n" + text))
        return _PROTECTED if self._any_protected(names, cwd) else ""

    def _of_command(self, text: str, cwd: str) -> str:
        # Plain words also find what no shell reader can, such as a file named inside `python -c`.
        words = set(_WORD.findall(text))
        if len(words) > _MAX_WORDS:
            return "the command is too long to check"
        if self._any_protected(words, cwd):
            return _PROTECTED
        suspect = any(self._program.match(word.rpartition("/")[2]) for word in words)
        if not (suspect or _NEEDS_READING.search(text)):
            return ""
        script = walk.read(text, cwd, {"HOME": os.path.expanduser("~")})
        if suspect and script.problem:
            return "the command could not be read"
        return next(filter(None, (self._of_parsed(command, cwd) for command in script.commands)), "")

    def _of_parsed(self, command: Command, cwd: str) -> str:
        if self._program.match(command.program):
            if any(patterns.matches(command, pattern) for pattern in self._patterns):
                return "the command is one of `drafts.secret_commands`"
            if command.program in _DUMPS and all(word in ("-p", "-x", "-px", "-xp") for word in command.args):
                return "the command prints the environment" if command.program != "set" or not command.args else ""
        words = (*command.args, *command.reads)
        if any(word.startswith("/proc/") and word.endswith("/environ") for word in words):
            return "the command prints the environment"
        if command.program in ("echo", "printf") and _SECRET_NAME.search(" ".join(_VARIABLE.findall(" ".join(words)))):
            return "the command prints a secret variable"
        return _PROTECTED if self._any_protected(_files(command, cwd), command.cwd or cwd) else ""

    def _any_protected(self, words: Iterable[str], cwd: str) -> bool:
        return any(self._is_protected(word, cwd) for word in set(words))

    def _look_up(self, word: str, cwd: str) -> bool:
        # `.git` is named far more often to exclude it than to read it.
        if word.startswith("-") or word.rstrip("/*").endswith(".git") or not word.isprintable() or len(word) > 1000:
            return False
        return self._protected.is_listed(os.path.join(cwd, os.path.expanduser(word) if word[:2] == "~/" else word))


def _files(command: Command, cwd: str) -> Iterator[str]:
    for word in (*command.args, *command.reads):
        yield word
        if word.glob and word.isprintable():
            yield word.replace("*", "")
            if word.count("*") < 3:  # each further one multiplies the folders to list
                yield from islice(glob.iglob(word, root_dir=command.cwd or cwd), _MAX_MATCHES)
