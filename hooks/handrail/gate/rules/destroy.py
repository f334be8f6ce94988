"""Destroying infrastructure, cloud resources, volumes, machines, datasets and repositories."""

import re

from handrail.gate.calls import Call
from handrail.gate.rule import Rule

_ENDS = ("delete", "destroy", "rm", "remove", "purge", "terminate", "delete-batch", "bulk-delete", "batch-delete")
_OTHER_VERBS = ("list", "ls", "show", "describe", "get", "read", "help", "search", "find", "create", "cp", "cat", "ssh")
_LOCAL_GROUPS = ("config", "configure", "context", "components", "extension", "auth", "alias", "cache")
_DATA = ("ns", "namespace", "namespaces", "pv", "pvc", "persistentvolume", "persistentvolumeclaim")


def _cloud_deletes(call: Call) -> bool:
    """These programs put any number of groups before the verb, so the first word that is a verb decides."""
    verb = next((word for word in call.words if word in _ENDS or word in _OTHER_VERBS), None)
    return verb in _ENDS and call.words[0] not in _LOCAL_GROUPS


def _kubernetes_data(call: Call) -> bool:
    kinds = [kind for word in call.words[1:] if "/" in word or word is call.words[1] for kind in word.split(",")]
    return any((name := kind.partition("/")[0].lower()) in _DATA or name[:-1] in _DATA for kind in kinds)


def _deletes_repository(call: Call) -> bool:
    deletes = "DELETE" in map(str.upper, call.values("-X --method"))
    return deletes and any(re.fullmatch(r"/?repos/[^/]+/[^/]+/?", word) for word in call.words)


def _not_help(call: Call) -> bool:
    return call.words[-1] != "help"


WHY = "destroys infrastructure or stored data"
RULES = (
    Rule("terraform", "destroy|destroy-all, run-all|run|stack destroy, workspace delete"),
    Rule("terraform", "... apply", flags="-destroy --destroy"),
    Rule("pulumi", "destroy|down|dn, stack rm", unless="--preview-only"),
    Rule("cdk helmfile vagrant", "destroy"),
    Rule("serverless sst", "remove"),
    Rule("sam eksctl kops kind minikube colima limactl", "delete"),
    Rule("k3d", "cluster delete"),
    Rule("kubeadm talosctl", "reset"),
    Rule("kubectl", "delete", test=_kubernetes_data),
    Rule(
        "aws",
        "s3 rm|rb, * delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|deregister-*|purge-*|"
        "release-address|schedule-key-deletion|close-account",
        test=_not_help,
    ),
    Rule("aws", "s3 sync", flags="--delete"),
    Rule(
        "gcloud az doctl hcloud linode-cli scw oci openstack vultr-cli ibmcloud wrangler vercel fly turso neonctl "
        "pscale railway gsutil bq azcopy",
        test=_cloud_deletes,
    ),
    Rule("gcloud", "storage rsync", flags="--delete-unmatched-destination-objects"),
    Rule("gsutil", "rsync", flags="-d", unless="-n"),
    Rule("azd", "down"),
    Rule("s3cmd mc", "del|rm|rb"),
    Rule("rclone", "purge|delete|deletefile|cleanup", unless="-n"),
    Rule("heroku netlify firebase", "destroy|*:destroy|*:delete"),
    Rule("supabase", "projects|branches delete"),
    Rule("docker", "volume rm|remove|prune, system reset, machine rm|reset"),
    Rule("docker", "compose down|rm, system prune", flags="-v --volumes"),
    Rule("qm pct", "destroy|rollback|delsnapshot|unlink, disk unlink"),
    Rule("pvesh", "delete"),
    Rule("pvesm", "free"),
    Rule("virsh", "undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert"),
    Rule("lxc multipass", "delete|rm|restore|purge, storage|snapshot delete, storage volume delete"),
    Rule("VBoxManage vboxmanage", "unregistervm", flags="--delete"),
    Rule("zfs", "destroy|rollback", unless="-n"),
    Rule("zfs", "receive|recv", flags="-F", unless="-n"),
    Rule("zpool", "destroy|labelclear"),
    Rule("lxc-destroy lvremove lvreduce vgremove pvremove", unless="--test"),
    Rule("btrfs", "sub* del*"),
    Rule("restic borg", "forget|prune|delete", unless="-n"),
    Rule("gh glab", "repo delete"),
    Rule("gh", "api", test=_deletes_repository),
)
