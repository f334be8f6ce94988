"""`handrail init` and `handrail trust`."""

import os

import click

from handrail import config, files, project
from handrail.cli.output import say
from handrail.config import trust as trusted
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.text import tilde


@click.command()
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False))
def init(folder: str) -> None:
    """Make a folder a project, though it is no git repository."""
    state = config.load().state
    root, found = os.path.realpath(folder), project.find(folder, state)
    if found and str(found.root) == root:
        say(f"{tilde(root)} is already a project.")
    else:
        project.mark(root, state)
        say(f"{tilde(root)} is now a project, with snapshots and claims. Nothing was written into it.")


@click.command()
@click.option("--revoke", is_flag=True, help="Take the trust back.")
def trust(revoke: bool) -> None:
    """Let this project's .handrail.toml loosen settings or run programs."""
    context = Context()
    root = context.require_project().root
    file = root / config.PROJECT_FILE
    if revoke:
        trusted.revoke(context.state, file)
        say(f"{tilde(file)} is not trusted.")
        return
    if not file.is_file():
        raise HandrailError(f"There is no {tilde(file)} to trust.")
    content = files.read_or_empty(file)
    trusted.grant(context.state, file, content)
    say([content.decode("utf-8-sig", "replace").rstrip(), "", f"{tilde(file)}, above, is trusted until it changes."])
    say(config.for_project(context.user_config, root).problems)
