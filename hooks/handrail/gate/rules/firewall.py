"""Changes to packet filters."""

from handrail.gate.calls import Call
from handrail.gate.rule import Rule

_NFT = ("add", "create", "insert", "replace", "delete", "destroy", "flush", "rename", "reset")
_FIREWALLD = ("--add-", "--remove-", "--set-", "--new-", "--delete-", "--change-", "--panic-o", "--runtime-to-")


def _nft_changes(call: Call) -> bool:
    """A whole script may come as one argument, or on standard input."""
    statements = f"{' '.join(call.words)};{call.command.stdin or ''}".replace("\n", ";").split(";")
    return call.has("-f --file") or any(statement.strip().partition(" ")[0] in _NFT for statement in statements)


WHY = "changes firewall rules"
RULES = (
    Rule(
        "iptables",
        flags="-A --append -I --insert -D --delete -R --replace -F --flush -X --delete-chain -N --new-chain --new "
        "-P --policy -E --rename-chain -Z --zero",
    ),
    Rule("iptables-restore ip6tables-restore iptables-apply", unless="-t --test"),
    Rule("nft", unless="-c --check", test=_nft_changes),
    Rule("ufw", "allow|deny|reject|limit|delete|insert|prepend|route|rule|enable|disable|reload|reset|default|logging"),
    Rule("firewall-cmd", flags="--reload --complete-reload"),
    Rule("firewall-cmd", test=lambda call: any(word.startswith(_FIREWALLD) for word in call.args)),
    Rule("ipset", "create|add|del|destroy|flush|swap|rename|restore"),
    Rule("pfctl", flags="-e -d -f -F -k", unless="-n"),
    Rule("netfilter-persistent", "start|stop|restart|reload|flush|save"),
)
