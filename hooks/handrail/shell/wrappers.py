"""Programs that run another command, as data."""

from typing import Literal, NamedTuple


class Wrapper(NamedTuple):
    """Lists of flags are separated by spaces."""

    valued: str = ""
    """Flags that take a value, besides those in `code`, `folder`, `sets` and `target`."""
    operands: int = 0
    """Positionals before the command, such as timeout's duration or ssh's host."""
    code: str = ""
    """Flags whose value is shell text."""
    folder: str = ""
    """Flags that name the folder to run in."""
    sets: str = ""
    """Flags whose value is `NAME=value`."""
    inert: str = ""
    """Flags with which it runs no command."""
    detach: str = ""
    """Flags with which it does not wait for the command."""
    shell: str = ""
    """Flags with which, given no command, it starts a shell on its input. `*` if it needs none."""
    status: Literal["same", "success", "none"] = "same"
    """Whether it exits with the command's status, only exits 0 if the command did, or neither."""
    assigns: bool = False
    """`NAME=value` words may come before the command."""
    joins: bool = False
    """It joins the command's words with spaces and gives them to a shell."""
    starts: str = ""
    """Flags after which the rest is the command."""
    lone_code: bool = False
    """A command of one word is shell text."""
    moves: bool = False
    """It runs the command in a folder that the text does not show."""
    permutes: bool = False
    """Its flags may come anywhere, so a command must follow `--`."""
    versioned: bool = False
    """The command is a package name, and may end in `@version`."""
    other_user: bool = False
    hop: Literal["ssh", "container", "kubectl", "guest"] | None = None
    target: str = ""
    """Flags that name the hop's target."""


SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "mksh"))

_UV = (
    "--with -w --with-editable --with-requirements --from --python -p --project --package --extra --no-extra --group "
    "--no-group --only-group --env-file --index --default-index --index-url -i --extra-index-url --find-links -f "
    "--cache-dir --config-file --color --resolution --prerelease --exclude-newer --link-mode --refresh-package "
    "--reinstall-package --upgrade-package -P --python-platform --index-strategy --constraints -c --config-setting -C"
)
_KUBECTL = (
    "-n --namespace --context --cluster --kubeconfig -s --server --user --token --as --as-group --request-timeout -v"
)
_DOCKER = "-c --context -H --host --config -l --log-level --tlscacert --tlscert --tlskey --connection --url"
_COMPOSE = "-f --file -p --project-name --project-directory --profile --env-file --ansi --progress --parallel"
_CONDA = Wrapper("-n --name -p --prefix", folder="--cwd")
_NPX = Wrapper("-p --package -w --workspace --registry --cache --prefix", code="-c --call", versioned=True)
_UVX = Wrapper(_UV, folder="--directory", versioned=True)
_SU = Wrapper(
    "-s --shell -g --group -G --supp-group -w -u --user",
    code="-c --command --session-command",
    shell="*",
    permutes=True,
    other_user=True,
)
_EXEC = Wrapper(
    "-u --user --env-file --detach-keys --index",
    operands=1,
    folder="-w --workdir",
    sets="-e --env",
    detach="-d --detach",
    status="success",
    hop="container",
    target="-c --context -H --host --connection --url",
)
_GUEST = Wrapper("--timeout --pass-stdin --synchronous --keep-env", operands=1, status="none", hop="guest")
_SSH = Wrapper(
    "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
    operands=1,
    inert="-G -V -O -Q -N -W",
    detach="-f",
    shell="*",
    status="success",
    joins=True,
    hop="ssh",
)
_GCLOUD = "--project --account --configuration --zone --verbosity --impersonate-service-account"
_TMUX = Wrapper("-s -n -t -x -y -F -l -p", folder="-c", sets="-e", status="none", lone_code=True)

VERBS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "tmux": "-L -S -f",
    **dict.fromkeys(("gcloud", "gcloud compute"), _GCLOUD),
    **dict.fromkeys(("git submodule", "handrail", "tailscale", "vagrant", "multipass", "fly", "fly ssh"), ""),
    **dict.fromkeys(("flyctl", "flyctl ssh", "nix", "railway", "infisical"), ""),
    "uv": _UV + " --directory",
    "uv tool": "",
    "npm": "-w --workspace --prefix -C",
    "pnpm": "-C --dir -F --filter",
    "yarn": "--cwd",
    "poetry": "-C --directory -P --project",
    **dict.fromkeys(("bun", "pipx", "pipenv", "pdm", "hatch", "rye", "pixi", "bundle", "coverage"), ""),
    **dict.fromkeys(("conda", "mamba", "micromamba", "mise", "asdf", "pyenv", "rbenv", "direnv", "rustup"), ""),
    **dict.fromkeys(("op", "doppler", "aws-vault", "dotenvx", "pct", "qm", "qm guest", "lxc", "incus"), ""),
    **dict.fromkeys(("docker", "podman", "nerdctl"), _DOCKER),
    **dict.fromkeys(("docker container", "podman container"), ""),
    **dict.fromkeys(("docker compose", "podman compose", "nerdctl compose", "podman-compose"), _COMPOSE),
    "docker-compose": _COMPOSE + " -c --context -H --host",
    **dict.fromkeys(("kubectl", "oc"), _KUBECTL),
}
"""Programs whose wrapper is a verb, with the flags that take a value before that verb."""

WRAPPERS = {
    "sudo": Wrapper(
        "-u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T --command-timeout -U "
        "--other-user -R --chroot",
        folder="-D --chdir",
        inert="-l --list -e --edit -v --validate -V -K",
        detach="-b --background",
        shell="-i --login -s --shell",
        assigns=True,
        other_user=True,
    ),
    "doas": Wrapper("-u -a -C", inert="-C -L", shell="-s", other_user=True),
    "pkexec": Wrapper("-u --user", shell="*", other_user=True),
    "run0": Wrapper("-u --user -g --group", folder="-D --chdir", sets="--setenv", shell="*", other_user=True),
    "su": _SU,
    "runuser": _SU,
    "gosu": Wrapper(operands=1, other_user=True),
    "env": Wrapper("-u --unset -P -a --argv0", code="-S --split-string", folder="-C --chdir", assigns=True),
    "cross-env": Wrapper(assigns=True),
    "command": Wrapper(inert="-v -V"),
    "builtin": Wrapper(),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-k --kill-after -s --signal", operands=1, status="success"),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c --class -n --classdata", inert="-p --pid -P -u"),
    "chrt": Wrapper(operands=1, inert="-p --pid"),
    "taskset": Wrapper(operands=1, inert="-p --pid"),
    "stdbuf": Wrapper("-i --input -o --output -e --error"),
    "setsid": Wrapper(status="none"),
    **dict.fromkeys(("proxychains", "proxychains4"), Wrapper("-f")),
    "caffeinate": Wrapper("-t -w"),
    **dict.fromkeys(("nohup", "unbuffer", "chronic", "busybox", "fakeroot", "noglob", "torsocks"), Wrapper()),
    "flock": Wrapper("-w --wait --timeout -E --conflict-exit-code", operands=1, code="-c --command", status="success"),
    "watch": Wrapper("-n --interval -q --equexit", joins=True, status="none"),
    "entr": Wrapper(status="none"),
    "script": Wrapper("-E -I -O -B -T -m", code="-c --command", permutes=True, status="none"),
    "strace": Wrapper("-e -o -p -s -u -E -P -a -b -I -O -S -X"),
    "xvfb-run": Wrapper("-n --server-num -s --server-args -e --error-file -f --auth-file -p -w --wait"),
    "sshpass": Wrapper("-p -f -d -P"),
    "systemd-run": Wrapper(
        "-u --unit -p --property --description --slice --uid --gid --nice --on-active --on-calendar --on-boot",
        folder="--working-directory",
        sets="-E --setenv",
        status="none",
    ),
    "npx": _NPX,
    "pnpx": _NPX,
    "bunx": _NPX,
    **dict.fromkeys(("npm exec", "npm x", "bun x", "yarn exec", "yarn dlx"), _NPX._replace(folder="--cwd")),
    **dict.fromkeys(("pnpm exec", "pnpm dlx"), Wrapper("--package -F --filter", folder="-C --dir", versioned=True)),
    "uv run": Wrapper(_UV, folder="--directory"),
    "uv tool run": _UVX,
    "uvx": _UVX,
    "pipx run": Wrapper("--spec --python --index-url -i --pip-args", versioned=True),
    "poetry run": Wrapper(folder="-C --directory"),
    **dict.fromkeys(("pipenv run", "pdm run", "hatch run", "rye run", "bundle exec"), Wrapper()),
    **dict.fromkeys(("asdf exec", "pyenv exec", "rbenv exec"), Wrapper()),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    "pixi run": Wrapper("-e --environment --manifest-path"),
    "coverage run": Wrapper("--source --include --omit --rcfile --data-file --context --concurrency"),
    **dict.fromkeys(("direnv exec", "rustup run"), Wrapper(operands=1)),
    **dict.fromkeys(("mise exec", "mise x"), Wrapper(code="-c --command", folder="-C --cd", permutes=True)),
    **dict.fromkeys(("op run", "doppler run", "aws-vault exec", "dotenvx run", "dotenv"), Wrapper(permutes=True)),
    "nix-shell": Wrapper(code="--run --command", permutes=True),
    **dict.fromkeys(("nix develop", "nix shell"), Wrapper(starts="-c --command")),
    "railway run": Wrapper("-s --service -e --environment"),
    "infisical run": Wrapper(code="-c --command", permutes=True),
    "git submodule foreach": Wrapper(status="none", lone_code=True, moves=True),
    "handrail verify": Wrapper("--actor --claim", inert="-h", status="none"),
    **dict.fromkeys(("tmux new", "tmux new-session", "tmux neww", "tmux new-window", "tmux split-window"), _TMUX),
    "screen": Wrapper("-S -c -t -p -h -e", inert="-X -r -x -Q -l", status="none"),
    **dict.fromkeys(("at", "batch"), Wrapper(inert="-l -r -d -c -f", shell="*", permutes=True, status="none")),
    "sg": Wrapper(operands=1, code="-c", lone_code=True),
    "chroot": Wrapper(operands=1, shell="*", status="success", hop="container"),
    "nsenter": Wrapper("-t --target -S -G", shell="*", status="success", hop="container"),
    "ssh": _SSH,
    "tailscale ssh": _SSH,
    "autossh": _SSH._replace(valued=_SSH.valued + " -M"),
    "mosh": Wrapper("-p --port --ssh --server --client --predict", operands=1, status="none", hop="ssh"),
    "gcloud compute ssh": _SSH._replace(
        valued=_GCLOUD + " --ssh-flag --ssh-key-file", code="--command", inert="--dry-run", permutes=True
    ),
    "pdsh": Wrapper("-x -l -R -f -t -u", target="-w -g", status="none", joins=True, hop="ssh"),
    **dict.fromkeys(
        ("pssh", "parallel-ssh"),
        Wrapper("-l -p -o -e -t -O -x -X", target="-H --host -h --hosts", status="none", joins=True, hop="ssh"),
    ),
    "ansible": Wrapper(
        "-i --inventory -m --module-name -u --user -l --limit -e --extra-vars -f --forks -c --connection -T "
        "--timeout --become-user --private-key",
        operands=1,
        code="-a --args",
        inert="-C --check --list-hosts",
        status="none",
        permutes=True,
        hop="ssh",
    ),
    **dict.fromkeys(
        ("vagrant ssh", "fly ssh console", "flyctl ssh console"),
        Wrapper(code="-c -C --command", status="none", permutes=True, hop="guest"),
    ),
    "lxc-attach": Wrapper("-n --name -P --lxcpath -u --uid -g --gid", shell="*", status="none", hop="guest"),
    "multipass exec": _GUEST._replace(folder="-d --working-directory"),
    **{f"{program} exec": _EXEC for program in VERBS if program.startswith(("docker", "podman", "nerdctl"))},
    **dict.fromkeys(
        ("kubectl exec", "oc exec"),
        Wrapper(
            _KUBECTL + " -c --container --pod-running-timeout",
            operands=1,
            status="success",
            hop="kubectl",
            target="--context --cluster",
        ),
    ),
    "pct exec": _GUEST,
    "qm guest exec": _GUEST,
    **dict.fromkeys(
        ("lxc exec", "incus exec"), _GUEST._replace(valued="--user --group --project", folder="--cwd", sets="--env")
    ),
}
WRAPPERS["gtimeout"] = WRAPPERS["timeout"]
SHELL_MODULES = ("command", "shell", "raw")
"""The ansible modules whose arguments are a command."""
