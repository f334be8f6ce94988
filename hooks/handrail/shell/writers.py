"""Which of their arguments the usual file programs change."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from handrail.shell import find
from handrail.shell.model import Word
from handrail.shell.options import Options, split
from handrail.shell.patterns import BEFORE_VERB
from handrail.shell.values import Found, derived, join

Kind = Literal["write", "delete", "metadata"]
Arguments = Sequence[Word]
IsFolder = Callable[[Word], bool]


class Change(NamedTuple):
    path: Word
    """As it was written."""
    kind: Kind = "write"
    recursive: bool = False
    selective: bool = False


class Operands(NamedTuple):
    """A program that changes every operand."""

    kind: Kind
    valued: str = ""
    recursive: str = ""
    skip: int = 0
    """Operands before the files, such as chown's owner."""


_REMOVE = Operands("delete", recursive="-r -R --recursive")
_OWN = Operands("metadata", "--reference --from", "-R --recursive", skip=1)
OPERANDS = {
    "rm": _REMOVE,
    "rmdir": Operands("delete"),
    "unlink": Operands("delete"),
    "rimraf": Operands("delete", recursive="*"),
    "shred": Operands("delete", "-n --iterations -s --size --random-source"),
    "tee": Operands("write"),
    "sponge": Operands("write"),
    "touch": Operands("write", "-d --date -r --reference -t"),
    "truncate": Operands("write", "-s --size -r --reference"),
    "fallocate": Operands("write", "-l --length -o --offset"),
    "mkdir": Operands("write", "-m --mode"),
    "mkfifo": Operands("write", "-m --mode"),
    "sudoedit": Operands("write", "-u --user"),
    "dos2unix": Operands("write"),
    "unix2dos": Operands("write"),
    "chown": _OWN,
    "chgrp": _OWN,
    "setfacl": Operands("metadata", "-m --modify -M -x --remove -X --set --set-file", "-R --recursive"),
}

# The flags whose value is an output file, and the other short flags that take a value.
OUTPUTS = {
    "sort": ("-o --output", "-k -t -S -T"),
    "shuf": ("-o --output", "-i -n"),
    "iconv": ("-o --output", "-f -t"),
    "base64": ("-o --output", "-i -w -b"),
    "gpg": ("-o --output", "-r -u"),
    "wget": ("-O --output-document -o --output-file -a --append-output", "-P -U -T -t -e -i -l -w -A -R"),
    "curl": ("-o --output -D --dump-header -c --cookie-jar", "-A -b -C -d -E -e -F -H -K -m -r -T -u -w -X -x"),
}


def changes(program: str, args: Arguments, is_folder: IsFolder) -> Iterable[Change]:
    """Empty for a program that is not known to write."""
    if program not in KNOWN or (program != "find" and split(args).has("--help", "--version")):
        return ()
    if program in OPERANDS:
        return _operands(OPERANDS[program], args)
    if program in OUTPUTS:
        return _outputs(program, args)
    if program in COPIERS:
        return _copy(program, args, is_folder)
    return _git(args, is_folder) if program == "git" else OTHERS[program](args)


def _operands(spec: Operands, args: Arguments) -> list[Change]:
    options = split(args, spec.valued, long="--recursive --reference --remove --random-source")
    recursive = spec.recursive == "*" or options.has(*spec.recursive.split())
    skip = 0 if options.has("--reference") else spec.skip
    return [Change(path, spec.kind, recursive) for path in options.positionals[skip:]]


def _outputs(program: str, args: Arguments) -> Iterator[Change]:
    outputs, valued = OUTPUTS[program]
    options = split(args, f"{outputs} {valued} --output-dir")
    paths = [path for path in options.values(*outputs.split()) if path != "-"]
    if program == "curl" and options.has("-O", "--remote-name"):
        paths += [_name(derived(url.partition("?")[0], url)) for url in options.positionals if "://" in url]
    folder = options.value("--output-dir")
    yield from (Change(path if folder is None else join([folder, path], "/")) for path in paths)


COPIERS = {
    "cp": "-t --target-directory -S --suffix",
    "mv": "-t --target-directory -S --suffix",
    "ln": "-t --target-directory -S --suffix",
    "install": "-t --target-directory -S --suffix -m --mode -o --owner -g --group",
    "scp": "-c -D -F -i -J -l -o -P -S -X",
    "rsync": "-e --rsh -f --filter -B -T -M --exclude --include --exclude-from --include-from --files-from --chmod "
    "--chown --rsync-path --bwlimit --port --link-dest --backup-dir --log-file --max-size --min-size --timeout",
}


def _copy(program: str, args: Arguments, is_folder: IsFolder) -> Iterator[Change]:
    options = split(args, COPIERS[program])
    if program == "install" and options.has("-d", "--directory"):
        yield from map(Change, options.positionals)
        return
    if program == "rsync" and options.has("-n", "--dry-run", "--list-only"):
        return
    whole_trees = program != "ln" and options.has("-r", "-R", "-a", "--recursive", "--archive")
    prunes = program == "rsync" and any(name.startswith("--del") and name[5:7] != "ay" for name, _ in options.flags)
    for source, destination in _pairs(program, options, is_folder):
        recursive = whole_trees or (program == "mv" and is_folder(source))
        if program == "mv" or options.has("--remove-source-files"):
            yield Change(source, "delete", recursive)
        yield Change(destination, "write", recursive)
        if prunes:
            yield Change(destination, "delete", recursive=True, selective=True)


def _pairs(program: str, options: Options, is_folder: IsFolder) -> Iterable[tuple[Word, Word]]:
    """Each source with the path that it gets."""
    sources = list(options.positionals)
    folder = options.value("-t", "--target-directory")
    if folder is None and program == "ln" and len(sources) == 1:
        folder = Word(".")
    if folder is None:
        if len(sources) < 2:
            return []
        folder = sources.pop()
        many = len(sources) > 1 or sources[0].glob or isinstance(sources[0], Found)
        exact = program != "rsync" and options.has("-T", "--no-target-directory", *("-n", "-h") * (program == "ln"))
        if not many and (exact or not (folder.endswith(("/", ":")) or is_folder(folder))):
            return [(sources[0], folder)]
    contents = ("/", "/.") if program == "rsync" else ("/.",)
    return ((source, folder if source.endswith(contents) else _inside(folder, source)) for source in sources)


def _name(path: Word) -> Word:
    return derived(posixpath.basename(path.rstrip("/").rpartition(":")[2]), path)


def _inside(folder: Word, source: Word) -> Word:
    name = _name(source)
    if not source.known and "/" in source and not any(mark in name for mark in "$`){"):
        name = Word(name, glob=source.glob)
    return join([folder, name], "" if folder.endswith(":") else "/")


def _git(args: Arguments, is_folder_here: IsFolder) -> Iterator[Change]:
    before = split(args, BEFORE_VERB["git"], stop=True)
    folders = before.values("-C")
    start = max((index for index, folder in enumerate(folders) if folder.startswith("/")), default=0)
    base = join(folders[start:], "/")

    def locate(path: Word) -> Word:
        return join([base, path], "/") if base and not path.startswith("/") else path

    def is_folder(path: Word) -> bool:
        return is_folder_here(locate(path))

    verb, *rest = before.positionals or (Word(""),)
    options = split(rest, "-s --source -b -B")
    found: Iterable[Change] = ()
    if verb in ("mv", "rm") and not options.has("-n", "--dry-run", "--cached"):
        found = _copy(verb, rest, is_folder) if verb == "mv" else _operands(_REMOVE, rest)
    elif verb == "restore" and (options.has("-W", "--worktree") or not options.has("-S", "--staged")):
        found = [Change(path, "write", is_folder(path), is_folder(path)) for path in options.positionals]
    elif verb == "checkout" and options.dashes is not None:
        paths = options.positionals[options.dashes :]
        found = [Change(path, "write", is_folder(path), is_folder(path)) for path in paths]
    for change in found:
        yield change._replace(path=locate(change.path))


def _sed(args: Arguments) -> list[Change]:
    options = split(args, "-e --expression -f --file -l --line-length", attached="-i -I", long="--in-place")
    if not options.has("-i", "-I", "--in-place"):
        return []
    operands = list(options.positionals)
    # BSD sed takes the backup suffix as a word of its own.
    if operands and operands[0] in ("", ".bak", ".orig") and options.value("-i", "-I") is None:
        del operands[0]
    return [Change(path) for path in operands[not options.has("-e", "--expression", "-f", "--file") :]]


def _perl(args: Arguments) -> list[Change]:
    options = split(args, "-e -E -I -r", attached="-i -M -m -F -x -C -d -D -V", stop=True)
    return [Change(path) for path in options.positionals[not options.has("-e", "-E") :] if options.has("-i")]


def _awk(args: Arguments) -> list[Change]:
    options = split(args, "-i --include -f --file -v -F -e")
    files = options.positionals[not options.has("-f", "--file", "-e") :]
    return [Change(path) for path in files if "inplace" in options.values("-i", "--include") and "=" not in path]


def _yq(args: Arguments) -> list[Change]:
    options = split(args, "-o -p -I")
    return [Change(path) for path in options.positionals[-1:] if options.has("-i", "--inplace", "--in-place")]


def _patch(args: Arguments) -> list[Change]:
    options = split(args, "-p -i --input -o --output -d --directory -r -B -D -F -V -z")
    paths = options.values("-o", "--output") or options.positionals[:1]
    return [] if options.has("--dry-run") else [Change(path) for path in paths]


def _dd(args: Arguments) -> list[Change]:
    return [Change(derived(word[3:], word)) for word in args if word.startswith("of=")]


def _chmod(args: Arguments) -> list[Change]:
    """A mode such as `-x` looks like a flag."""
    modes = [Word("=") if word[:1] == "-" and word[1:2] in tuple("rwxXst") else word for word in args]
    return _operands(_OWN, modes)


def _tar(args: Arguments) -> list[Change]:
    if args and not args[0].startswith("-"):
        args = [derived("-" + args[0].replace("f", "") + "f" * ("f" in args[0]), args[0]), *args[1:]]
    options = split(args, "-f --file -C --directory -T -X -I --exclude")
    if options.has("-c", "--create", "-r", "--append", "-u", "--update"):
        return [Change(path) for path in options.values("-f", "--file") if path != "-"]
    if not options.has("-x", "--extract") or options.has("-O", "--to-stdout"):
        return []
    return [Change(options.value("-C", "--directory") or Word("."), "write", recursive=True, selective=True)]


def _unzip(args: Arguments) -> list[Change]:
    options = split(args, "-d -P")
    if not options.positionals or options.has("-l", "-t", "-p", "-c", "-v", "-Z"):
        return []
    return [Change(options.value("-d") or Word("."), "write", recursive=True, selective=True)]


def _find(args: Arguments) -> list[Change]:
    search = find.search(args, None)
    return [*map(Change, search.saves), *([Change(search.matches, "delete")] if search.deletes else [])]


OTHERS: dict[str, Callable[[Arguments], list[Change]]] = {
    "sed": _sed,
    "gsed": _sed,
    "perl": _perl,
    "ruby": _perl,
    "awk": _awk,
    "gawk": _awk,
    "yq": _yq,
    "patch": _patch,
    "dd": _dd,
    "chmod": _chmod,
    "tar": _tar,
    "unzip": _unzip,
    "find": _find,
}
KNOWN = frozenset((*OPERANDS, *OUTPUTS, *COPIERS, *OTHERS, "git"))
