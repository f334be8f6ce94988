"""The one redactor.

A secret is found by its cue, a plain string, and a pattern for what follows the cue. A pattern is compiled and tried
only where its cue stands. It fails within a bounded distance, and what it takes is not read again, so time is linear.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from handrail.text import shorten

MARK = "[redacted]"
_PAST_THE_CUT = 2000
Span = tuple[int, int]

# A token's prefixes, and the rest of it.
_VENDORS = {
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf-": r"[\w-]{16,}",  # Anthropic, OpenAI and the like
    "sk- ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{20}[\w-]*",  # OpenAI, GitHub
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ github_pat_": r"\w{16,}",  # Stripe, GitHub
    "glpat- gldt- glrt- glptt- glcbt- ya29. hvs. hvb. hvr.": r"[\w.-]{20,}",  # GitLab, Google, Vault
    "GOCSPX- dckr_pat_ tskey- sb_secret_": r"[\w-]{20,}",  # Google, Docker, Tailscale, Supabase
    "AKIA ASIA": r"[A-Z0-9]{16}\b",  # AWS
    "AIza 1//0 pypi-Ag": r"[\w-]{30,}",  # Google, PyPI
    "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": r"[\w-]{10,}",  # Slack
    "hooks.slack.com/services/ discord.com/api/webhooks/ discordapp.com/api/webhooks/": r"[\w/-]{20,}",
    "npm_ hf_ gsk_ r8_ xai- pplx- ntn_ lin_api_ nfp_ glsa_": r"[A-Za-z0-9]{30}\w*",  # registries and services
    "dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ sbp_ dapi rubygems_ pul-": r"[a-f0-9]{32,}",
    "ATATT3 sntrys_ sntryu_ ops_eyJ dp.pt. dp.st. pscale_tkn_ pscale_pw_": r"[\w.+/=-]{30,}",  # Atlassian, Sentry, ...
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    "AGE-SECRET-KEY-1": r"[A-Z0-9]{50,}",
    "LS0tLS1CRUdJTi": r"[A-Za-z0-9+/=]{40,}",  # a PEM file in base64
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+)*+",  # JWT
}
_SHORTEST_TOKEN = 20
# A word also starts after an escaped line break, a colour code or a URL escape.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=%\d[\dA-F]))"
_TOKEN_START = rf"{_WORD_START}(?=\S{{{_SHORTEST_TOKEN}}})"
_TOKENS = {prefix: rest for prefixes, rest in _VENDORS.items() for prefix in prefixes.split()}
_BOT_TOKEN = r"(?<=\d{8}:AA)([\w-]{30,})"  # Telegram's has no prefix, but a number
_ANY_PREFIXED = "|".join(
    f"(?:{'|'.join(names.split())})".replace(".", "[.]") + rest for names, rest in _VENDORS.items()
)
VENDOR_TOKENS = rf"(?x){_TOKEN_START}(?:{_ANY_PREFIXED}|(?:bot)?\d{{8,10}}:AA{_BOT_TOKEN})"

_QUOTED = r"""(?<=\\")[^"\\\n]++|(?<=")(?:[^"\\\n]|\\.)++|(?<=')[^'\n]++|(?<=`)[^`\n]++"""
_BARE = r"""(?:[^\s"'`\\\x1b]|\\(?!["'])|["'](?=\w))++"""
_OPENING = r"""[bfru@]?(?:"{3}|\\{0,7}["'`])"""
_VALUE = rf"(?:{_OPENING})?+({_QUOTED}|{_BARE})"
"""A quoted string or a word. The group leaves the quotes out."""
_OPTIONS = r"\b(?:[^\n|;&]|(?<=\\)\n){0,200}?[ \t]"
"""Whatever stands between a program and one of its options."""
_CURL_OPTIONS = r"\b(?:(?!&&|curl)[^\n]|(?<=\\)\n){0,1000}?\s"  # its URLs and headers hold `&` and `;`
_IS = r"""\\?["']?\]?[ \t]{0,9}(?:=>|[:=,])[ \t]{0,9}\\?["']?"""

# Lower-case cues, and what follows them. The group is the secret.
_PLACES = (
    (("://",), r"""[^\s/:@"]{0,200}+:([^\s/"]{1,500})@"""),  # a password in a URL
    (("://",), r"[\w.-]{1,200}+:(?!\d+/)([\w+/=]{1,200}+)@"),  # one in base64
    (("://",), r"([\w-]{20,200}+)@"),  # a token as the user
    (("sig=", "signature=", "key="), r"(?i)(?:(?<=[?&]...=)|(?<=[?&-]signature=))([\w%+/=-]{8,})"),
    ((":aa",), _BOT_TOKEN),
    (("authorization",), rf"(?i){_IS}(?:basic|bearer|token|bot|apikey|key|digest|negotiate|ntlm) +([\w.~+/=:-]{{4,}})"),
    (("authorization",), rf"(?i){_IS}(?:\w{{3,9}} )?(?=[\w.~+/=-]{{0,40}}\d|[a-z]{{20}})([\w.~+/=:-]{{8,}})"),
    (("bearer ",), r"(?=[\w.~+/=-]{0,24}\d|[\w.~+/=-]{24})([\w.~+/=|-]{8,})"),
    (("cookie",), r"""(?:: ?| ["'])([\w.-]{1,100}+=[^\n"']+)"""),
    (("curl",), rf"""{_CURL_OPTIONS}(?:-[a-zA-Z]{{0,5}}u ?|--user[ =])["']?[^\s:"']{{0,200}}+:([^\s"']+)"""),
    (("curl",), rf"""{_CURL_OPTIONS}-b ["']?([\w.-]{{1,100}}+=[^\s"']+)"""),
    (("auth=(",), r"""[^\n,()]{1,200}+, ?["']([^"'\n]+)"""),  # Python's requests
    (("_pat=", "psk="), _VALUE),
    (("mysql", "mariadb"), rf"[a-z-]{{0,6}}{_OPTIONS}-p{_VALUE}"),
    (("sshpass",), rf"(?: -\w){{0,3}} -p ?{_VALUE}"),
    (("login", "mongosh"), rf"{_OPTIONS}-p {_VALUE}"),
    (("sqlcmd",), rf"{_OPTIONS}-P ?{_VALUE}"),
    (("redis-cli",), rf"{_OPTIONS}-a {_VALUE}"),
    (("htpasswd",), rf" -\w{{0,5}}b\w{{0,5}} \S{{1,200}} \S{{1,200}} {_VALUE}"),
    (("bw unlock ",), rf"(?!-){_VALUE}"),
    (("secret set",), rf"{_OPTIONS}(?:--body[ =]|-b ){_VALUE}"),
    (("pass",), rf"(?:in|out)? pass:{_VALUE}"),  # openssl
    (("identified ",), r"(?i)(?:with \w{1,40} )?by '([^'\n]+)"),  # SQL
    (("login ",), r"\S{1,200}+\s{1,20}password (\S+)"),  # .netrc
)

_NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_NAME_CUES = ("pass", "pw", "secret", "token", "credential", "cookie", "key", "auth")
_GAP = r"(?:[ \t\xa0]|\x1b\[[\d;]{0,12}m|\*\*(?!\*)){0,60}+"
"""Spaces, colour codes and Markdown's bold."""
# From a cue to the end of its name, and on to where a value would start.
_NAME_AND_SIGN = rf"""(?x) (?P<rest> [\w-]{{0,24}}+ (?:[ ]\d(?=:))? ) (?:
    \\?["'`]? ,? \s{{1,40}} "?value"? [:=] [ ]? | ","value":  # name: X, value: Y
  | (?P<space> (?:[ ]is[ ]generated)?[ ]for[ ]\S{{1,80}}:[ ] | [ ](?:is|was):?[ ] | "?:\r?\n[ ]{{1,40}}+
      | [ \t]{{1,40}}+ (?![:=]|\?=) (?:\|[ ]+ | \\\n[ ]*)? )  # prose, a table, or the next line
  | \\{{0,7}}["'`]? \]? {_GAP} (?: :[ ]?[&\w\[\]]{{1,20}}[ ](?==[ ]) )?  # a closing quote, and a type
    (?P<sign> [:?]?=(?!=|~[ ])>? | :(?!:) | \uff1a ) {_GAP}
    # then the opening of a YAML block, a list or a wrapper
    (?: [|>][+-]?\r?\n[ \t]+ | \[(?=["']) | \w{{0,9}}(?:Str|String|Some|::from)\((?=["']) )?
  | (?P<tag> > ) (?=[^<\n]{{1,2000}}+</)
  | (?P<comma> ["'],[ ]? | \( ) (?=["']) )"""
# Names as lower-case words joined by `_`. The less sure a name is, the more kinds of value are left alone.
_QUALIFIERS = r"(?:_(?:key|base|value|data|b64|prod|production|staging|dev|test|live|confirmation)|_?\d+){0,2}$"
_PASSWORD = "pass_?(?:word|wd|phrase|code)|(?:_|ssh|store|key|require)pass|_pwd?"
_KEYS = "api|access|secret|private|account|signing|encryption|master|license|client|app|subscription|preshared|unseal"
_SURE = f"(?:{_PASSWORD}|secret|(?:{_KEYS})_?key){_QUALIFIERS}"
_LIKELY = f"(?:token|credentials?|cookie|secret_id|(?:^|_|master)auth|auth_?key|^pass|^pwd?){_QUALIFIERS}"
_SOME_KEY = "_KEY"
"""The end of a constant's name. It is as often a key into a table."""
_RELATED = r"(?:^|_)(?:password|secret|token|key)s?(?:_|$)"
"""Such a name may as well hold a length or a label, so its value must look like a secret too."""

# The values that are no secret. Each is matched at a value's start, and must reach its end.
_END = r"""(?=[,;:.)\]}]{0,9}(?:[\s"'`\x1b]|\\["n]|$))"""
_SENTENCE = r"""[ ]\w[^\n"']{0,80}["']"""  # the rest of a quoted passphrase
_STAND_IN = rf"""(?x) \$[({{] | \{{\{{ | %\( | [ ][+%][ ] | (?:
    \$(?:[A-Z_][A-Z_\d]*|[a-z_][A-Za-z_]*|\d) | \{{[\w.!()]{{0,60}}\}} | <[\w -]{{1,60}}> | %s   # a reference
  | \[redacted\] | \*+ | \.\.\. | … | [^\w\s]{{1,2}}                                          # a mask, or punctuation
  | (?:~|\.\.?)/[\w./-]{{0,200}} | (?:/[a-z0-9._-]{{1,60}}){{2,20}}                           # a path
  | (?i:true|false|null|nil|none|undefined|yes|no|required|include|same-origin) (?!{_SENTENCE}) ) {_END}"""
_KEYWORD = rf"""(?xi) (?: str|string|bytes|int|number|bool|boolean|any|unknown|object|text|optional|secretstr|&str
  | await|new|not|lambda|function|the|an?|your|to|is|if|or|and|for|with ) {_END}"""
_EXPRESSION = rf"""(?x) [!&*(]? (?:
    [A-Za-z_$][\w.:$?]{{0,80}}+ (?: [(\[] (?: ["'] | \S{{0,80}}[)\](,] (?:\.\w{{1,40}})? | [A-Za-z_.]{{0,40}} )
        | <[A-Za-z]{{1,40}}> )
  | (?:self|this|os|process|env|settings|config|args|options|req|request|var|data)\.[\w.]{{1,80}}
  | [A-Za-z_.]{{0,60}}\.[A-Za-z_]{{0,30}}(?i:password|secret|token|key) ) (?: {_END} | (?<=["']) )"""
_WORDS = rf"[!&*(]?(?:(?:[A-Z]?[a-z]{{1,13}}+(?![a-z])|[A-Z]{{2,13}}+(?![A-Z]))[_.]?|_){{1,5}}{_END}"
_SMALL = rf"(?:-?\d{{1,5}}|#[\da-fA-F]{{6}}|\D{{1,5}}?){_END}"
_PASSED_ON = r"[A-Za-z_]{0,30}(?i:password|passwd|passphrase|secret|pwd|key)(?:\)|,\s)"
_ARGUMENT = r"[A-Za-z_.]{1,30}(?:\)|,\s)"

# What is taken for a value though only a space or comma leads to it.
_MIXED = r"""["'`]?(?:(?=[\w.+/-]{0,40}?[\d!@#$%&*])(?=\S{0,40}?[A-Za-z])\S{6}|\d{6}|[A-Za-z][A-Za-z+/]{23})"""
_RANDOM = r"""["'`]?(?=[\w.-]{0,40}?\d)[\w.+=-]{16}"""
_OPAQUE = r"""["'`]?(?=\w{0,40}?\d)(?=[\w+/-]{0,40}?[a-z]\d*[A-Z])(?=\S{0,40}?[A-Z]\d*[a-z])[\w+/-]{16}"""
_NO_ARGUMENT = r"[-\[]|[A-Z_]{1,20}[\],]?(?:\s|$)"  # the next flag, or a usage line's placeholder
_REST_OF_LINE = r"""(\S++(?: [^\s#]\S*+)*+)"""

_BASE64_LINES = r"(?:(?:(?!-----)[\s\S]){0,200}?[A-Za-z0-9+/=]{32,}+)"
"""Each may stand behind a line number, a diff's sign or a quote."""
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_WHOLE_BODY = rf"(?:(?!-----)[\s\S])*+-----END {_KEY_LABEL}"
_CUT_BODY = rf"{_BASE64_LINES}*+(?:(?:\s|\\n)++[\w+/=]+)?"
_KEY = f"-----BEGIN {_KEY_LABEL}(?:{_WHOLE_BODY}|{_CUT_BODY})"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def redact(text: str, extra: Sequence[str] = ()) -> str:
    """Replace secrets with MARK. `extra` is the user's `redact.patterns`."""
    spans = [match.span() for pattern in extra for match in _compiled(pattern).finditer(text) if match[0]]
    spans += _vendor_tokens(text)
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for cues, pattern in _PLACES:
        for cue in cues:
            if cue in lower:
                spans += _at_each(cue, lower, text, _in_place, pattern)
    for cue in _NAME_CUES:
        if cue in lower:
            spans += _at_each(cue, lower, text, _named_value, _NAME_AND_SIGN)
    if "private key" in lower:
        spans += _private_keys(text)
    kept: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not kept:
            kept += text[done:start], MARK
        done = max(done, end)
    return "".join(kept) + text[done:]


def clip(text: str, limit: int, extra: Sequence[str] = ()) -> str:
    """The redacted start of a text, at a cost that follows the limit and not the text."""
    if len(text) <= limit + _PAST_THE_CUT:
        return shorten(redact(text, extra), limit)
    # Half a secret would not be recognised, so the word that the cut falls in goes too.
    window = text[: limit + _PAST_THE_CUT]
    whole_words = window[: max(window.rfind(" "), window.rfind("\n"), limit)]
    return shorten(redact(whole_words, extra) + "…", limit)


def _at_each(
    cue: str, lower: str, text: str, secret_of: Callable[[re.Match[str]], Span | None], pattern: str
) -> Iterator[Span]:
    follows, at = _compiled(pattern).match, 0
    while (at := lower.find(cue, at)) >= 0:
        at += len(cue)
        if (match := follows(text, at)) and (span := secret_of(match)):
            yield span
            at = span[1]


def _vendor_tokens(text: str) -> Iterator[Span]:
    if long_words := " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN]):
        for prefix in filter(long_words.__contains__, _TOKENS):
            literal = re.escape(prefix)
            token = _compiled(f"{literal}(?<={_TOKEN_START}{literal}){_TOKENS[prefix]}")
            yield from (match.span() for match in token.finditer(text))


def _in_place(match: re.Match[str]) -> Span | None:
    is_reference = match[1][0] in "${<*" and _compiled(_STAND_IN).match(match[1])
    return None if is_reference else match.span(1)


def _named_value(match: re.Match[str]) -> Span | None:
    """The value after a name, if the name is a secret's and the value is not code, prose or a stand-in."""
    text, start = match.string, match.end()
    before = text[max(match.start() - 80, 0) : match.end("rest")]
    lead, name = _last_name(before)
    if not (kind := _kind(name)) or not text[start : start + 1].strip() or not _gives_value(match, name):
        return None
    if kind == _RELATED and not _looks_secret(match, name):
        return None
    opening, is_tight = _compiled(_OPENING).match(text, start), text[match.end("rest") : start] == "="
    # In a flag, a header or an environment variable, a bare word is itself the value. Elsewhere it may name one.
    is_setting = "-" in name or (is_tight and name.isupper())
    harmless = [_STAND_IN] if kind == _SURE else [_STAND_IN, _SMALL]
    if not opening:
        harmless.append(_KEYWORD)
    if not (opening or is_setting):
        is_sure = kind == _SURE and not lead.endswith(("self.", "this."))
        harmless += _EXPRESSION, _PASSED_ON if is_sure else _ARGUMENT if is_tight else _WORDS
    elif kind == _SOME_KEY and not is_setting:
        harmless.append(_WORDS)
    if any(_compiled(pattern).match(text, opening.end() if opening else start) for pattern in harmless):
        return None
    fills_line = kind == _SURE and match["sign"] and not (opening or is_setting or lead.rpartition("\n")[2].strip())
    value = _compiled(r"([^<]+)" if match["tag"] else _REST_OF_LINE if fills_line else _VALUE).match(text, start)
    return value.span(1) if value else None


def _last_name(text: str) -> tuple[str, str]:
    """What comes before the name that ends this text, and that name. `API Key` and `Unseal Key 1` are one name each."""
    lead = text.rstrip(_NAME_LETTERS)
    name = text[len(lead) :]
    if lead.endswith(" ") and (name.lower() == "key" or name.isdigit()):
        lead, first = _last_name(lead[:-1])
        return lead, f"{first}_{name.lower()}"
    return (lead + "n", name[1:]) if lead.endswith("\\") and name.startswith("n") else (lead, name)


def _looks_secret(match: re.Match[str], name: str) -> bool:
    is_password = match["sign"] and name.lower().startswith(("password", "secret"))
    return bool(_compiled(_MIXED if is_password else _OPAQUE).match(match.string, match.end()))


@lru_cache(1024)
def _kind(name: str) -> str | None:
    """The pattern that makes this a secret's name."""
    words = _compiled(r"(?<=[a-z])(?=[A-Z])|-").sub("_", name).lower()
    if kind := next((kind for kind in (_SURE, _LIKELY) if _compiled(kind).search(words)), None):
        return kind
    return _SOME_KEY if name.endswith(_SOME_KEY) else _RELATED if _compiled(_RELATED).search(words) else None


def _gives_value(match: re.Match[str], name: str) -> bool:
    """Without `=` or `:`, what follows a name is mostly the rest of a sentence or list."""
    text, start = match.string, match.end()
    if match["comma"] == "(":
        return name.startswith(("set", "with"))
    if match["space"] and name.startswith("-"):
        return not (name.startswith("--no-") or _compiled(_NO_ARGUMENT).match(text, start))
    if match["space"] == " " and name.lower() == "password" and text[start] == "'":
        return True  # SQL
    if match["space"] or match["comma"]:
        is_noun = match["space"] == " " and name.isalpha() and _kind(name) == _LIKELY
        return bool(_compiled(_RANDOM if is_noun else _MIXED).match(text, start))
    return name != "PASS" or match["sign"] == "="  # a test's result


def _private_keys(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _compiled(_KEY).finditer(text))
    done = 0
    for end in _compiled(f"-----END {_KEY_LABEL}").finditer(text):  # its BEGIN line may have been cut off
        if body := _compiled(_BASE64_LINES + r"++(?:\s++[A-Za-z0-9+/]++$)?").match(text[done : end.start()][::-1]):
            yield end.start() - body.end(), end.end()
        done = end.end()
