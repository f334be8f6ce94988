"""What a piece of shell text does: the commands it runs and the paths it writes."""

from dataclasses import dataclass, field
from typing import Literal, Self


class Word(str):
    """One argument, unquoted, with `~`, braces and known variables expanded."""

    known: bool
    """False if part of it is only known at run time. That part keeps its source form: `$DIR/build`."""
    glob: bool
    """True if it has an unquoted `*`, `?` or `[...]`."""

    def __new__(cls, text: str, known: bool = True, glob: bool = False) -> Self:
        word = super().__new__(cls, text)
        word.known, word.glob = known, glob
        return word


@dataclass(frozen=True, slots=True)
class Hop:
    """A step into another machine or container."""

    kind: Literal["ssh", "container", "kubectl", "guest"]
    target: Word | None
    """The ssh host without `user@`, or the docker or cluster context if one is named."""


@dataclass(frozen=True, slots=True)
class Command:
    """One simple command that may run, with its wrappers peeled off."""

    argv: tuple[Word, ...]
    """Never empty."""
    cwd: str | None
    """Where it runs. None after a hop, or after a `cd` to an unknown place."""
    env: dict[str, Word] = field(default_factory=dict)
    """Variables that the text itself puts in the command's environment."""
    wrappers: tuple[str, ...] = ()
    """Programs around it, outermost first, across hops: `("ssh", "sudo", "bash", "xargs")`."""
    hops: tuple[Hop, ...] = ()
    """Outermost first. Empty on this machine."""
    stdin: str | None = None
    """Text fed to it by a heredoc, a here-string or a piped `echo`, where that is known."""
    reads: tuple[Word, ...] = ()
    """Files redirected into it."""
    more_args: bool = False
    """It gets further arguments at run time, from `xargs` or `find -exec`."""
    proves_success: bool = False
    """If the whole text exits 0, this command ran and exited 0."""
    sets_status: bool = False
    """The whole text's exit status is always this command's own."""
    background: bool = False

    @property
    def program(self) -> str:
        return self.argv[0].rpartition("/")[2]

    @property
    def args(self) -> tuple[Word, ...]:
        return self.argv[1:]


@dataclass(frozen=True, slots=True)
class Write:
    """A path that a redirect, or a program that Handrail knows, changes."""

    path: Word
    """Absolute and normalised if it is `known`. Globs are not expanded, nor symlinks resolved.

    `{}` stands for names that `xargs` reads from an unknown source.
    """
    kind: Literal["write", "delete", "metadata"]
    """The source of a move is a delete. `metadata` is chmod, chown and the like."""
    recursive: bool = False
    selective: bool = False
    """Only some files below `path` are hit, as with `find PATH -name X -delete`."""
    hops: tuple[Hop, ...] = ()
    command: Command | None = None
    """None for a redirect that belongs to no single command."""
    wrappers: tuple[str, ...] = ()
    """For a redirect, the programs around the shell that opens the file."""


@dataclass(frozen=True, slots=True)
class Script:
    commands: tuple[Command, ...] = ()
    writes: tuple[Write, ...] = ()
    problem: str | None = None
    """Why some of the text could not be read. `commands` then holds what could."""
    verified: "Script | None" = None
    """What `handrail verify` runs. It stands apart because that command records its own evidence."""
