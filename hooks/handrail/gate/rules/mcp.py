"""MCP tools that send, merge or delete, judged on the words of their names."""

import re

WHY = "sends, merges or deletes through an MCP server"
_ACTS = frozenset(("send", "resend", "delete", "remove", "destroy", "purge"))
_ACTS_OR_THINGS = frozenset(("reply", "forward", "post", "merge", "trash", "spam"))
_READS = frozenset(
    ("get", "list", "search", "read", "fetch", "find", "query", "view", "show", "describe", "count", "check", "lookup")
)
_STAYS_HERE = frozenset(("draft", "preview", "navigate", "go", "port", "browser"))
_CHANGES = frozenset(("create", "update", "edit", "rename", "modify", "upsert", "patch", "write"))


def acts(tool: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", tool[:500])).lower()
    return any(_clause_acts(clause.split()) for clause in re.split(" (?:and|or|then) ", words))


def _clause_acts(words: list[str]) -> bool:
    """In `get_merge_request` and `merge_request_list`, merge is a thing. In `delete_list`, list is."""
    first_verb = next((word for word in words if word in _ACTS or word in _READS or word in _CHANGES), None)
    if first_verb in _READS:
        return words[0] in _ACTS_OR_THINGS and "to" in words
    if not _ACTS.isdisjoint(words) or (first_verb and not {"label", "labels"}.isdisjoint(words)):
        return True
    return not _ACTS_OR_THINGS.isdisjoint(words) and _STAYS_HERE.isdisjoint(words)
