"""Path patterns in .gitignore syntax, as every setting that takes a glob uses them."""

from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=512)
def matcher(*patterns: str) -> Callable[[str], bool]:
    """A test for relative paths. The last pattern that matches decides, and a malformed one matches nothing."""
    from pathspec.patterns.gitignore import GitIgnorePatternError
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    compiled = []
    for pattern in reversed(patterns):
        try:
            compiled.append(GitIgnoreBasicPattern(pattern))
        except GitIgnorePatternError:
            continue

    def matches(path: str) -> bool:
        return next((bool(pattern.include) for pattern in compiled if pattern.match_file(path)), False)

    return matches
