"""Bounds on the work that one piece of shell text may cause."""

MAX_TEXT = 2_000_000
"""Characters."""
MAX_DEPTH = 100
"""Levels of nested constructs, substitutions, wrappers and function calls."""
MAX_STEPS = 250_000
"""A word costs about two steps and a command about twenty-five, so this allows some 10,000 short commands."""
MAX_PATH = 4096
"""A folder with a longer name is unknown."""
MAX_EXPANDED_HEREDOC = 50_000
"""In a longer heredoc, substitutions are still followed, but variables are left as they are written."""
MAX_REPEATS = 256
"""Rounds of nested `for` loops, or values of one `{1..N}`, that are spelled out. With more, the value is unknown."""
MAX_CHOICES = 8
"""Values that one variable may have after branches. With more, it is unknown."""


class LimitError(Exception):
    """The message says which limit was passed."""


class Budget:
    """Counts steps, and as a context manager counts nesting."""

    __slots__ = ("depth", "steps")

    def __init__(self) -> None:
        self.steps = self.depth = 0

    def spend(self, steps: int = 1, characters: int = 0) -> None:
        self.steps += steps + (characters >> 7)
        if self.steps > MAX_STEPS:
            raise LimitError("it expands to too many commands or words")

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(f"it is nested more than {MAX_DEPTH} levels deep")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
