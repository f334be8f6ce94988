"""What counts as a change when it runs on another machine or in a container."""

from handrail.gate.rule import Rule

WHY = "changes another machine or a container"
RULES = (
    Rule("rm rmdir unlink shred mv chmod chown chgrp setfacl chattr tee truncate dd mkfs pkill killall"),
    Rule("kill", unless="-l -L -0"),
    Rule("useradd userdel usermod adduser deluser groupadd groupdel passwd chpasswd umount"),
    Rule("crontab", unless="-l"),
    Rule("journalctl", flags="--vacuum-size --vacuum-time --vacuum-files"),
)
