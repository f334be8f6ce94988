"""What the text given to a database client does."""

import re
from collections.abc import Iterator

from handrail.gate.calls import Call

# Patterns are compiled when first used, since most calls reach no database client.
_NOT_CODE = r"""(?s)'[^']*+'?|"[^"]*+"?|`[^`]*+`?|--[^\n]*+|/\*(?!!).*?(?:\*/|\Z)"""
_ESCAPED_QUOTE = r"\\[\\'\"]"
_BOUNDARY = r"(?im);|^[\\.].*$|^go$|/\*!\d*|\b(?:begin|loop)\b|\bthen(?=\s+(?:drop|truncate)\b)"
_DESTROYS = (
    r"(?s)(?:drop|truncate) \S"
    r"|alter .*\bdrop (?!constraint|default|not null|index|key|foreign|primary|check|identity|expression)"
    r"|(?:delete from|update \S+ set) (?!.*\b(?:where|limit)\b)"
    r"|delete from \S+ where (?:true|1|1 ?= ?1)$"
)
_READS = r"(?:select|show|describe|desc|explain(?! analyze)|table|use)\b(?!.*\binto\b)|\\[dlx]|\.(?:tables|schema)"
_MONGO = r"\.drop(?:Database)?\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)|\bdropDatabase\s*:"


def sql_destroys(call: Call) -> bool:
    if ":memory:" in call.words:
        return False
    statements = (part for text in _texts(call) for part in re.split(_BOUNDARY, _code(text, call)))
    return any(re.match(_DESTROYS, " ".join(statement.lower().split())) for statement in statements)


def only_reads(call: Call) -> bool:
    """Is every statement known, and a read?"""
    given = call.words[1:] if call.program == "sqlite3" else call.values("-c --command -e --execute")
    texts = [*given, *filter(None, [call.command.stdin])]
    if call.has("-f --file") or not texts:
        return call.program == "psql" and call.has("-l --list")
    statements = (" ".join(part.lower().split()) for text in texts for part in _code(text, call).split(";"))
    return all(re.match(_READS, statement) for statement in statements if statement)


def mongo_destroys(call: Call) -> bool:
    return any(re.search(_MONGO, re.sub(r"""'[^'\n]*+'|"[^"\n]*+\"""", "_", text)) for text in _texts(call))


def redis_destroys(call: Call) -> bool:
    words = call.words[1:] if call.has("--cluster") else call.words
    lines = [" ".join(words[:1]), *(call.command.stdin or "").splitlines()]
    verbs = {line.strip().partition(" ")[0].lower() for line in lines}
    in_bulk = call.command.more_args and not verbs.isdisjoint(("del", "unlink"))
    return in_bulk or not verbs.isdisjoint(("flushall", "flushdb"))


def _texts(call: Call) -> Iterator[str]:
    """Clients differ in where they take a query, and no other argument reads as one."""
    yield from call.words
    yield from (value for _, value in call.options.flags if value)
    yield call.command.stdin or ""


def _code(sql: str, call: Call) -> str:
    """The SQL without its comments, and with a plain word for each string and quoted name."""
    if call.program == "mysql":
        sql = re.sub(_ESCAPED_QUOTE, "", sql)
    return re.sub(_NOT_CODE, lambda match: " " if match[0][0] in "-/" else " _ ", sql)
