"""`gleanery usage`."""

from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, open_workspace

_COUNTS = {
    "calls": "calls",
    "failed": "failed",
    "cached": "cached",
    "tokens in": "input_tokens",
    "tokens out": "output_tokens",
}


def usage(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="One job's id. Without it, all.")] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show the calls made to language models, and what they cost."""
    found = open_workspace(context, db).usage(job)
    if as_json:
        screen.print_json(found)
    else:
        print_usage(found)


def print_usage(found: dict[str, Any]) -> None:
    models, budget = found["models"], found["budget"]
    if not models:
        screen.say("No language model has been called.")
        return
    rows = [*models, found | {"model": "total"}] if len(models) > 1 else models
    screen.print_table(
        ["model", *_COUNTS, "cost"],
        ([row["model"], *(f"{row[n]:,}" for n in _COUNTS.values()), cost_of(row)] for row in rows),
    )
    screen.say(f"${budget['used']:.4f} of the ${budget['limit']:g} cap for 24 hours is used.")
    if found["unpriced_calls"]:
        screen.say("Where a model's price is unknown, GLEANERY_MODEL_PRICES can state it.")


def cost_of(usage: dict[str, Any]) -> str:
    known = usage["known_cost"]
    amount = "under $0.0001" if 0 < known < 0.0001 else f"${known:,.4f}"
    if usage["cost"] is not None:
        return amount
    return f"{amount} + unknown" if known else "unknown"
