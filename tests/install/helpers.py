import json

from handrail import config, manifest

ENTRIES = sum(map(len, manifest.scripts().values()))
THEIRS = {"type": "command", "command": "notify"}


def tree(folder, skip=()):
    """Every path below the folder, with a file's content."""
    paths = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] not in ("tmp", *skip))
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def handlers(path, event=None):
    events = json.loads(path.read_bytes()).get("hooks", {})
    groups = events.get(event, []) if event else [group for groups in events.values() for group in groups]
    return [handler for group in groups for handler in group["hooks"]]


def commands(path, event=None):
    return [handler.get("command") for handler in handlers(path, event)]


def edit(path, change):
    """Change the file and write it out anew, as the client does."""
    value = json.loads(path.read_bytes())
    change(value)
    path.write_text(json.dumps(value, indent=2, sort_keys=True) + "\n")


def configure(text):
    config.user_file().parent.mkdir(parents=True, exist_ok=True)
    config.user_file().write_text(text)


def state():
    return config.load().state
