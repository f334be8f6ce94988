"""Starting, stopping and rewiring services."""

from handrail.gate.rule import Rule

WHY = "changes a service"
_CYCLE = "start|stop|restart|reload|force-reload|try-restart|condrestart|force-stop|zap|graceful|graceful-stop"
RULES = (
    Rule(
        "systemctl",
        f"{_CYCLE}|*reload-or-*restart|condreload|condstop|enable|disable|reenable|mask|unmask|kill|clean|freeze|thaw|"
        "daemon-reload|daemon-reexec|isolate|preset|preset-all|link|revert|edit|set-default|set-property|add-wants|"
        "add-requires|reset-failed|set-environment|unset-environment|bind|mount-image|cancel",
    ),
    Rule("service rc-service invoke-rc.d", f"* {_CYCLE}|--full-restart"),
    Rule("/etc/init.d /etc/rc.d", _CYCLE),
    Rule("update-rc.d chkconfig", "* enable|disable|defaults|remove|on|off"),
    Rule("rc-update", "add|del|delete"),
    Rule("initctl sv monit rcctl", f"{_CYCLE}|up|down|enable|disable"),
    Rule("supervisorctl", f"{_CYCLE}|update|shutdown|signal|add|remove"),
    Rule("launchctl", "load|unload|start|stop|kickstart|kill|enable|disable|bootstrap|bootout|remove|submit"),
    Rule("brew", "services start|stop|restart|reload|run|kill|cleanup"),
    Rule("snap", "start|stop|restart"),
    Rule("pm2", "stop|restart|reload|delete|del|kill|startup|unstartup"),
    Rule("loginctl", "enable-linger|disable-linger|terminate-*|kill-*"),
    Rule("machinectl", "start|stop|poweroff|reboot|terminate|kill|enable|disable"),
    Rule("nginx", flags="-s"),
    Rule("apachectl apache2ctl httpd", _CYCLE),
    Rule("caddy", "stop|reload"),
    Rule("pg_ctlcluster", f"... {_CYCLE}|promote"),
    Rule("redis-cli", "shutdown|SHUTDOWN"),
    Rule("mysqladmin", "shutdown"),
)
