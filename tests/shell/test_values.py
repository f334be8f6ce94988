import pytest

from tests.shell.reading import last, read, show, writes


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("rm ~ ~/a '~' ~user/b ~other", ["/home/user", "/home/user/a", "P/~", "/home/user/b", "?~other"]),
        ('rm "$(pwd)" $PWD/a "$(dirname "$PWD")"', ["P", "P/a", "/home/user"]),
        ('d=$(mktemp -d); rm "$d"', ["/tmp/tmp.XXXXXXXXXX"]),
        ('rm "${TMPDIR:-/tmp}/a" ${HOME:?}/b', ["/tmp/a", "/home/user/b"]),
        ("rm $NOPE/a a/$NOPE", ["?$NOPE/a", "?P/a/$NOPE"]),
        ("d=$(date); rm $d", ["?$d"]),
        ("d=; rm $d/ $d", ["/"]),
        ("d='a b'; rm $d \"$d\"", ["P/a", "P/b", "P/a b"]),
        ("d=/a; d=/b rm $d", ["/a"]),
        ("f=/a/b.tar.gz; rm ${f%/*} ${f##*/} ${f/tar/zip}", ["/a", "P/b.tar.gz", "/a/b.zip.gz"]),
        ('a=(x "y z"); a+=(w); rm "${a[@]}"', ["P/x", "P/y z", "P/w"]),
        ("rm {a,b{1..2}} '{c,d}'", ["P/a", "P/b1", "P/b2", "P/{c,d}"]),
        ("rm a{1..9999}", ["?P/a{1..9999}"]),
        ("cd /a; rm b; cd ..; rm c; cd -; rm d; cd; rm e", ["/a/b", "/c", "/a/d", "/home/user/e"]),
        ("pushd /a; rm b; popd; rm c", ["/a/b", "P/c"]),
        ("(cd /a); cd /b | cat; x=$(cd /c); rm d", ["P/d"]),
        ("cd $NOPE; rm a /b", ["?a", "/b"]),
        ("cd /a || exit 1; rm b", ["/a/b"]),
        ("cd /a || cd /b; rm c", ["?c"]),
        ("test -d /a && cd /a; rm b", ["?b"]),
        ("make && cd /a && rm b", ["/a/b"]),
        ("d=/a; if x; then d=/b; fi; rm $d", ["/a", "/b"]),
        ("d=/a; if x; then d=/b; exit; fi; rm $d", ["/a"]),
        ("d=/a; while x; do rm $d; d=/b; done", ["/a", "/b"]),
        ("d=/a; read d; rm $d", ["?$d"]),
        ('for d in /a/*; do rm "$d"; done', ["/a/*"]),
        ('for d in $(cat x); do rm "$d"; done', ["?$d"]),
        ('for d in $(ls); do rm "$d"; done', ["P/*"]),
        ("x && d=/a; rm $d ${d:-/b} $d/c", ["/a", "?$d", "?${d:-/b}", "?$d/c"]),
        ("f=; x && f=-v; rm $f a", ["P/a"]),
        ("d=/a; x && d=/b; read d; rm $d", ["?$d"]),
        ("cd /missing; rm * a", ["/missing/*", "/missing/a", "P/*"]),
        ("cd /missing && rm *", ["/missing/*"]),
        ("set -e; cd /missing; rm *", ["/missing/*"]),
        ("make; cd /missing; rm *", ["/missing/*"]),
        ('for d in */; do (cd "$d" && rm x); done', ["P/*/x"]),
        ('d=/a; f() { local d=$1; shift; rm $d "$@"; }; f /b /c; rm $d', ["/b", "/c", "/a"]),
        ("a=/a; export b=/b; c=/c bash -c 'rm $a $b $c $1' _ /d", ["?$a", "/b", "/c", "/d"]),
        ("bash -c \"rm '$NOPE'\"", ["?$NOPE"]),
        ("trap 'rm $d' EXIT; d=/a", ["/a"]),
        ("sudo sh -c 'rm ~/a'", ["?~/a"]),
        ("env -C /a rm b; rm c", ["/a/b", "P/c"]),
    ],
)
def test_what_rm_hits(text, paths):
    assert writes(text) == ["delete " + path for path in paths]


def test_the_top_of_the_repository(project):
    (project / "src").mkdir()
    assert read('rm "$(git rev-parse --show-toplevel)"', project / "src").writes[0].path == str(project)


def test_only_paths_come_from_the_environment():
    env = {"TOKEN": "abc", "AWS_SECRET": "/x9/Yz", "BLOB": "/x9/Yz", "HOOK_PATH": "/x9", "DATA_DIR": "/data"}
    command = last("echo $TOKEN $AWS_SECRET $BLOB $HOOK_PATH ${TOKEN:-x} $DATA_DIR", **env)
    assert list(map(show, command.args)) == [
        "?$TOKEN",
        "?$AWS_SECRET",
        "?$BLOB",
        "?$HOOK_PATH",
        "?${TOKEN:-x}",
        "/data",
    ]


def test_another_machine_knows_no_variables():
    assert writes("export d=/a; ssh h 'rm ~/x $HOME $d y'") == [
        f"delete ?{path} remote" for path in ("~/x", "$HOME", "$d", "y")
    ]


def test_only_unquoted_wildcards_are_globs():
    assert [word.glob for word in last("ls *.py '*' a[bc] [ \\? \"$HOME\"/*").args] == [1, 0, 1, 0, 0, 1]


def test_env_holds_what_the_text_exports():
    assert last("A=1; export B=2; C=3 env D=4 x").env == {"B": "2", "C": "3", "D": "4"}
