"""The `handrail` command, and the one error boundary for commands."""

import sys
from importlib import import_module

import click

from handrail import __version__
from handrail.errors import HandrailError
from handrail.text import printable

# Each area's commands, as `name: module`. A module is imported only when one of its commands is used.
AREAS = {
    "Set-up": {
        "install": "install",
        "uninstall": "install",
        "doctor": "doctor",
        "config": "config",
        "on": "switches",
        "off": "switches",
        "init": "projects",
        "trust": "projects",
    },
    "Overview": {"status": "status", "log": "log", "timeline": "timeline", "watch": "watch"},
    "Gate": {"explain": "explain", "allow": "allow"},
    "Snapshots": {"snapshot": "snapshot", "hook": "hook"},
    "Claims": {"claim": "claims", "release": "claims", "task": "tasks", "prd": "tasks"},
    "Evidence": {"verify": "evidence", "evidence": "evidence", "submit": "submit"},
    "Journal": {"stream": "stream", "draft": "draft", "journal": "journal"},
    "Edits": {"check": "check"},
}
_MODULES = {name: module for area in AREAS.values() for name, module in area.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"handrail.cli.{_MODULES[cmd_name]}")).values()
        return next(member for member in members if isinstance(member, click.Command) and member.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from handrail.config.schema import suggest

            ctx.fail(f"There is no command {args[0]!r}. {suggest(args[0], _MODULES)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for area, names in AREAS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(area):
                formatter.write_dl(
                    [(f"{name:9}", command.get_short_help_str(66)) for name, command in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (HandrailError, OSError) as error:
            click.echo(f"handrail: {printable(str(error))}", err=True)
            sys.exit(1)


@click.group("handrail", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="handrail %(version)s")
def main() -> None:
    """A command gate, snapshots, claims, test evidence and a journal for Claude Code and Codex."""
