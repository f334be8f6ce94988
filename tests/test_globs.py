from hypothesis import given
from hypothesis import strategies as st
from pathspec import PathSpec

from handrail import globs

PIECES = st.sampled_from(["a", "b", ".c", "*", "**", "?", "/", "[ab]", "[!a]", "\\*", "\\ a"])
PATTERNS = st.builds(
    lambda sign, pieces: sign + "".join(pieces), st.sampled_from(["", "!"]), st.lists(PIECES, min_size=1, max_size=4)
)
PATHS = st.lists(st.sampled_from(["a", "b", "ab", "a.c", "*", " a"]), min_size=1, max_size=3).map("/".join)


@given(st.lists(PATTERNS, max_size=3), PATHS)
def test_skipping_patterns_by_their_plain_text_changes_no_answer(patterns, path):
    assert globs.matcher(*patterns)(path) == PathSpec.from_lines("gitignore", patterns).match_file(path)


def test_a_malformed_pattern_matches_nothing():
    assert not globs.matcher("!", "a\\", "[z-a]")("a")
