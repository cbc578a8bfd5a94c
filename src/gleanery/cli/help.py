"""How `--help` is laid out."""

from typing import Any

from typer.core import TyperGroup

_SECTIONS = {
    "Start here": "demo serve doctor",
    "Collect links": "add collect classify links status remove",
    "Scrape listings": "scrape run changes recipes sources",
    "Curate": "crawl crawls extract import types review rules similarity pairs golden audit undo"
    " dedupe",
    "Use the data": "datasets export search embed mcp",
    "Keep it running": "resume jobs worker schedule usage tokens backup copy",
}


class Sections(TyperGroup):
    """The commands, by what they are for."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        places = {name: title for title, names in _SECTIONS.items() for name in names.split()}
        self.commands = {name: self.commands[name] for name in [*places, *self.commands]}
        for name, command in self.commands.items():
            command.rich_help_panel = places[name]  # type: ignore[attr-defined]

    def get_params(self, ctx: Any) -> list[Any]:
        """Asked before any command is parsed, and once Typer has added its own options."""
        _unmark_switches(self, ctx)
        return super().get_params(ctx)


def _unmark_switches(command: Any, context: Any) -> None:
    """Typer shows `<bool>` after a switch, as if it took a value."""
    for option in [*command.params, command.get_help_option(context)]:
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _unmark_switches(inner, context)
