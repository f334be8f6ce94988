import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail import globs
from handrail.claims import patterns
from handrail.errors import HandrailError
from handrail.project import Project


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("a.py", "a.py", True),
        ("src", "src/a.py", True),
        ("src", "src2/a.py", False),
        ("src/**", "src/api/*.py", True),
        ("src/*.py", "src/a*", True),
        ("src/*.py", "src/*.js", False),
        ("src/*.py", "src/api/a.py", False),
        ("**/*.py", "**/*.js", False),
        ("**/*.py", "README.md", False),
        ("**/*.py", "docs/**", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("a?c", "a*d", False),
    ],
)
def test_overlap(one, other, expected):
    assert patterns.overlap(one, other) == patterns.overlap(other, one) == expected


_globs = st.lists(st.sampled_from(["a", "b", "*", "a*", "*b", "?", "**"]), max_size=3).map(
    lambda p: "/".join([*p, "*f"])
)
_files = st.lists(st.sampled_from(["a", "b", "ab"]), max_size=3).map(lambda parts: "/".join([*parts, "f"]))


@given(_globs, _globs, _files)
def test_globs_agree_with_gitignore_and_overlap_when_they_share_a_file(one, other, file):
    assert patterns.overlap(one, file) == globs.matcher(f"/{one}")(file)
    if patterns.overlap(one, file) and patterns.overlap(other, file):
        assert patterns.overlap(one, other)


def test_arguments_are_read_from_the_current_folder(project):
    (project / "src").mkdir()
    place, cwd = Project(project, str(project)), str(project / "src")
    read = [patterns.from_argument(text, cwd, place) for text in ("x.py", ".", "..", "*.py", "new/", "../a.txt", "./*")]
    assert read == ["src/x.py", "src/**", "**", "src/**/*.py", "src/new/**", "a.txt", "src/**"]
    with pytest.raises(HandrailError, match="outside the project"):
        patterns.from_argument("../../x", cwd, place)
