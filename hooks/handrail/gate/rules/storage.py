"""Changes to pools, datasets and logical volumes that lose no data."""

from handrail.gate.rule import Rule

WHY = "changes storage"
RULES = (
    Rule("zfs", "set|inherit|create|rename|clone|promote|receive|recv|unmount|umount|change-key", unless="-n"),
    Rule("zpool", "create|add|attach|detach|remove|replace|offline|online|export|set|split", unless="-n"),
    Rule("zpool", "import|upgrade *"),
    Rule("lvcreate lvextend lvresize lvrename vgcreate vgextend vgreduce pvcreate pvmove", unless="-t --test"),
    Rule("btrfs", "sub* create|set-default, device add|remove|delete, fi* resize"),
    Rule("mdadm", flags="--create -C --stop -S --add --remove --fail --grow"),
    Rule("pvesm", "add|set|remove|alloc"),
)
