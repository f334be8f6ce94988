"""Which tool output stays out of a draft altogether, because a bare secret has no shape to redact."""

import fnmatch
import glob
import json
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from handrail.clients.transcripts.model import Called
from handrail.context import Context
from handrail.shell import patterns, walk
from handrail.shell.model import Command
from handrail.text import printable

_WORD = re.compile(r"""[^\s"'`;|&<>(){}=:,@\\\0]+""")
_NUMBERED = re.compile(r"[^./\d]*\d[^./]*")
"""Hashes, ids and line numbers: there is no end to them, and they are seldom files."""
_HOME = re.compile(r"""\$(?:HOME\b|\{HOME\})["']?""")
_CD = re.compile(r"""(?:cd|pushd|-C) +(?:"([^"\n]+)"|'([^'\n]+)'|([^\s;&|)]+))""")
_SECRET_NAME = re.compile(r"secret|passw|token|credential|vault|bitwarden|keepass|keychain|_pass\b|_key\b|apikey", re.I)
_VARIABLE = re.compile(r"\$\{?(\w+)")
_DUMPS = ("set", "export", "declare", "typeset")
_HINTS = (*_DUMPS, "environ")
# How diff, `head` and grep name the file that a line came from.
_SOURCE = re.compile(r"\n(?:diff --git a/|==> )(\S+)|\n([^\s:\0]++):")
_MAX_WORDS, _MAX_FOLDERS, _MAX_MATCHES, _CACHED = 5000, 8, 200, 20_000
_PROTECTED = "it touches a protected file"
_ENVIRONMENT = "the command prints the environment"


class Secrecy:
    def __init__(self, context: Context) -> None:
        self._protected = context.protected
        self._patterns = context.config.with_extras("drafts.secret_commands")
        self._telltales = re.compile(
            "|".join(fnmatch.translate(_telltale(each)) for each in [*self._patterns, *_HINTS])
        )
        self._is_protected = lru_cache(_CACHED)(self._look_up)
        self._is_suspect = lru_cache(_CACHED)(lambda word: bool(self._telltales.match(word.rpartition("/")[2])))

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
        # Files are sought among the plain words, which also finds one named inside `python -c` or `git show`.
        plain = _HOME.sub("~", text)
        words, folders = set(_WORD.findall(plain)), _folders(plain, cwd)
        if len(words) > _MAX_WORDS or len(folders) > _MAX_FOLDERS:
            return "the command is too long to check"
        if any(self._any_protected(words, folder) for folder in folders):
            return _PROTECTED
        if not (any(map(self._is_suspect, words)) or _names_secret(text)):
            return ""
        script = walk.read(text, cwd, {})
        reasons = filter(None, map(self._of_parsed, script.commands))
        return next(reasons, "the command could not be read" if script.problem else "")

    def _of_parsed(self, command: Command) -> str:
        # `env` prints the environment only when it has no command to run.
        command = replace(command, wrappers=tuple(name for name in command.wrappers if name != "env"))
        if any(patterns.matches(command, pattern) for pattern in self._patterns):
            return "the command is one of `drafts.secret_commands`"
        if command.program in _DUMPS and (not command.args or (command.program != "set" and _lists(command))):
            return _ENVIRONMENT
        if any(word.startswith("/proc/") and word.endswith("/environ") for word in (*command.args, *command.reads)):
            return _ENVIRONMENT
        prints = command.program in ("echo", "printf") and _names_secret(" ".join(command.args))
        return "the command prints a secret variable" if prints else ""

    def _any_protected(self, words: Iterable[str], cwd: str) -> bool:
        return any(self._is_protected(word, cwd) for word in words)

    def _look_up(self, word: str, cwd: str) -> bool:
        # `.git` is named far more often to exclude it than to read it.
        if word.startswith("-") or word.rstrip("/*").endswith(".git") or len(word) > 1000:
            return False
        word, cwd = printable(word), printable(cwd)
        path = _join(cwd, word)
        if "*" in word or "?" in word:
            # Each further `*` multiplies the folders to list.
            matches = islice(glob.iglob(_join(glob.escape(cwd), word)), _MAX_MATCHES if word.count("*") < 3 else 0)
            return self._any_protected([word.replace("*", "").replace("?", "_"), *matches], cwd)
        return (not _NUMBERED.fullmatch(word) or os.path.lexists(path)) and self._protected.is_listed(path)


def _telltale(pattern: str) -> str:
    """A word that every matching command has. Parsing is slow, so commands without any are not parsed."""
    program, *rest = pattern.split()
    return max(
        (word for word in rest if re.fullmatch(r"\w[\w*-]{4,}", word)), key=len, default=os.path.basename(program)
    )


def _folders(text: str, cwd: str) -> set[str]:
    """Everywhere that the command may be standing."""
    folders, here = {cwd}, cwd
    for target in map("".join, _CD.findall(text)[: _MAX_FOLDERS + 1]):
        here = os.path.normpath(_join(here, target))
        folders.add(here)
    return folders


def _join(folder: str, name: str) -> str:
    return os.path.join(folder, os.path.expanduser(name) if name.startswith("~/") or name == "~" else name)


def _names_secret(text: str) -> bool:
    return any(map(_SECRET_NAME.search, _VARIABLE.findall(text)))


def _lists(declaration: Command) -> bool:
    return "-p" in declaration.args or all(word.startswith("-") for word in declaration.args)
