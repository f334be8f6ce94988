"""Which language a file is in, and which parts of it are code rather than comments or strings."""

import re
from collections.abc import Callable
from functools import cache

_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte astro html htm",
    "go": "go",
    "rust": "rs",
    "java": "java kt",
    "ruby": "rb rake",
    "php": "php",
    "shell": "sh bash zsh dockerfile containerfile",
    "settings": "yaml yml ini cfg conf properties",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_WORKFLOW = r"(?:^|/)(?:\.github/workflows/[^/]+|action)\.ya?ml$"
_TEST = (
    r"(?:^|/)(?:_*(?:tests?|spec|fixtures|testdata|mocks|e2e)_*/|test_|(?:conftest|tests)\.py)|[_.](?:test|spec)\.\w+$"
)

# Every closing mark is optional, so that one left open costs no second look and hides at most its own line.
_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_TRIPLE = "|".join(rf"{mark * 3}(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*+(?:{mark * 3})?" for mark in "\"'")
_HASH, _SLASH = r"#[^\n]*+", r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_REGEX = r"/(?:(?<=[=(,:!&|?\[]/)|(?<=[=,:&|?] /)|(?<=return /))(?!>)(?:[^/\\\n\[]++|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
# The characters that can open a comment or a string, and those comments and strings.
_NOT_CODE = {
    "python": ("#\"'", f"{_HASH}|{_TRIPLE}|{_QUOTED}"),
    "javascript": ("/\"'`", rf"{_SLASH}|{_QUOTED}|`(?:[^`\\]++|\\.)*+`?|{_REGEX}"),
    "go": ("/\"'`", f"{_SLASH}|{_QUOTED}|`[^`]*+`?"),
    "rust": ("/\"'", rf"""{_SLASH}|'\\?.'|"(?:[^"\\]++|\\.)*+"?"""),
    "java": ("/\"'", f"{_SLASH}|{_TRIPLE}|{_QUOTED}"),
    "ruby": ("#\"'", f"{_HASH}|{_QUOTED}"),
    "php": ("#/\"'", f"{_HASH}|{_SLASH}|{_QUOTED}"),
    "shell": ("#\"'", rf"(?<!\S){_HASH}|{_QUOTED}"),
}


def of(path: str) -> str:
    """Empty for a language with no rules of its own."""
    language = _BY_SUFFIX.get(path.rpartition("/")[2].rpartition(".")[2].lower(), "")
    if language == "settings" and re.search(_WORKFLOW, path):
        return "workflow"
    return "" if path.endswith(".min.js") else language


def is_test(path: str) -> bool:
    return bool(re.search(_TEST, path))


def code_test(language: str, text: str) -> Callable[[int], bool]:
    """Does code begin at this offset? Ask in ascending order: the text is read once, as far as the last."""
    if language == "workflow":
        return lambda offset: _in_script(text, offset)
    reached = 0

    def is_code(offset: int) -> bool:
        nonlocal reached
        skip, token = _lexer(language)
        while reached < offset:
            reached = whole.end() if (whole := skip.match(text, reached, offset)) else reached
            if reached < offset:
                reached = cut.end() if (cut := token.match(text, reached)) else reached + 1
        return reached == offset

    return is_code


@cache
def _lexer(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What passes over code and whole tokens, stopping before a token that the end may have cut; and one token."""
    openers, token = _NOT_CODE[language]
    return re.compile(rf"(?s)(?:[^{openers}]++|(?>{token}|.)(?=..))*+"), re.compile(f"(?s){token}")


def _in_script(text: str, offset: int) -> bool:
    """Is this in the value of a workflow's `run:` or `script:`?"""
    depth = None
    for line in reversed(text[max(offset - 20_000, 0) : offset + 1].split("\n")):
        content = line.lstrip(" \t-")
        indent = len(line) - len(content)
        if content and (depth is None or indent < depth):
            if re.match(r"(?:run|script):(?:\s|$)", content):
                return True
            depth = indent
    return False
