import pytest

from handrail.shell.model import Word
from handrail.shell.options import split


def words(text):
    return [Word(word) for word in text.split()]


@pytest.mark.parametrize(
    ("text", "how", "flags", "positionals"),
    [
        ("-rf a -v b", {}, [("-r", None), ("-f", None), ("-v", None)], "a b"),
        ("-vn5 a", {"valued": "-n"}, [("-v", None), ("-n", "5")], "a"),
        ("-n -5 a", {"valued": "-n"}, [("-n", "-5")], "a"),
        ("a -n", {"valued": "-n"}, [("-n", None)], "a"),
        ("--lines 5 --to=x=y -", {"valued": "--lines"}, [("--lines", "5"), ("--to", "x=y")], "-"),
        ("-i.bak -i a", {"attached": "-i"}, [("-i", ".bak"), ("-i", None)], "a"),
        ("--recur --re", {"long": "--recursive --remove"}, [("--recursive", None), ("--re", None)], ""),
        ("-C x push -f -- y", {"valued": "-C", "stop": True}, [("-C", "x")], "push -f -- y"),
        ("-chdir=a -help", {"single_dash": True}, [("-chdir", "a"), ("-help", None)], ""),
    ],
)
def test_split(text, how, flags, positionals):
    options = split(words(text), **how)
    assert list(options.flags) == flags
    assert list(options.positionals) == positionals.split()


def test_two_dashes_end_the_flags():
    options = split(words("main -- -f"))
    assert (options.flags, options.positionals, options.dashes) == ((), ("main", "-f"), 1)


def test_the_last_value_wins_and_stays_unknown():
    options = split([Word("-oa"), Word("--output=$X", known=False)], "-o")
    assert options.values("-o", "--output") == ["a", "$X"]
    assert not options.value("-o", "--output").known


def test_a_variables_name_is_no_run_of_flags():
    assert split([Word("-v$force", known=False)]).flags == (("-v", None),)
