"""Path patterns in .gitignore syntax, as every setting that takes a glob uses them."""

import re
from collections.abc import Callable
from functools import lru_cache

_SPECIAL = re.compile(r"\[.*|\\.?|[*?/!\s]")


@lru_cache(maxsize=512)
def matcher(*patterns: str) -> Callable[[str], bool]:
    """A test for relative paths. The last pattern that matches decides, and a malformed one matches nothing."""
    # Compiling is slow, and a pattern cannot match a path that lacks its plain text.
    candidates = [(max(_SPECIAL.split(pattern), key=len), pattern) for pattern in reversed(patterns)]

    def matches(path: str) -> bool:
        hits = (pattern for plain, pattern in candidates if plain in path and _compiled(pattern)(path))
        return not next(hits, "!").startswith("!")

    return matches


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Callable[[str], object]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        compiled = GitIgnoreBasicPattern(pattern)
    except (ValueError, re.error):
        return lambda path: False
    return lambda path: compiled.match_file(path)
