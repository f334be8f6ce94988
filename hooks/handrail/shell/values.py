"""Words that stand for something more, and the arithmetic of words and paths."""

import posixpath
import re
from collections.abc import Sequence

from handrail.shell.model import Word

PLACEHOLDER = "{}"
USER_END = re.compile(r"(?<![$\[{])@")


class Found(Word):
    """Any of the names that `find`, `fd` or `ls` prints."""

    roots: Sequence[Word]
    selective: bool
    names: Sequence[str]
    """Every file with one of these names is among them."""
    descends: bool
    """False for `ls`, which prints the roots themselves and nothing below them."""

    def shown_as(self, text: str) -> "Found":
        word = Found(text, known=False)
        vars(word).update(vars(self))
        return word


class Either(Word):
    """A variable that has another value in each branch."""

    choices: Sequence[tuple[Word, ...]]


class Pipe(Word):
    """The file name of a `<(...)`."""

    content: Word | None


def unknown(text: str) -> Word:
    return Word(text, known=False)


def either(text: str, choices: Sequence[tuple[Word, ...]]) -> Either:
    word = Either(text, known=False)
    word.choices = choices
    return word


def choices_of(value: tuple[Word, ...]) -> Sequence[tuple[Word, ...]]:
    return value[0].choices if len(value) == 1 and isinstance(value[0], Either) else [value]


def derived(text: str, source: Word) -> Word:
    """A piece of `source`, known as far as that is."""
    return Word(text, source.known, source.glob)


def join(words: Sequence[Word], separator: str = "") -> Word:
    if len(words) == 1:
        return words[0]
    return Word(separator.join(words), all(word.known for word in words), any(word.glob for word in words))


def resolve(path: Word, folder: Word | None) -> Word:
    """`path` as seen from `folder`. It is unknown unless it comes out absolute."""
    if not path.known and path.startswith(("$", "`", "~", PLACEHOLDER)):
        return path
    if folder is not None and not path.startswith("/"):
        path = join([folder, path], "/")
    text = posixpath.normpath(path)
    if text.startswith("//"):
        text = text[1:]
    return Word(text, path.known and text.startswith("/"), path.glob)


def hostname(address: Word) -> Word:
    """The host in `user@host` or `ssh://user@host:22`."""
    _, scheme, rest = address.partition("://")
    host = USER_END.split(rest.partition("/")[0] if scheme else address)[-1]
    if scheme and not host.endswith("]"):
        host = host.rpartition(":")[0] or host
    return Word(host, address.known or not any(mark in host for mark in "$`{"))
