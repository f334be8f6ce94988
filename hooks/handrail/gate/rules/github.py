"""What other people see on GitHub or GitLab."""

import re

from handrail.gate.calls import Call
from handrail.gate.rule import Rule


def _api_writes(call: Call) -> bool:
    """Fields make the request a POST unless a method is named. GraphQL posts its reads too."""
    methods, fields = call.values("-X --method"), call.values("-f --raw-field -F --field")
    if methods and methods[-1].upper() in ("GET", "HEAD", "OPTIONS"):
        return False
    if call.words[1:2] != ("graphql",):
        return bool(methods or fields or call.has("--input"))
    query = next((field[6:].lstrip() for field in fields if field.startswith("query=")), "@")
    query = call.command.stdin or query if query.startswith("@") else query
    return query.startswith(("@", "$", "`")) or bool(re.search(r"\bmutation\b[\w\s]{0,200}[({@]", query))


WHY = "writes to a code host"
_WRITES = "create|new|comment|merge|close|reopen|edit|update|delete|review"
RULES = (
    Rule(
        "gh glab",
        f"pr|mr|issue|release|repo|gist|label|discussion {_WRITES}, "
        "pr|mr ready|lock|unlock|update-branch|revert|approve|note, issue transfer|lock|unlock|pin|unpin|note, "
        "release upload|delete-asset, repo archive|unarchive|rename|fork, repo deploy-key|autolink add|create|delete, "
        "secret|variable set|delete|remove, workflow run|enable|disable, run cancel|delete, cache delete, "
        "ssh-key|gpg-key add|delete, project create|edit|close|delete|item-add|item-create|item-edit|item-delete",
    ),
    Rule("gh glab", "api", test=_api_writes),
)
