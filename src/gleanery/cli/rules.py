"""`gleanery rules`."""

from typing import Annotated

import typer

from gleanery.cli import curating, screen
from gleanery.cli.options import AsJson, Db, open_workspace

commands = typer.Typer()
rules = curating.group("List, add or delete the rules that approve low-risk entities.", "list")
commands.add_typer(rules, name="rules")


@rules.command("list")
def list_rules(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the rules. This is the default."""
    found = open_workspace(context, db).review_rules()
    columns = ["id", "entity_type", "min_confidence", "methods", "having"]
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(columns, ([rule[name] for name in columns] for rule in found))
    else:
        screen.say("There are no rules, so every entity waits for you. See: gleanery rules add -h")


@rules.command()
def add(
    context: typer.Context,
    type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Only of this type.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option("--min-confidence", metavar="SCORE", help="From 0 to 1.")
    ] = 0.9,
    method: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="METHOD", help="Only those read this way, as json-ld."),
    ] = None,
    having: Annotated[
        list[str] | None,
        typer.Option("--having", metavar="FIELD", help="Only those that have this field."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Approve, now and as they arrive, the entities without doubts that meet these conditions."""
    rule = open_workspace(context, db).add_review_rule(
        type, min_confidence=min_confidence, methods=method, having=having
    )
    if as_json:
        screen.print_json(rule)
    screen.say(f"Added {rule['id']}. It approved {rule['approved']:,} of those waiting.")


@rules.command()
def delete(
    context: typer.Context, rule: Annotated[str, typer.Argument(help="Its id.")], db: Db = None
) -> None:
    """Delete a rule. What it approved stays approved."""
    open_workspace(context, db).delete_review_rule(rule)
    screen.say(f"Deleted {rule}.")
