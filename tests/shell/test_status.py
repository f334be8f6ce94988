import pytest

from tests.shell.reading import last, read

EXACT = ["t", "t 2>&1 >log", "a; t", "(t)", "bash -c t", "uv run t", "a | t", "f() { t; }; f", "time t", "exec t"]
SUCCESS_ONLY = [
    "cd x && t",
    "t && echo ok",
    "a || b && t",
    "set -o pipefail; t | tail",
    "set -e; t; echo done",
    "set -e; a; t",
    "bash -ec 't; a'",
    "set -e; for x in a; do t; done; b",
    "t || exit 1; a",
    "t || { echo failed; exit 1; }",
    "cd x || exit; t",
    "trap 'rm x' EXIT; t",
    "timeout 60 t",
    "ssh host t",
]
NEITHER = [
    "t | tail",
    "t || true",
    "t; echo $?",
    "a || t",
    "! t",
    "! a | t",
    "t &",
    "x=$(t)",
    "if t; then a; fi",
    "a && exit 0; t",
    "set -e; t && a; b",
    "set -e; { t && a; }; b",
    "set -e; (t; a) && b",
    "set -e; set +e; t; a",
    "set -e; t | tail; a",
    "set -o pipefail; bash -c 't | tail'",
    "(t || exit 1); a",
    "t || { echo failed; exit; }",
    "trap 'exit 0' EXIT; t",
    "f() { a && return; t; }; f",
    "f() { exit 0; }; trap 'f x' EXIT; t",
    "exec a; t",
    "ls | xargs t",
    "docker exec -d api t",
    "never() { t; }; . ./lib",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [(text, (True, True)) for text in EXACT]
    + [(text, (True, False)) for text in SUCCESS_ONLY]
    + [(text, (False, False)) for text in NEITHER],
)
def test_what_the_exit_status_says(text, expected):
    (command,) = [command for command in read(text).commands if command.program == "t"]
    assert (command.proves_success, command.sets_status) == expected


@pytest.mark.parametrize(("text", "expected"), [("a && t &", True), ("ssh -f h t", True), ("a & t", False)])
def test_background(text, expected):
    assert last(text).background == expected
