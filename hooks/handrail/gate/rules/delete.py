"""Programs that wipe a device. Recursive deletes are judged by their paths, in gate/writes.py."""

import re

from handrail.gate.calls import Call
from handrail.gate.places import is_device
from handrail.gate.rule import Rule

_DISK_VARIABLE = r"(?i)of=\$(?:.*dev|\{?\w*(?:disk|drive|card|usb)\}?$)"


def _on_device(call: Call) -> bool:
    """A file system may also be made in an image file, but an unknown operand is more likely a disk."""
    return any(is_device(word) or (not word.known and not word.endswith(".img")) for word in call.words)


WHY = "overwrites a device"
RULES = (
    Rule("mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard", unless="-n", test=_on_device),
    Rule("dd", test=lambda call: any(re.match(_DISK_VARIABLE, word) for word in call.words)),
    Rule("wipefs", flags="-a --all -o --offset", unless="-n --no-act", test=_on_device),
    Rule("sgdisk", flags="-Z --zap-all -z --zap -o --clear -d --delete", test=_on_device),
    Rule("sfdisk", unless="-l --list -d --dump -J --json -s -V -F -n --no-act", test=_on_device),
    Rule("parted", "... mklabel|mktable|rm", test=_on_device),
    Rule("cryptsetup", "... luksFormat|luksErase|erase", test=_on_device),
    Rule("badblocks", flags="-w"),
    Rule("mdadm", flags="--zero-superblock"),
    Rule("nvme", "format|sanitize"),
    Rule("diskutil", "erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat, apfs delete*|erase*"),
)
