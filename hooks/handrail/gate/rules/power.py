"""Rebooting, halting and suspending a machine."""

from handrail.gate.rule import Rule

WHY = "reboots, halts or suspends a machine"
RULES = (
    Rule("reboot poweroff halt pm-suspend pm-hibernate"),
    Rule("shutdown", unless="--show"),
    Rule(
        "systemctl loginctl",
        "reboot|soft-reboot|poweroff|halt|kexec|suspend|sleep|hibernate|hybrid-sleep|suspend-then-hibernate|rescue|"
        "emergency|default|exit|switch-root",
    ),
    Rule("init telinit", "0|1|6|s|S"),
    Rule("kexec", flags="-e --exec"),
    Rule("launchctl", "reboot"),
    Rule("pmset", "sleepnow"),
    Rule("ipmitool", "... power on|off|cycle|reset|soft"),
)
