"""How commands are grouped: the sections of `--help`, and what a group does with no command."""

from typing import Any

import typer
from typer.core import TyperGroup

from gleanery.core.errors import UsageError

# Every top-level command must be named here.
_HELP_SECTIONS = {
    "Start here": "demo serve doctor",
    "Collect links": "add collect classify links status remove",
    "Scrape listings": "scrape run changes recipes sources",
    "Curate": "crawl crawls extract import types review rules similarity pairs golden audit undo"
    " dedupe",
    "Use the data": "datasets export search embed mcp",
    "Keep it running": "resume jobs worker schedule usage tokens backup copy",
}


class RootGroup(TyperGroup):
    """The top-level commands, which `--help` lists in sections by purpose."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        titles = {name: title for title, names in _HELP_SECTIONS.items() for name in names.split()}
        self.commands = {name: self.commands[name] for name in [*titles, *self.commands]}
        for name, command in self.commands.items():
            command.rich_help_panel = titles[name]  # type: ignore[attr-defined]

    def get_params(self, ctx: Any) -> list[Any]:
        """Runs before any command is parsed, and after Typer has added its own options."""
        _hide_switch_metavars(self, ctx)
        return super().get_params(ctx)


def _hide_switch_metavars(command: Any, context: Any) -> None:
    """Typer shows `<bool>` after a switch, as if it took a value."""
    for option in [*command.params, command.get_help_option(context)]:
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_switch_metavars(subcommand, context)


def add_group(
    parent: typer.Typer, name: str, help: str, *, default: str | None = None
) -> typer.Typer:
    """Add a group of commands. `default` runs when the first argument is none of them."""

    class GroupWithDefault(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            is_completing = ctx.resilient_parsing and not args
            is_known = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
            if default and not (is_known or is_completing):
                args = [default, *args]
            return super().parse_args(ctx, args)

    group = typer.Typer(help=help, cls=GroupWithDefault)
    parent.add_typer(group, name=name)
    return group


def has_no_command(context: typer.Context) -> bool:
    """For the callback of a group that lists when called alone. Only --db may precede a command."""
    context.obj = context.params["db"] or context.obj
    if (command := context.invoked_subcommand) is None:
        return True
    for option in context.command.params:
        if option.name != "db" and context.params[str(option.name)] != option.default:
            raise UsageError(f"Write {option.opts[0]} after `{command}`, not before it.")
    return False
