"""The life of containers, and of their images, networks and stacks. Building and reading pass."""

from handrail.gate.rule import Rule

WHY = "changes containers"
_CYCLE = "start|stop|restart|kill|rm|remove|pause|unpause"
RULES = (
    Rule("docker", "run|create, container|compose run|create, service create", hands_on=True),
    Rule(
        "docker",
        f"{_CYCLE}|pull|push|rmi|update|rename|auto-update, "
        f"container|pod {_CYCLE}|create|prune|update|rename, "
        f"compose {_CYCLE}|up|down|pull|push|scale|watch, "
        "image pull|push|rm|remove|prune, system|builder|buildx prune, "
        "network create|rm|remove|prune|connect|disconnect, volume create, "
        "stack deploy|up|rm|remove|down, service rm|remove|update|scale|rollback, "
        "swarm init|join|leave|update, node rm|update|promote|demote, secret|config create|rm, "
        "plugin install|rm|enable|disable, machine start|stop, kube play|down, play kube",
    ),
    Rule("crictl", "start|stop|rm|rmi|stopp|rmp|pull|run|create"),
)
