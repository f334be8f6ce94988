import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.shell import walk
from handrail.shell.limits import MAX_TEXT
from tests.shell.reading import commands, last

OPERATORS = "&& || ;; << <<- <<< $( ${ $(( )) [[ ]] () {} .. EOF"
SYNTAX = [*"\n\t;&|()<>{}[]'\"`$\\#!=*~-/,%:0é\0\ud800", *OPERATORS.split()]
WORDS = """if then elif else fi for in do done while case esac function time coproc a x=1 $x "$@" $1 ${x%a} -c -i -r -I
-- bash eval ssh sudo su env xargs parallel ::: find -exec -delete docker exec kubectl uv run python -m cd pushd popd
set shift unset read local export trap exit return echo printf cat mktemp dirname rm mv cp ln rsync git sed tar chmod"""
FRAGMENTS = SYNTAX + [f" {word} " for word in WORDS.split()]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_is_read_into_words_that_can_be_stored(text):
    script = walk.read(text, "/p", {"HOME": "/h"})
    assert all(command.argv for command in script.commands)
    words = [word for command in script.commands for word in command.argv] + [write.path for write in script.writes]
    assert all(b"\0" not in word.encode() and word.known in (True, False) for word in words)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a" * (MAX_TEXT + 1), "longer than"),
        ("$(" * 5000, "nested"),
        ("( " * 500 + "a" + " )" * 500, "nested"),
        ("sudo " * 500 + "a", "nested"),
        ("x='eval $x'; eval $x", "nested"),
        ("echo " + "{a,b}" * 40, "too many"),
        ("x=a;" + "x=$x$x;" * 60, "too many"),
        ("".join(f"f{n + 1}() {{ f{n}; f{n}; f{n}; }};" for n in range(20)) + "f20", "too many"),
        ("a|" * 20_000, "too many"),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit_the_reason_is_given(text, reason):
    assert reason in walk.read(text, "/p", {}).problem


@pytest.mark.parametrize("delimiter", ["EOF", "'EOF'"])
def test_a_megabyte_heredoc_is_within_the_limits(delimiter):
    body = "rm -rf $a $b\n" * 80_000
    assert last(f"cat <<{delimiter}\n{body}EOF").stdin == body
    assert ("reboot" in commands(f"cat <<{delimiter}\n{body}$(reboot)\nEOF")) == (delimiter == "EOF")


def test_loops_too_long_to_spell_out_are_read_once():
    assert commands("for a in {1..200}; do for b in {1..200}; do x $b; done; done") == ["x ?$b"] * 200
