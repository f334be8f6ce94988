"""The life of virtual machines and system containers."""

from handrail.gate.rule import Rule

WHY = "changes a virtual machine"
RULES = (
    Rule(
        "qm pct",
        "start|stop|shutdown|reboot|restart|reset|suspend|resume|create|clone|set|migrate|remote-migrate|resize|"
        "snapshot|restore|template|unlock|importdisk|importovf|import|move-*|move_*|sendkey|push, "
        "disk resize|move|import, guest passwd",
    ),
    Rule("qmrestore"),
    Rule("pvesh", "create|set"),
    Rule("ha-manager", "add|remove|set|migrate|relocate"),
    Rule(
        "virsh",
        "start|shutdown|destroy|reboot|reset|suspend|resume|create|define|migrate|save|restore|autostart|setmem|"
        "setvcpus|attach-*|detach-*|snapshot-create*|net-start|net-destroy",
    ),
    Rule("lxc", "launch|init|start|stop|restart|pause|move|copy|snapshot, config set|unset|edit"),
    Rule("lxc-start lxc-stop lxc-create virt-install"),
    Rule("multipass", "launch|start|stop|restart|suspend"),
    Rule("vagrant", "up|halt|reload|suspend|resume|provision"),
    Rule("VBoxManage vboxmanage", "startvm|controlvm|modifyvm|createvm"),
)
