import pytest

from handrail.shell import walk
from tests.shell.reading import commands, last, writes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a | b | c\ngit reset --hard 2>/dev/null", ["a", "b", "c", "git reset --hard"]),
        ("ls\n\\rm -r x", ["ls", "rm -r x"]),
        ("git 2>/dev/null reset >log --hard", ["git reset --hard"]),
        ("cat <<EOF\n`reboot`\nEOF", ["reboot", "cat"]),
        ("cat <<EOF >f; reboot\nx\nEOF", ["cat", "reboot"]),
        ("cat <<A; cat <<'B'\n$(a)\nA\n$(b)\nB\nc", ["a", "cat", "cat", "c"]),
        ("cat <<EOF\n EOF\nEOFX\nx\\\nEOF\nreboot\nEOF", ["cat"]),
        ("x=$(cat <<EOF\ntext\nEOF)\nls", ["cat", "ls"]),
        ("cat <<EOF\nnever closed; reboot", ["cat"]),
        ("cat <<EOF\n`fi` and an odd `\nEOF\nls", ["cat", "ls"]),
        ("re\\\nboot now", ["reboot now"]),
        ("echo a#b # ; reboot", ["echo a#b"]),
        ("echo # \\\nreboot", ["echo", "reboot"]),
        ("echo `a` `b`", ["a", "b", "echo ?`a` ?`b`"]),
        ("echo == x; b", ["echo == x", "b"]),
        ('$\'\\x72m\' "a$" $"b"', ["rm a$ b"]),
        ("x=$(case a in a) b;; esac)", ["b"]),
        ("((a) || b)", ["a", "b"]),
        ("ls !(a|b) @(c)", ["ls !(a|b) @(c)"]),
        ("[[ $x =~ (a|]]) ]] && b", ["b"]),
        ("for x in a; { b $x; }", ["b a"]),
        ("select x in a; do b $x; done", ["b ?$x"]),
        ("coproc name { a; }", ["a"]),
        ("f() while a; do b; done; f", ["a", "b"]),
        ("never_called() { rm $1; }", []),
        ("hook() { rm $1; }; . ./lib", [". ./lib", "rm ?$1"]),
        ("hook() { rm $1; }; $NAME", ["?$NAME", "rm ?$1"]),
        ("if x; then c='a b'; else c=; fi; $c d", ["x", "d", "a b d"]),
        (":(){ :|:& };:", []),
        ("\ufeffgit reset --hard\r\nls\r\n", ["git reset --hard", "ls"]),
        ("echo é\u00a0ü; l\0s", ["echo é\u00a0ü", "ls"]),
        ("", []),
    ],
)
def test_commands(text, expected):
    assert commands(text) == expected


def test_a_redirect_belongs_to_the_last_command_of_a_list():
    assert writes("cd /a && b | c > f") == ["write /a/f"]


@pytest.mark.parametrize(
    ("text", "stdin"),
    [
        ("T=users; psql <<EOF\nDROP TABLE $T;\nEOF", "DROP TABLE users;\n"),
        ("psql <<-'EOF'\n\tDROP $T;\n\tEOF", "DROP $T;\n"),
        ("psql <<< FLUSHALL", "FLUSHALL\n"),
        ("echo -n 'DROP' x | sudo psql", "DROP x"),
        ("printf '%s;\\n' a b | tee log | ssh db psql", "a;\nb;\n"),
        ("{ echo a; date; echo b; } | psql", "a\nb\n"),
        ("psql < <(echo a)", "a\n"),
        ("echo a > f | psql", None),
        ("cat f | psql", None),
    ],
)
def test_stdin(text, stdin):
    assert last(text).stdin == stdin


def test_files_redirected_in():
    assert last("{ base64; } < .env").reads == (".env",)


@pytest.mark.parametrize(
    "text", ["echo 'a", 'echo "a', "echo $(a", "if a; then b", "a &&", "a (b)", "a >", "bash -c 'fi'"]
)
def test_invalid_text_has_a_problem_and_keeps_what_came_before(text):
    script = walk.read("pytest\n" + text, "/p", {})
    assert script.problem
    assert script.commands[0].argv == ("pytest",)
    assert not any(command.proves_success or command.sets_status for command in script.commands)
