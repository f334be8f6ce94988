"""What a command's redirects do to its input and output."""

from collections.abc import Sequence

from handrail.shell.expand import Expander
from handrail.shell.model import Word
from handrail.shell.setting import Setting
from handrail.shell.syntax import Redirect
from handrail.shell.values import Found, Pipe, derived


def apply(redirects: Sequence[Redirect], expander: Expander, setting: Setting) -> tuple[Setting, list[Word]]:
    """The setting inside the redirects, and the files that they write."""
    written: list[Word] = []
    for redirect in redirects:
        expander.budget.spend(1 + len(setting.reads) // 16)
        if redirect.operator.startswith("<<"):
            text = expander.string(redirect.target)
            if redirect.operator == "<<<" and not isinstance(text, Found):
                text = derived(text + "\n", text)
            if redirect.descriptor in ("", "0"):
                setting = setting._replace(stdin=text)
            continue
        for target in expander.arguments([redirect.target]):
            duplicates = redirect.operator.endswith("&") and (target.rstrip("-").isdigit() or target == "-")
            if redirect.operator == "<":
                setting = _read(redirect, target, setting)
            elif not duplicates and (target.known or not redirect.operator.endswith("&")):
                written.append(target)
        if redirect.descriptor in ("", "1") and redirect.operator[0] != "<" and setting.output is not None:
            setting = setting._replace(output=None)
    return setting, written


def _read(redirect: Redirect, target: Word, setting: Setting) -> Setting:
    if redirect.descriptor in ("", "0"):
        setting = setting._replace(stdin=target.content if isinstance(target, Pipe) else None)
    return setting if isinstance(target, Pipe) else setting._replace(reads=(*setting.reads, target))
