"""What Handrail knows about test runners, linters and the commands that surround them."""

import os
import re
from fnmatch import fnmatchcase
from itertools import pairwise

from handrail.shell.model import Command
from handrail.shell.options import split
from handrail.shell.patterns import BEFORE_VERB

# Arguments with which a program checks nothing, or exits 0 whatever it finds.
_VOID_ANYWHERE = "--help --version --collect-only"
_VOID_IN_CHECKERS = (
    "-h -V --collectonly --dry-run --dryrun --no-run --list --list-tests --listTests "
    "--showConfig --show-config --print-config --init --exit-zero --if-present --clearCache"
)
_VOID = {
    "pytest": "--co --fixtures --funcargs --fixtures-per-test --markers --setup-plan --setup-only --cache-show -VV "
    "-[qvxs][h] addopts=--co*",
    "ruff": "--show-files --show-settings --fix-only --add-noqa -e",
    "tox": "-l -a -av -lv --listenvs* --notest -n --showconfig list l config c depends de devenv d quickstart q",
    "nox": "-l --list-sessions --install-only",
    "make": "--just-print --recon --question --touch --ignore-errors",
    "just": "-n -l -s --show --summary",
    "go": "-list -list=* -c -n -count=0 -help",
    "ctest": "-N --show-only --print-labels",
    "tsc": "-v --listFilesOnly --all --noCheck --clean --dry",
    "vitest": "-v list init",
    "eslint": "-v --env-info --inspect-config",
    "pylint": "--list-* --generate-* --help-msg --long-help",
    "pyright": "--createstub",
    "dotnet": "-t",
    "swift": "list -l",
    **dict.fromkeys(("jest", "npm", "pnpm", "yarn", "bun", "node", "rspec"), "-v"),
    **dict.fromkeys(
        ("mvn", "mvnw"), "-v -DskipTests* -Dmaven.test.skip* -Dmaven.test.failure.ignore* -fn --fail-never"
    ),
    **dict.fromkeys(("gradle", "gradlew"), "-v -m"),
    **dict.fromkeys(("unittest", "mypy", "flake8", "deno", "mocha", "playwright", "biome", "cargo", "mise"), ""),
    **dict.fromkeys(("golangci-lint", "bazel", "mix", "rake", "rails", "phpunit", "shellcheck"), ""),
}
_VOID_MAKE = re.compile(r"-[Bkrsw]*[nqtiv][A-Za-z]*")
_CHECK_TARGET = re.compile(r"test|check|lint")

# Arguments that change how a check reports, and not what it checks.
_COSMETIC_ANYWHERE = "--verbose --no-color --color=* --colors"
_COSMETIC = {
    "pytest": "-[qvxs] -[qvxs][qvxs] -[qvxs][qvxs][qvxs] -r? -r?? -l --quiet --exitfirst --tb=* --no-header "
    "--durations=* --maxfail=* --showlocals --disable-warnings --junitxml=* --junit-xml=* --capture=*",
    "unittest": "-v -q -f -b --quiet --failfast --buffer",
    "ruff": "-q -v --quiet --no-cache --output-format=* --statistics .",
    "mypy": "-v --pretty --no-color-output --no-error-summary --show-error-codes --no-incremental",
    "cargo": "-q -v --quiet --no-fail-fast --nocapture",
    "go": "-v -count=1 -failfast",
    "tsc": "--pretty",
    "ctest": "-V -VV --output-on-failure",
    **dict.fromkeys(("mvn", "mvnw"), "-V -q -B"),
    "jest": "--silent --ci --bail --runInBand -i",
    "vitest": "run --run --silent --reporter=*",
    "make": "-s --silent --no-print-directory",
    **dict.fromkeys(("npm", "pnpm", "yarn"), "run -s --silent"),
}
_SPACED = ("--tb", "--color", "--maxfail", "--durations", "--output-format")
COSMETIC_VARIABLES = re.compile(
    r"CI|TERM|COLUMNS|(NO|FORCE)_COLOR|PY_COLORS|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|RUST_BACKTRACE|HANDRAIL_\w+"
)
ARGUMENT_VARIABLES = {"pytest": "PYTEST_ADDOPTS", "go": "GOFLAGS", "tox": "TOXENV"}

FAILURE_SIGNS = {
    "pytest": r"^(?:FAILED|ERROR) \S+\.py\b|^[= ]*(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.{0,200} in [\d.]+s",
    "unittest": r"^FAILED \((?:failures|errors)=",
    "ruff": r"^Found [1-9]\d* errors?\.\r?$|^\d+ files? would be reformatted",
    "mypy": r"^Found [1-9]\d* errors? in \d+ files?",
    "pyright": r"^[1-9]\d* errors?, \d+ warnings?",
    "tsc": r"\berror TS\d+: ",
    "eslint": r"^✖ \d+ problems? \([1-9]\d* errors?",
    "jest": r"^(?:Tests|Test Suites): +[1-9]\d* failed",
    "vitest": r"^ {0,9}(?:Tests|Test Files) +[1-9]\d* failed",
    "mocha": r"^ {0,9}[1-9]\d* failing\r?$",
    "node": r"^\S fail [1-9]",
    "bun": r"^ [1-9]\d* fail\r?$",
    "cargo": r"^test result: FAILED\.|^error(?:\[E\d+\]: |: (?:could not compile|test failed|test run failed))",
    "go": r"^--- FAIL: |^FAIL(?:\t|\r?$)",
    "make": r"^make(?:\[\d+\])?: \*\*\* .{0,300}Error \d+\r?$",
    "golangci-lint": r"^[1-9]\d* issues?:\r?$",
    "npm": r"^npm (?:ERR!|error) (?:Test failed|Lifecycle script)",
    "mvn": r"^\[INFO\] BUILD FAILURE",
    "gradle": r"^BUILD FAILED",
    "rspec": r"^\d+ examples?, [1-9]\d* failures?",
}
RUNS_OTHERS = ("make", "npm", "bun", "node")

SET_UP = ("cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "true", ":", "exit", "pwd")
"""They prepare or report, so a call's failure is not put down to them."""
_READERS = (
    "cd pushd popd export unset set echo printf true false : exit pwd cat head tail grep egrep rg wc ls cut tr "
    "sort uniq jq diff cmp test [ [[ date sleep less tee sed awk stat du df which wait"
)
_GIT_READERS = ("status", "diff", "log", "show", "add", "push", "fetch", "branch", "tag", "rev-parse", "ls-files")
_REWRITES = ("--fix", "--write", "--apply", "--unsafe-fixes", "-u", "--update", "--updateSnapshot", "--snapshot-update")


def proves_nothing(command: Command) -> bool:
    program = command.program
    words = [*command.args, *variable_arguments(command).split()]
    if program == "make" and (flags := command.env.get("MAKEFLAGS")):
        words += f"-{flags.lstrip('-')}".split()
    if program in ("gradle", "gradlew") and ("-x", "test") in pairwise(words):
        return "check" not in words
    # To a program of the user's own, `-h` may name a host, and a dry run may be the check.
    void = f"{_VOID_ANYWHERE} {_VOID_IN_CHECKERS} {_VOID[program]}" if program in _VOID else _VOID_ANYWHERE
    return any(
        _among(word, void)
        or (word.startswith("--") and _among(word.partition("=")[0], void))
        or (program == "make" and _VOID_MAKE.fullmatch(word))
        for word in words
        if not _among(word, _COSMETIC.get(program, ""))
    )


def variable_arguments(command: Command) -> str:
    """Arguments that reach the program through its environment."""
    name = ARGUMENT_VARIABLES.get(command.program, "")
    return command.env.get(name, os.environ.get(name, ""))


def telling_arguments(command: Command) -> list[str]:
    """Those that bear on what is checked."""
    cosmetic = f"{_COSMETIC_ANYWHERE} {_COSMETIC.get(command.program, '')}"
    kept: list[str] = []
    rest = iter(command.args)
    for word in rest:
        if word in _SPACED and command.program in ("pytest", "ruff", "cargo"):
            next(rest, None)
        elif not _among(word, cosmetic) or (kept and not word.startswith("-") and kept[-1] not in ("check", "--check")):
            kept.append(word)
    return kept[:-1] if kept[-1:] == ["--"] else kept


def rewrites(command: Command) -> bool:
    return any(word in _REWRITES for word in command.args)


def ends_otherwise(command: Command) -> bool:
    """As `make test format` does, whose last target is no check."""
    if command.program != "make":
        return False
    targets = [word for word in split(command.args, BEFORE_VERB["make"]).positionals if re.match(r"\D[^=]*$", word)]
    return len(targets) > 1 and not _CHECK_TARGET.search(targets[-1])


def verb(command: Command) -> str:
    return next(iter(split(command.args, BEFORE_VERB.get(command.program, ""), stop=True).positionals), "")


def only_reads(command: Command) -> bool:
    """It leaves the work tree alone, apart from the writes that the shell reader reports."""
    if command.program == "git":
        return verb(command) in _GIT_READERS
    if command.program == "handrail":
        return verb(command) in ("evidence", "status", "submit", "release", "claim", "task", "log")
    if command.program == "gh":
        return not {"checkout", "merge", "sync", "download", "clone"} & {*command.args}
    return command.program in _READERS.split()


def _among(word: str, names: str) -> bool:
    return any(word == name or (name[-1] in "*?]" and fnmatchcase(word, name)) for name in names.split())
