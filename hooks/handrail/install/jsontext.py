"""Editing JSON text in place. Every edit returns the new text, and touches no byte outside the value that it names."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

Key = str | int
_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"[ \t]*")


def _reject(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_reject)


@dataclass(frozen=True, eq=False)
class Node:
    """A value and its place in the text."""

    text: str
    value: Any
    lead: int
    """Where its key begins, or the value itself if it has none."""
    start: int
    end: int
    parent: "Node | None" = None
    key: Key = ""

    @cached_property
    def items(self) -> list["Node"]:
        """The members or elements as written, repeated keys included."""
        if not (self.value and isinstance(self.value, dict | list)):
            return []
        found: list[Node] = []
        at = self.start
        while at < self.end - 1:
            lead = start = _skip(self.text, at + 1)
            key: Key = len(found)
            if isinstance(self.value, dict):
                key, after = _DECODER.raw_decode(self.text, lead)
                start = _skip(self.text, _skip(self.text, after) + 1)
            value, end = _DECODER.raw_decode(self.text, start)
            found.append(Node(self.text, value, lead, start, end, self, key))
            at = _skip(self.text, end)
        return found

    def named(self, key: Key) -> list["Node"]:
        return [item for item in self.items if item.key == key]

    def find(self, *path: Key) -> "Node | None":
        """Of a repeated key, the last counts, as it does for Claude Code."""
        if not path:
            return self
        found = self.named(path[0])
        return found[-1].find(*path[1:]) if found else None

    @property
    def path(self) -> tuple[Key, ...]:
        return (*self.parent.path, self.key) if self.parent else ()

    @property
    def shadowed(self) -> bool:
        """A later member with the same key hides it, or hides what holds it."""
        return self.parent is not None and (self.parent.find(self.key) is not self or self.parent.shadowed)

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @property
    def place(self) -> str:
        steps = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"line {self.text.count(chr(10), 0, self.lead) + 1}, {steps.removeprefix('.') or 'the top level'}"


def parse(text: str) -> Node:
    """Raises ValueError for anything but strict JSON."""
    value, start = _DECODER.decode(text), _skip(text, 0)
    return Node(text, value, start, start, len(text.rstrip(" \t\r\n")))


def put(root: Node, path: tuple[str, ...], value: Any) -> str:
    """Add a member that is not there, and any missing object on the way to it."""
    if inner := root.find(path[0]):
        return put(inner, path[1:], value)
    for key in reversed(path[1:]):
        value = {key: value}
    return append(root, value, path[0])


def append(container: Node, value: Any, key: str | None = None) -> str:
    """Add a last item, laid out like the one before it."""
    label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
    if container.items:
        last = container.items[-1]
        gap = _gap(last)
        return _splice(last, last.end, last.end, f",{gap}{label}{_render(last, value, gap)}")
    if container.parent and "\n" not in _gap(container):
        return _splice(container, container.start + 1, container.end - 1, label + _render(container, value, ""))
    newline, unit = _style(container)
    closing = newline + _line_indent(container)
    item = closing + unit + label + _render(container, value, closing + unit)
    return _splice(container, container.start + 1, container.end - 1, item + closing)


def replace(node: Node, value: Any) -> str:
    return rewrite(node, _render(node, value, _gap(node)))


def rewrite(node: Node, source: str) -> str:
    return _splice(node, node.start, node.end, source)


def remove(node: Node) -> str:
    """Take out an item that has siblings. This is the exact inverse of `append`."""
    assert node.parent
    siblings = node.parent.items
    if index := siblings.index(node):
        return _splice(node, siblings[index - 1].end, node.end, "")
    return _splice(node, node.lead, siblings[1].lead, "")


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _splice(node: Node, start: int, end: int, new: str) -> str:
    return node.text[:start] + new + node.text[end:]


def _gap(node: Node) -> str:
    """The space before an item, without any blank lines."""
    before = node.text[: node.lead]
    gap = before[len(before.rstrip(" \t\r\n")) :]
    head, newline, indent = gap.rpartition("\n")
    return "\r" * head.endswith("\r") + newline + indent


def _line_indent(node: Node) -> str:
    indent = _INDENT.match(node.text, node.text.rfind("\n", 0, node.lead) + 1)
    return indent[0] if indent else ""


def _style(node: Node) -> tuple[str, str]:
    """The document's line end and its step of indentation."""
    step = re.search(r'\n([ \t]+)"', node.text)
    return "\r\n" if "\r\n" in node.text else "\n", step[1] if step else "  "


def _render(near: Node, value: Any, gap: str) -> str:
    indent = _style(near)[1] if "\n" in gap else None
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", gap)
