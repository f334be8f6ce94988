"""What surrounds a command: its wrappers, its input and output, and what its exit status means."""

from typing import NamedTuple

from handrail.shell.model import Hop, Word


class Status(NamedTuple):
    proves: bool = False
    """If the whole text exits 0, this ran and exited 0."""
    sets: bool = False
    """The whole text's status is always this one's."""
    strict: bool = False
    """If the whole text exits 0, this ran, and neither `set -e` nor a failing `exit` ended the shell inside it."""


NO_STATUS = Status()


class Setting(NamedTuple):
    status: Status = NO_STATUS
    wrappers: tuple[str, ...] = ()
    hops: tuple[Hop, ...] = ()
    stdin: Word | None = None
    reads: tuple[Word, ...] = ()
    output: list[Word | None] | None = None
    """Collects what is printed, where a pipe or a substitution wants it. None marks output that is not known."""
    more_args: bool = False
    item: Word | None = None
    """What `{}` stands for under `xargs` or `find -exec`."""
    appended: bool = False
    """`item` was added as the last argument, only to stand for those that `xargs` will add."""
    background: bool = False
    repeats: int = 1
    """How many times the enclosing loops are spelled out."""

    def with_status(self, status: Status) -> "Setting":
        return self if status == self.status else self._replace(status=status)

    def uncertain(self) -> "Setting":
        """For code that may not run, or may run many times."""
        if self.output is not None:
            self.output.append(None)
        return self.with_status(NO_STATUS)
