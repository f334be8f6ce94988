"""Changes to clusters and to infrastructure as code."""

from handrail.gate.calls import Call
from handrail.gate.rule import Rule

_READING_MODULES = ("ping", "setup", "debug", "stat", "slurp", "find", "fetch", "facts", "info")


def _module_changes(call: Call) -> bool:
    """The modules that run a command never come here: the command itself is judged."""
    return any(not module.endswith(_READING_MODULES) for module in call.values("-m --module-name"))


WHY = "changes a cluster or infrastructure"
RULES = (
    Rule("kubectl", "apply", test=lambda call: "view-last-applied" not in call.words),
    Rule("kubectl", "label|annotate|set", unless="--list --local"),
    Rule(
        "kubectl",
        "create|delete|replace|patch|edit|scale|autoscale|expose|run|debug|drain|cordon|uncordon|taint|new-app, "
        "rollout restart|undo|pause|resume, certificate approve|deny, auth reconcile",
        unless="--local",
    ),
    Rule("helm", "install|upgrade|uninstall|un|delete|del|rollback, secrets install|upgrade"),
    Rule("helmfile", "apply|sync|delete"),
    Rule("flux", "bootstrap|install|uninstall|create|delete|suspend|resume|reconcile", unless="--export"),
    Rule("argocd", "app create|sync|delete|rollback|set"),
    Rule(
        "terraform",
        "apply|import|taint|untaint|force-unlock|apply-all, run-all|run|stack apply, state rm|mv|push|replace-provider",
        unless="-dry-run",
    ),
    Rule("pulumi", "up|update|import|cancel|refresh, state delete|rename|move, stack import", unless="--preview-only"),
    Rule("cdk sam serverless sst", "deploy"),
    Rule("aws", "cloudformation deploy|create-stack|update-stack|execute-change-set, ec2 stop-*|reboot-*"),
    Rule("gcloud", "compute instances stop|reset"),
    Rule("az", "vm stop|deallocate|restart"),
    Rule("ansible", unless="-C --check --list-hosts", test=_module_changes),
    Rule("nomad", "run|stop, job run|stop|revert"),
    Rule("eksctl", "create|upgrade|scale"),
)
