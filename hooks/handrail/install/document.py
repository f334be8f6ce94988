"""Reading a client's hooks file, and saying exactly what is wrong with one."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from handrail.errors import HandrailError
from handrail.events import Client
from handrail.install import jsontext, shapes
from handrail.text import one_line, tilde

MAX_BYTES = 16 << 20
BOM = "\ufeff"


@dataclass(frozen=True)
class Document:
    path: Path
    content: bytes | None
    """None if there is no such file."""
    bom: str
    blank: str | None
    """The content, if it is only white space. That counts as `{}`."""
    root: jsontext.Node

    def refusal(self, node: jsontext.Node, fault: str) -> HandrailError:
        return HandrailError(f"{tilde(self.path)}, {one_line(node.place)}: {fault}. Mend or remove that part.")

    def check(self, client: Client, root: jsontext.Node | None = None) -> None:
        """Raise if the client would ignore this file, or the new version of it in `root`."""
        name = shapes.NAMES[client]
        if self.bom and client == "codex":
            raise HandrailError(
                f"{tilde(self.path)}, line 1, column 1: it begins with a byte order mark (BOM), so {name} ignores "
                "the whole file. Save it as UTF-8 without a BOM."
            )
        for node, fault in shapes.fatal_faults(client, root or self.root):
            raise self.refusal(node, f"{fault}, or else {name} ignores the whole file")


def content_of(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise HandrailError(f"{tilde(path)} is not a regular file of at most {MAX_BYTES >> 20} MB. Move it away.")
    return path.read_bytes()


def read(path: Path) -> Document:
    content = content_of(path)
    try:
        whole = (content or b"").decode("utf-8")
        text = whole.removeprefix(BOM)
        is_blank = not text.strip(" \t\r\n")
        root = jsontext.parse("{}\n" if is_blank else text)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HandrailError(f"{tilde(path)}, line {line}: it is not UTF-8. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise HandrailError(f"{tilde(path)}, {_explain(error)}") from error
    except (ValueError, RecursionError) as error:
        raise HandrailError(f"{tilde(path)} is not valid JSON: {error}. Mend that value.") from error
    blank = whole if is_blank and content is not None else None
    document = Document(path, content, BOM * whole.startswith(BOM), blank, root)
    if not isinstance(root.value, dict):
        raise document.refusal(root, "it must be an object")
    return document


def _explain(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    at, fault = error.pos, f"it is not valid JSON ({error.msg}). Mend it there."
    if rest.startswith(("//", "/*", "#")):
        fault = "JSON has no comments. Remove this one."
    elif re.match(r",\s*[]}]", rest) or (before.endswith(",") and rest.startswith(("]", "}"))):
        at = at if rest.startswith(",") else len(before) - 1
        fault = "JSON allows no trailing comma. Remove it."
    place = json.JSONDecodeError("", error.doc, at)
    return f"line {place.lineno}, column {place.colno}: {fault}"
