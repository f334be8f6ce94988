"""Other people's words, set off so that they cannot pass for ours."""

import re

from handrail.text import printable

# Claude Code hands a hook's context to the model inside this element.
_FRAME = re.compile(r"<(?=\s*/?\s*system-reminder)", re.IGNORECASE)


def quote(text: str) -> str:
    """A Markdown quotation. A fence or heading inside one ends with it."""
    return "> " + _FRAME.sub("&lt;", printable(text)).replace("\n", "\n> ")


def indent(text: str) -> str:
    """A Markdown code block with no fence to break out of."""
    return "    " + printable(text).replace("\n", "\n    ")
