"""The read-only list: what may run as another user without a review."""

from handrail.gate import queries
from handrail.gate.calls import Call
from handrail.gate.rule import Rule


def _bare(call: Call) -> bool:
    return not call.words


def _awk_reads(call: Call) -> bool:
    return not any(mark in word for word in call.args for mark in ("system", "inplace", '> "', '>"', '| "', '|"'))


WHY = "runs as another user, and is not known to only read"
WRAPPERS = frozenset(("sudo", "sudoedit", "doas", "pkexec", "run0", "su", "runuser"))
_SHOW = "list|list-*|ls|show|show-*|status|info|get|get-*|search|version|help|history|config"
READS = (
    Rule("sudo doas", flags="-l --list -v --validate -V -k -K -L"),
    Rule(
        "cat tac head tail less more bat nl wc cut tr column strings od hexdump jq diff cmp comm zcat zless bzcat "
        "xzcat grep egrep fgrep zgrep rg ag ls tree stat file du df readlink realpath namei basename dirname getfacl "
        "lsattr getcap md5sum sha1sum sha256sum sha512sum cksum base64 locate "
        "echo printf true false : test [ [[ cd pwd set export exit sleep read which type command whereis printenv env "
        "id whoami groups who w last lastb lastlog getent uname uptime free nproc man "
        "ps pgrep pidof pstree pmap top htop iotop vmstat iostat mpstat sar lsof netstat ping traceroute mtr dig "
        "nslookup host iftop nethogs lsblk blkid findmnt lscpu lsusb lspci lsmod lshw lsns modinfo dmidecode sensors "
        "lvs vgs pvs lvdisplay vgdisplay pvdisplay getenforce sestatus aa-status ausearch aureport "
        "apt-cache dpkg-query iptables-save ip6tables-save systemd-cgls systemd-cgtop pveversion "
        "lxc-ls lxc-info smbstatus testparm named-checkconf named-checkzone zdb arc_summary ncdu"
    ),
    Rule("fd fdfind"),  # what they run is judged by itself
    Rule("yq", unless="-i --inplace --in-place"),
    Rule("postconf", flags="-n -d", unless="-e -X"),
    Rule("ceph", flags="-s"),
    Rule("ceph", "status|health|df, osd tree|df|stat"),
    Rule("haproxy", flags="-c"),
    Rule("logrotate", flags="-d --debug"),
    Rule("conntrack", flags="-L -S -C", unless="-z"),
    Rule("exportfs efibootmgr nvidia-smi", test=lambda call: all(word in ("-v", "-q") for word in call.args)),
    Rule("ipmitool", "sensor|sdr|sel list|elist|get, ... status"),
    Rule("ipmitool", "sensor|sdr|fru", test=lambda call: len(call.words) == 1),
    Rule("nmcli cscli bridge", "* status|show|list"),
    Rule("dmsetup", "ls|info|table|status"),
    Rule("sed", unless="-i -I --in-place"),
    Rule("awk gawk", test=_awk_reads),
    Rule("sort", unless="-o --output"),
    Rule("uniq xxd", test=lambda call: len(call.words) < 2),
    Rule("find", test=lambda call: not any(word.startswith(("-delete", "-fprint", "-fls")) for word in call.args)),
    Rule("journalctl", unless="--vacuum-size --vacuum-time --vacuum-files --rotate --flush --setup-keys"),
    Rule("dmesg", unless="-c -C --clear --read-clear -n -D -E"),
    Rule("ss fuser", unless="-K -k --kill"),
    Rule("tcpdump", unless="-w -z"),
    Rule("smartctl", unless="-t --test -s --set --smart -o -S -X"),
    Rule("sysctl", unless="-w --write -p --load --system", test=lambda call: "=" not in "".join(call.words)),
    Rule("date", unless="-s --set", test=lambda call: all(word.startswith("+") for word in call.words)),
    Rule("mount swapon hostname route arp", unless="-a --all -F", test=_bare),
    Rule("systemctl timedatectl hostnamectl loginctl resolvectl networkctl wg docker nft", test=_bare),
    Rule("fdisk sfdisk parted crontab gdisk chage losetup", flags="-l --list"),
    Rule("parted", "* print", test=lambda call: len(call.words) < 4),
    Rule("tar", flags="-t --list"),
    Rule("tar", "t*f", unless="-c -x -r -u"),
    Rule("nginx sshd apachectl apache2ctl", flags="-t -T -v -V -S"),
    Rule("apachectl apache2ctl caddy", "configtest|validate|status|version"),
    Rule("visudo", flags="-c --check"),
    Rule("passwd", flags="-S --status"),
    Rule("mdadm", flags="-D --detail -E --examine -Q --query"),
    Rule("openssl", "x509|s_client|verify", unless="-out"),
    Rule("systemctl", f"{_SHOW}|is-*|cat"),
    Rule("systemd-analyze", test=lambda call: not "".join(call.words[:1]).startswith("set-")),
    Rule("service rc-service", "* status"),
    Rule("service", flags="--status-all"),
    Rule(
        "timedatectl hostnamectl loginctl resolvectl networkctl supervisorctl launchctl coredumpctl fail2ban-client "
        "wg tailscale ufw nft ipset zfs zpool qm pct pvesm pvecm pvesh virsh lxc snap flatpak brew helm certbot",
        "list|list-*|ls|show|status|info|get|search|version|history|iostat|certificates|listsnapshot|dominfo",
    ),
    Rule("qm pct", "config|pending|df"),
    Rule("ufw", "app list|info"),
    Rule("nft", flags="-c --check"),
    Rule("rsync", flags="-n --list-only"),
    Rule("auditctl", flags="-l -s"),
    Rule("hdparm", flags="-i -I -C"),
    Rule("ethtool ifconfig", unless="-s -K -G -r", test=lambda call: len(call.words) < 2),
    Rule("nvme cryptsetup", "list|smart-log|id-ctrl|error-log|status|luksDump"),
    Rule("iptables", flags="-L --list -S --list-rules -C --check"),
    Rule("firewall-cmd"),  # its changes are the firewall family's
    Rule("btrfs", "* show|list|df|usage|status|stats"),
    Rule("ip", test=lambda call: len(call.words) < 2 or call.words[1] in ("show", "list", "ls", "get", "s", "sh")),
    Rule("apt dnf zypper apk", "list|show|search|info|policy|depends|rdepends|check-update|repolist|provides"),
    Rule("dpkg", flags="-l --list -L --listfiles -s --status -S --search --get-selections -C --audit"),
    Rule("rpm pacman", flags="-q --query -Q"),
    Rule(
        "docker crictl",
        "ps|pods|logs|inspect|images|info|version|stats|top|port|diff|history|events, "
        "compose|container|image|volume|network|system|service|node|stack ps|ls|list|logs|inspect|config|df|top|info",
    ),
    Rule("kubectl", "get|describe|logs|top|version|explain|diff|cluster-info|api-resources, rollout status|history"),
    Rule("git", "status|log|diff|show|rev-parse|ls-files|blame", unless="--output"),
    Rule("psql mysql sqlite3", test=queries.only_reads),
)
