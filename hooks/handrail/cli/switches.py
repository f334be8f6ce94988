"""`handrail off` and `handrail on`."""

import click

from handrail import config, files, switches
from handrail.cli.output import say
from handrail.text import tilde

feature_argument = click.argument("feature", required=False, type=click.Choice(switches.FEATURES), metavar="[FEATURE]")
FEATURE_LIST = f"Features: {', '.join(switches.FEATURES)}."


@click.command(epilog=FEATURE_LIST)
@feature_argument
def off(feature: str | None) -> None:
    """Turn one feature off, or all of them, from the next call on."""
    file = switches.file_for(config.load().state, feature or switches.ALL)
    files.append(file, b"")
    undo = f"handrail on {feature}" if feature else "handrail on"
    say(f"{feature or 'Every hook'} is off while {tilde(file)} exists. `{undo}` removes it.")


@click.command(epilog=FEATURE_LIST)
@feature_argument
def on(feature: str | None) -> None:
    """Turn one feature back on, or all of them."""
    settings = config.load()
    features = [feature] if feature else list(switches.FEATURES)
    for name in features if feature else [switches.ALL, *features]:
        switches.file_for(settings.state, name).unlink(missing_ok=True)
    if switches.ALL in switches.in_force(settings.state):
        by_file = switches.file_for(settings.state).exists()
        say(f"Every hook is still off: {'run `handrail on`' if by_file else 'unset HANDRAIL_OFF'}.")
    elif disabled := [name for name in features if not settings[f"{name}.enabled"]]:
        say(f"{name} stays off until you run `handrail config unset {name}.enabled`." for name in disabled)
    else:
        say(f"{feature or 'Every feature'} is on.")
