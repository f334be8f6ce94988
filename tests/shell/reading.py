"""Short forms of what the reader finds, for tables. An unknown word starts with `?`."""

from handrail.shell import walk

PROJECT = "/home/user/project"
ENV = {"HOME": "/home/user", "USER": "user"}


def read(text, cwd=PROJECT, **env):
    script = walk.read(text, str(cwd), ENV | env)
    assert script.problem is None
    return script


def show(word):
    return word if word.known else "?" + word


def commands(text):
    return [" ".join(map(show, command.argv)) for command in read(text).commands]


def last(text, **env):
    return read(text, **env).commands[-1]


def writes(text, cwd=PROJECT, **env):
    return [
        " ".join([write.kind, show(write.path).replace(str(cwd), "P"), *["-r"] * write.recursive])
        + " some" * write.selective
        + " remote" * bool(write.hops)
        for write in read(text, cwd, **env).writes
    ]
