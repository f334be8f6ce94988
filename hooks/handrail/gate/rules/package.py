"""System package managers. A language's own, such as npm or pip, are part of building."""

from handrail.gate.calls import Call
from handrail.gate.rule import Rule


def _syncs(call: Call) -> bool:
    return not call.has("-s -i -l -g -p --search --info --list --groups --print") and bool(
        call.words or call.has("-u --sysupgrade")
    )


WHY = "changes system packages"
RULES = (
    Rule(
        "apt",
        "install|reinstall|remove|purge|upgrade|full-upgrade|dist-upgrade|safe-upgrade|dselect-upgrade|autoremove|"
        "auto-remove|autopurge|build-dep|satisfy",
        unless="-s --simulate --just-print --no-act --recon --print-uris --assume-no",
    ),
    Rule("apt-mark", "hold|unhold|auto|manual"),
    Rule("add-apt-repository apt-add-repository", unless="-L --list"),
    Rule("do-release-upgrade", unless="-c --check-dist-upgrade-only"),
    Rule("dpkg-reconfigure unattended-upgrade unattended-upgrades xbps-install xbps-remove pkg_add pkg_delete"),
    Rule("dpkg", flags="-i --install -r --remove -P --purge --configure --unpack", unless="--no-act --simulate"),
    Rule(
        "dnf",
        "install|in|reinstall|localinstall|remove|rm|erase|update|up|upgrade|upgrade-minimal|downgrade|autoremove|swap|"
        "distro-sync|builddep|groupinstall|groupremove|system-upgrade, group|groups|module install|remove|upgrade|"
        "enable|disable|reset, history undo|redo|rollback",
        unless="--assumeno",
    ),
    Rule("rpm", flags="-i --install -U --upgrade -F --freshen -e --erase", unless="-q --query -V --verify --test"),
    Rule("rpm-ostree", "install|uninstall|upgrade|rebase|rollback|override"),
    Rule("zypper", "install|in|remove|rm|update|up|dist-upgrade|dup|patch", unless="-D"),
    Rule("pacman", flags="-S --sync", test=_syncs),
    Rule("pacman", flags="-R --remove -U --upgrade", unless="-p --print"),
    Rule("apk", "add|del|upgrade|fix", unless="-s --simulate"),
    Rule("brew", "install|reinstall|uninstall|remove|rm|upgrade|autoremove, cask|bundle install", unless="-n"),
    Rule("brew", "bundle", test=lambda call: len(call.words) == 1),
    Rule("snap", "install|remove|refresh|revert|enable|disable", unless="--list --time"),
    Rule("flatpak", "install|uninstall|remove|update|upgrade"),
    Rule("port pkg opkg pkcon eopkg", "install|uninstall|remove|delete|upgrade|autoremove"),
    Rule("winget winget.exe choco choco.exe scoop mas", "install|uninstall|upgrade"),
    Rule("emerge", unless="-p --pretend -s --search -S --info --sync"),
    Rule("nix-env", flags="-i --install -e --uninstall -u --upgrade --rollback"),
    Rule("nix", "profile install|add|remove|upgrade|rollback"),
    Rule("nixos-rebuild darwin-rebuild", "switch|boot|test"),
    Rule("softwareupdate", flags="-i --install"),
)
