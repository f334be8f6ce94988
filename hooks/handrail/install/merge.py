"""Bringing a settings text to the wanted entries and defaults. Wanting none is uninstalling."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from handrail.install import entries, jsontext
from handrail.install.entries import Entry, Found
from handrail.install.jsontext import Node, parse


@dataclass
class Added:
    """What the text alone cannot tell about an earlier merge. Paths are JSON arrays, as text."""

    extras: list[str] = field(default_factory=list)
    """The identities of the `[[hooks]]` entries."""
    defaults: dict[str, Any] = field(default_factory=dict)
    empties: dict[str, str] = field(default_factory=dict)
    """The user's own empty objects and arrays that were filled, as they were written."""

    def __or__(self, other: "Added") -> "Added":
        extras = sorted({*self.extras, *other.extras})
        return Added(extras, self.defaults | other.defaults, self.empties | other.empties)

    def owns(self, entry: Entry) -> bool:
        return entry.script is not None or entry.identity in self.extras


def merge(text: str, wanted: Sequence[Entry], defaults: dict[str, Any], before: Added) -> tuple[str, Added]:
    """New entries are only ever appended, and changed ones stay in place: Codex trusts a hook by its position."""
    theirs = {each.entry.identity for each in entries.in_file(parse(text)) if _is_theirs(each, before)}
    ours = {entry.identity: entry for entry in wanted if entry.identity not in theirs}
    added = Added(sorted(identity for identity, entry in ours.items() if not entry.script), {}, dict(before.empties))
    text = _set_defaults(text, dict(_leaves(defaults)), before, added)
    while (edited := _next_edit(parse(text), ours, before | added, added)) is not None:
        text = edited
    return text, added


def moved(old: str, new: str, owner: Added) -> list[Entry]:
    """Other people's handlers whose position differs."""
    before, after = ([each for each in entries.in_file(parse(t)) if not owner.owns(each.entry)] for t in (old, new))
    return [now.entry for was, now in zip(before, after, strict=True) if was.node.path != now.node.path]


def _is_theirs(found: Found, before: Added) -> bool:
    return not before.owns(found.entry) and not found.node.shadowed


def _next_edit(root: Node, wanted: dict[str, Entry], owner: Added, added: Added) -> str | None:
    missing, surplus = dict(wanted), []
    for found in (each for each in entries.in_file(root) if owner.owns(each.entry)):
        entry = missing.get(found.entry.identity)
        if found.node.shadowed:
            if found.entry.script:  # anything else that is hidden may be the user's own copy
                surplus.append(found.node)
        elif entry is None or (entry.matcher != found.entry.matcher and len(found.group.value["hooks"]) > 1):
            surplus.append(found.node)
        elif entry.matcher != found.entry.matcher:
            return jsontext.replace(found.group, entry.group)
        elif entry.handler != found.entry.handler:
            return jsontext.replace(found.node, entry.handler)
        else:
            del missing[entry.identity]
    if entry := next(iter(missing.values()), None):
        path = "hooks", entry.event
        _note_empty(root, path, added)
        groups = root.find(*path)
        return jsontext.append(groups, entry.group) if groups else jsontext.put(root, path, [entry.group])
    return _remove_handler(surplus[-1], added) if surplus else None


def _remove_handler(node: Node, added: Added) -> str:
    assert node.parent and node.parent.parent
    group = node.parent.parent
    alone = len(node.parent.items) == 1 and len(group.named("hooks")) == 1
    return _remove(group if alone else node, added)


def _remove(node: Node, added: Added) -> str:
    """Remove an item, and each container that held nothing else, unless that was the user's."""
    container = node.parent
    assert container
    if len(container.items) > 1:
        return jsontext.remove(node)
    original = added.empties.get(json.dumps(container.path))
    hides_another = container.parent and len(container.parent.named(container.key)) > 1
    if original or hides_another or not container.parent:
        return jsontext.rewrite(container, original or container.source[0] + container.source[-1])
    return _remove(container, added)


def _note_empty(root: Node, path: tuple[str, ...], added: Added) -> None:
    for depth in range(len(path) + 1):
        if (node := root.find(*path[:depth])) and not node.items:
            added.empties.setdefault(json.dumps(node.path), node.source)


def _set_defaults(text: str, wanted: dict[str, Any], before: Added, added: Added) -> str:
    for name, value in reversed(before.defaults.items()):
        node = parse(text).find(*json.loads(name))
        if node and _same(node.value, value):
            if name in wanted and _same(wanted[name], value):
                added.defaults[name] = value
            else:
                text = _remove(node, added)
    for name, value in wanted.items():
        root, path = parse(text), tuple(json.loads(name))
        on_the_way = (root.find(*path[:depth]) for depth in range(len(path)))
        if not root.find(*path) and all(isinstance(node.value, dict) for node in on_the_way if node):
            _note_empty(root, path, added)
            text, added.defaults[name] = jsontext.put(root, path, value), value
    return text


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _leaves(table: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        else:
            yield json.dumps((*path, key)), value
