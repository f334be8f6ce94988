import pytest

from tests.shell.reading import commands, last, read, show


@pytest.mark.parametrize(
    ("text", "wrappers"),
    [
        ("sudo -u root -E A=1 x -f", "sudo"),
        ("su - me -c 'x -f'", "su"),
        ("runuser -u me -- x -f", "runuser"),
        ("sudo -i <<EOF\nx -f\nEOF", "sudo"),
        ("env -i -u B A=1 nohup nice -n 5 timeout -s KILL 5 x -f", "env nohup nice timeout"),
        ("env -S 'x -f'", "env"),
        ("time command exec x -f", "time command exec"),
        ("/usr/bin/time -v x -f", "time"),
        ("flock -n /tmp/lock x -f", "flock"),
        ("flock /tmp/lock -c 'x -f'", "flock"),
        ("watch -n 1 'a; x -f'", "watch"),
        ("ls | xargs -r -n 1 -P4 sudo x -f", "xargs sudo"),
        ("parallel -j2 x ::: -f", "parallel"),
        ("find . -exec sh -c 'x -f' \\;", "find sh"),
        ("npx -y x@latest -f", "npx"),
        ("pnpm -C web exec x -f", "pnpm"),
        ("uv --directory a run --with b python3 -W error -m x -f", "uv python3"),
        ("uvx --from y x==1.0 -f", "uvx"),
        ("poetry run bundle exec x -f", "poetry bundle"),
        ("bash -euo pipefail -c 'x -f'", "bash"),
        ("eval 'x' -f", "eval"),
        ("trap 'x -f' EXIT", "trap"),
        ("echo 'x -f' | sudo bash -s", "sudo bash"),
        ("cat <<EOF | sh\nx -f\nEOF", "sh"),
        ("source <(echo x -f)", "source"),
        ("f() { x $1; }; export -f f; bash -c 'f -f'", "bash"),
    ],
)
def test_the_inner_command_is_found(text, wrappers):
    command = last(text)
    assert (command.argv, command.wrappers) == (("x", "-f"), tuple(wrappers.split()))


@pytest.mark.parametrize(
    "text",
    [
        "sudo -i",
        "sudo -l reboot",
        "ssh host",
        "ssh -G host x",
        "command -v reboot",
        "env",
        "bash script.sh",
        "bash -n -c reboot",
        "python x.py -m y",
        "python -c x -m y",
        "uv sync",
        "docker run alpine rm x",
        "docker exec --help a b",
        "xargs",
    ],
)
def test_without_an_inner_command_it_is_the_command(text):
    assert commands(text) == [text]


@pytest.mark.parametrize(
    ("text", "hops"),
    [
        ("ssh -p 22 -oA=b -tt me@web -i key -- x", ["ssh web"]),
        ("ssh ssh://me@web:2222 x", ["ssh web"]),
        ("ssh $ME@web x", ["ssh web"]),
        ("ssh me@$H x", ["ssh ?$H"]),
        ('ssh "${HOSTS[@]}" x', ["ssh ?${HOSTS[@]}"]),
        ("ssh $SSH_OPTS -p 22 web x", ["ssh web"]),
        ("ssh a ssh b x", ["ssh a", "ssh b"]),
        ("sshpass -p pw ssh a 'bash -s' <<EOF\nx\nEOF", ["ssh a"]),
        ("docker exec -it -u root api x", ["container"]),
        ("docker compose -f a.yml exec -T api x", ["container"]),
        ("docker -H ssh://me@edge container exec api x", ["container edge"]),
        ("DOCKER_CONTEXT=prod docker exec api x", ["container prod"]),
        ("kubectl -n a exec pod -c b --context prod -- x", ["kubectl prod"]),
        ("ssh pve qm guest exec 100 --timeout 5 -- x", ["ssh pve", "guest"]),
        ("pct exec 100 -- x", ["guest"]),
    ],
)
def test_hops(text, hops):
    command = last(text)
    assert (command.argv, command.cwd) == (("x",), None)
    assert [hop.kind + (" " + show(hop.target) if hop.target else "") for hop in command.hops] == hops


def test_a_substitution_in_double_quotes_runs_here_and_once():
    found = read("ssh h \"echo $(a)\" '$(b)'").commands
    assert [(command.program, len(command.hops)) for command in found] == [("a", 0), ("b", 1), ("echo", 1)]


def test_xargs_adds_arguments():
    assert last("ls | xargs git checkout --").more_args
    assert commands("echo a b | xargs -n1 x")[1:] == ["x a", "x b"]
    assert commands("ls | xargs -I% x %.bak")[1:] == ["x ?{}.bak"]


def test_a_program_found_by_which_keeps_its_name():
    assert last("$(which rm) -r x").program == "rm"


def test_a_redirect_has_the_wrappers_of_the_shell_that_opens_it():
    script = read("sudo sh -c '> a; { x; y; } > b' > c")
    assert [write.wrappers for write in script.writes] == [("sudo", "sh"), ("sudo", "sh"), ()]


def test_what_verify_runs_stands_apart():
    script = read("handrail verify --claim 3 -- sh -c 'pytest > a' > b")
    assert [(write.command.program, write.command.sets_status) for write in script.writes] == [("handrail", True)]
    assert [command.program for command in script.commands] == ["handrail"]
    assert [write.command.program for write in script.verified.writes] == ["pytest"]


def test_a_listing_keeps_its_source_as_an_argument():
    assert commands("x $(ls a*) $(find b)")[-1] == "x ?$(ls a*) ?$(find b)"
