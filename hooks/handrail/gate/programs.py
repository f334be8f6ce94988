"""How each program's command line is laid out, as far as the rules need to know. Lists are separated by spaces."""

from handrail import manifest
from handrail.shell.patterns import BEFORE_VERB
from handrail.shell.wrappers import VERBS

_SAME = {
    "docker": "podman nerdctl finch podman-remote",
    "docker compose": "docker-compose podman-compose",
    "kubectl": "oc k kubecolor",
    "terraform": "tofu opentofu terragrunt",
    "apt": "apt-get aptitude nala apt-fast",
    "dnf": "yum dnf5 microdnf tdnf",
    "pacman": "yay paru",
    "iptables": "ip6tables iptables-nft iptables-legacy ip6tables-nft ip6tables-legacy ebtables arptables",
    "lxc": "incus",
    "mysql": "mariadb mycli",
    "mysqladmin": "mariadb-admin",
    "psql": "pgcli",
    "sqlite3": "sqlite litecli",
    "mongosh": "mongo",
    "redis-cli": "valkey-cli keydb-cli",
    "django-admin": "manage.py django django-admin.py",
    "rails": "rake",
    "fly": "flyctl",
    "serverless": "sls",
    "cdk": "aws-cdk cdktf",
    "aws": "awslocal",
    "pip": "pip3",
    "mvn": "mvnw",
    "gradle": "gradlew",
    "git filter-repo": "git-filter-repo",
    "handrail": "handrail.cli handrail.__main__",
}
ALIASES = {alias: name for name, aliases in _SAME.items() for alias in aliases.split()}
VARIABLES = {"compose": "docker-compose", "dc": "docker-compose", "container_engine": "docker", "tf": "terraform"}
"""An unknown variable in a program's place stands for the program that it is named after: `$KUBECTL`, or these."""

HOOK_SCRIPTS = " ".join(f"handrail-{script}" for script in manifest.scripts())
LAUNCHERS = {
    **dict.fromkeys(
        ("pnpm", "yarn", "bun", "pnpm run", "yarn run", "bun run"),
        "prisma drizzle-kit supabase sequelize sequelize-cli typeorm knex cdk serverless sls sst wrangler vercel "
        "firebase lerna changeset vsce semantic-release",
    ),
    **dict.fromkeys(("microk8s", "k3s", "k0s", "minikube"), "kubectl helm"),
    "python": f"manage.py setup.py install.py handrail {HOOK_SCRIPTS}",
    "php": "artisan console",
    "sail": "artisan",
    "ruby": "rails rake",
    "spring": "rails rake",
}
"""Programs whose first word may be another program."""

BEFORE = {
    **{name: BEFORE_VERB[name] for name in ("git", "cargo")},
    "docker": VERBS["docker"] + " --namespace -n",
    "docker compose": VERBS["docker-compose"],
}
"""Flags that take a value before the next verb, where they mean something else after it."""

_HELM = "-n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token -f --values --set --description"
_PACKAGES = "--registry --tag --access --otp --filter --workspace --prefix --cwd --dir --loglevel --userconfig"
VALUED = {
    "git push": "-o --push-option --repo --receive-pack --exec",
    "git clean": "-e --exclude",
    "git checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "git switch": "-c -C --create --force-create --orphan --conflict",
    "git restore": "-s --source",
    "git branch": "-u --set-upstream-to --format --sort --contains --points-at",
    "git stash": "-m --message",
    "systemctl": "-H --host -M --machine -t --type -p --property -P -s --signal -n --lines -o --output --state --root "
    "--job-mode --kill-whom --kill-who --what --when --message --preset-mode",
    "supervisorctl": "-c --configuration -s --serverurl -u --username -p --password",
    "nginx": "-s -c -p -g -e",
    "apt": "-o --option -c --config-file -t --target-release -a",
    "dnf": "-c --config -x --exclude -d -e --enablerepo --disablerepo --repo --releasever --installroot --setopt",
    "zypper": "-c --config -R --root",
    "apk": "-X --repository -p --root -t --virtual --cache-dir",
    "iptables": "-t --table -j --jump -m --match -p -s -d -i -o --comment --log-prefix",
    "nft": "-f --file -I --includepath -D --define",
    "kubectl": VERBS["kubectl"] + " -f --filename -k --kustomize -l --selector -o --output -p --patch -c --container",
    "helm": _HELM,
    "helmfile": _HELM + " -e --environment --file -l --selector",
    "flux": "-n --namespace --context --kubeconfig",
    "pulumi": "-C --cwd -s --stack -m --message --color",
    "cdk": "-a --app -c --context --profile",
    "gh": "-R --repo -b --body -t --title -F --body-file --field -f --raw-field -X --method -H --header --input -q "
    "--jq --template --hostname -n --notes --subject --comment --cache --preview",
    "aws": "--profile --region --output --endpoint-url --query --color --ca-bundle --cli-read-timeout "
    "--cli-connect-timeout --cli-binary-format",
    "gcloud": "--project --account --configuration --format --filter --verbosity --zone --region --billing-project "
    "--impersonate-service-account",
    "az": "--subscription -o --output --query -g --resource-group -n --name",
    "gsutil": "-o -h -u -i",
    "bq": "--project_id --location --format",
    "rclone": "--config",
    "restic": "-r --repo -p --password-file",
    "virsh": "-c --connect",
    "npm": _PACKAGES + " -w -C",
    "pnpm": _PACKAGES + " -F -C",
    "yarn": _PACKAGES,
    "bun": _PACKAGES,
    "uv": "--directory --project --config-file",
    "poetry": VERBS["poetry"],
    "psql": "-c --command -h --host -p --port -U --username -d --dbname -f --file -v --set -o -F -P",
    "mysql": "-e --execute -h --host -P --port -u --user -D --database -S --socket",
    "mysqladmin": "-h --host -P --port -u --user -S --socket",
    "redis-cli": "-h -p -n -a -u -s -r -i -d --user --pass --cacert --cert --key --sni --pattern --cluster",
    "supabase": "--workdir --profile",
    "alembic": "-c --config -n --name -x",
    "ansible": "-m --module-name -a --args",
    "handrail": "--actor --claim --bin --settings --hooks-json",
    "ip": "-n -netns -f -family",
}
"""Flags that take a value. A verb's entry takes the place of its program's."""

ATTACHED = {"mysql": "-p", "mysqladmin": "-p"}
LONG = {
    "git reset": "--hard --help",
    "git clean": "--force --dry-run",
    "git push": "--force --force-with-lease --force-if-includes --follow-tags --delete --dry-run --mirror",
}
"""Flags that may be abbreviated."""

SINGLE_DASH = frozenset(("terraform", "ip", "sqlite3", "duckdb", "mvn", "flyway", "migrate", "nomad", "diskutil"))
H_IS_NOT_HELP = frozenset(("shutdown", "halt", "poweroff", "reboot", "chown", "chgrp", "chmod", "ln", "touch", "rsync"))

TARGETS = {
    "docker": ("--context -c -H --host --connection --url", "DOCKER_CONTEXT DOCKER_HOST CONTAINER_HOST"),
    "kubectl": ("--context --cluster -s --server", ""),
    "helm": ("--kube-context --kube-apiserver", "HELM_KUBECONTEXT"),
    "helmfile": ("--kube-context", ""),
    "flux": ("--context", ""),
    "systemctl": ("-H --host", ""),
}
"""The flags, and then the variables, that point a program at another machine."""
