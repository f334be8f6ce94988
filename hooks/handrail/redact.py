"""The one redactor. Every pattern starts at a literal or a word's start and is bounded, so time is linear."""

import re
from collections.abc import Sequence
from functools import cache

from handrail.text import shorten

MARK = "[redacted]"
_LOOKAHEAD = 2000

VENDOR_TOKENS = r"""(?x) (?=[sgrwAyGxhdbnpStle\d][\w.-]{6})
    (?: (?<![A-Za-z0-9_-]) | (?<=\\[nrt]) | (?<=[\[;]\dm) | (?<=[\[;]\d\dm) ) (?:
      sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,} | sk-[A-Za-z0-9]{20,} | [sr]k_(?:live|test)_\w{16,} | whsec_\w{24,}
    | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|dt|rt|ptt)-[\w.-]{20,}
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
    | xox[abeprs]-[\w-]{10,} | xapp-\d-[\w-]{10,} | hooks\.slack\.com/services/[\w/]{20,}
    | discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,} | (?:bot)?\d{8,10}:AA[\w-]{30,}
    | npm_[A-Za-z0-9]{30,} | pypi-Ag[\w-]{30,} | hf_[A-Za-z0-9]{30,} | dckr_pat_[\w-]{20,} | do[por]_v1_[a-f0-9]{40,}
    | SG\.[\w-]{16,64}\.[\w-]{16,} | shp(?:at|ca|pa|ss)_[a-f0-9]{32} | hv[sbr]\.[\w-]{20,} | tskey-[\w-]{20,}
    | gsk_[A-Za-z0-9]{40,} | xai-[A-Za-z0-9]{40,} | lin_api_\w{30,} | sbp_[a-f0-9]{40} | dapi[a-f0-9]{32}
    | AGE-SECRET-KEY-1[A-Z0-9]{50,} | eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*)?
)"""
_VALUE = r"""(?:"(?:[^"\\\n]|\\.)++|\\"[^"\\\n]++|'[^'\n]++|[^\s"'`]++)"""
_NAME = r"""(?:pass(?:word|wd|phrase)|(?<=[_.-])pass|(?<![a-z])pass(?==)|(?<=[_.-])pwd|secret|token|credentials?|cookie
    |(?:api|access|secret|private|account|signing|encryption|master|license|client|auth|app)[_-]?key|(?<=_)auth)"""

# Each pattern with the lower-case hints without which it cannot match. Group 1, if any, is kept.
_RULES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z)"),
    (("",), VENDOR_TOKENS),
    (("://",), r"(://[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)"),
    (("://",), r"(https?://)[\w-]{20,200}(?=@)"),
    (("cookie:",), r"""(?i)(\bcookie: ?)[\w.-]{1,100}=[^\n"']+"""),
    (
        (" is ",),
        r"(?i)(\b(?:password|passphrase|token|secret|api key) is:? [\"'`]?)(?=[a-z]{0,40}[\d!@#$%&*])[^\s\"'`]{6,}",
    ),
    (("authorization",), r"""(?i)(authorization\\?["']?\s{0,9}[:=]\s{0,9}\\?["']?(?:[a-z]{3,9} )?)[\w.~+/=-]{4,}"""),
    (("bearer ",), r"(?i)(\bbearer )(?=[\w.~+/=-]{0,200}\d|[\w.~+/=-]{24})[\w.~+/=-]{8,}"),
    (("curl",), r"""(\s(?:-u ?|--user[ =])["']?[^\s:"']{1,200}:)(?!\d+\s)[^\s"']+"""),
    (("mysql", "mariadb"), r"""(\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p["']?)[^\s"']+"""),
    (("redis-cli",), r"""(\bredis-cli[^\n|;&]{0,200}? -a ["']?)[^\s"']+"""),
    (("htpasswd", "bw unlock"), r"(\b(?:htpasswd -\w{0,5}b\w{0,5} \S{1,200} \S{1,200}|bw unlock) )(?!-)\S+"),
    (("secret set",), r"""(\bsecret set [^\n|;&]{0,200}?(?:--body[ =]|-b )["']?)[^"'\n]+"""),
    (("sig=", "key="), r"([?&](?:sig|key|X-Amz-Signature)=)[\w%+/=-]{8,}"),
    (("password '", "identified by"), r"(?i)(\b(?:password|identified by) ')[^'\n]+"),
    (("login ",), r"(\blogin \S{1,200}\s{1,20}password )\S+"),
    (("secret_access_key ", "_authtoken "), r"(?i)(_(?:secret_access_key|authtoken) +)(?![=:])\S{8,}"),
    (("</",), rf"(?ix)(<[\w-]{{0,40}}?{_NAME}>)[^<\n]{{1,2000}}(?=</)"),
    (("value",), rf"""(?ix)(name"?:\ ?"?\w{{0,60}}?{_NAME}"?,?\s{{0,40}}"?value"?:\ ?"?)[^\s"]+"""),
    (("sshpass", "login"), r"""(\b(?:sshpass|login)[^\n|;&]{0,200}? -p ?["']?)[^\s"']+"""),
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "cookie", "key", "auth")
_NAMED = rf"""(?ix) (?=[pstcaeml][aweorpcunil]|._|-) (?:
    (?P<name> {_NAME} (?:[_-](?:key|base|value|data|prod|dev|live|\d+)){{0,2}} | (?-i:[A-Z0-9]_KEY) )
    (?P<sign> \\?["']? [ \t]{{0,40}} (?: :=|=>|=(?!=)|:(?!:) ) [ \t]{{0,40}} (?:[|>][+-]?\r?\n[ \t]+)?)
    (?P<value> {_VALUE})
  | (?P<flag> (?<![\w-]) --? (?:[a-z]{{1,20}}-){{0,3}} {_NAME} [ ]{{1,9}}) (?!-) (?P<argument> {_VALUE}) )"""
_HARMLESS = r"""(?ix) (?: \$[({]?[a-z_]\w*[)}]? | \$[({].* | \{\{.* | <[\w -]+> | \[redacted\]
    | true|false|null|none|yes|no|str | (?:~|\.\.?)/[\w./-]* | (?:/[a-z0-9._-]+){2,} | [{\[(] ) [,;)]*"""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def redact(text: str, extra: Sequence[str] = ()) -> str:
    """Replace secrets with MARK. `extra` is the user's `redact.patterns`."""
    for pattern in extra:
        text = _compiled(pattern).sub(lambda match: match[0] and MARK, text)
    lower = text.lower()
    for hints, pattern in _RULES:
        if any(hint in lower for hint in hints):
            compiled = _compiled(pattern)
            text = compiled.sub(rf"\1{MARK}" if compiled.groups else MARK, text)
    if "private key" in lower:
        text = _headless_keys(text)
    if any(hint in lower for hint in _NAME_HINTS):
        text = _compiled(_NAMED).sub(_named_value, text)
    return text


def clip(text: str, limit: int, extra: Sequence[str] = ()) -> str:
    """The redacted start of a text, at a cost that follows the limit and not the text."""
    if len(text) <= limit + _LOOKAHEAD:
        return shorten(redact(text, extra), limit)
    # Half a secret would not be recognised, so the word that the cut falls in goes too.
    window = text[: limit + _LOOKAHEAD]
    whole_words = window[: max(window.rfind(" "), window.rfind("\n"), limit)]
    return shorten(redact(whole_words, extra) + "…", limit)


def _named_value(match: re.Match[str]) -> str:
    value = match["value"] or match["argument"]
    bare = value.lstrip("\\\"'")
    if not bare or _compiled(_HARMLESS).fullmatch(bare):
        return match[0]
    return match[0][: -len(bare)] + MARK


def _headless_keys(text: str) -> str:
    """Redact the base64 before an END line whose BEGIN line was cut off."""
    *befores, rest = _compiled(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----").split(text)
    body = _compiled(r"[A-Za-z0-9+/=\\\r\n]*+(?:[ \t]*+\n[A-Za-z0-9+/=\\\r\n]*+)*+")
    kept = [before[: len(before) - match.end()] for before in befores if (match := body.match(before[::-1]))]
    return MARK.join([*kept, rest])
