"""`gleanery similarity`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.curating import Json, Types
from gleanery.cli.options import INCOMPLETE, AsJson, Background, Db, open_workspace
from gleanery.cli.report import report_model_use
from gleanery.cli.seeing_through import outcome_json, see_through
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.curate.similarity.outcome import Comparison
    from gleanery.workspace import Workspace

commands = typer.Typer()


@commands.command()
def similarity(
    context: typer.Context,
    type: Types = None,
    again: Annotated[
        bool, typer.Option("--again", help="Compare all entities, not only the new ones.")
    ] = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Find the duplicates among approved entities, learning from your decisions so far."""
    workspace = open_workspace(context, db)
    compare_and_report(
        workspace,
        partial(workspace.find_duplicates, type, again=again, background=background),
        as_json,
    )


def compare_and_report(
    workspace: "Workspace",
    work: Callable[..., "Comparison"],
    as_json: bool,
    before: Json | None = None,
) -> NoReturn:
    """`before` is the outcome of the approval that led here."""
    comparison = see_through(workspace, work, as_json, "Looking for duplicates")
    if as_json:
        facts = outcome_json(comparison)
        screen.print_json(facts if before is None else before | {"similarity": facts})
    report_comparison(workspace, comparison)
    raise typer.Exit(0 if comparison.complete else INCOMPLETE)


def report_comparison(
    workspace: "Workspace", comparison: "Comparison", *, preview: bool = False
) -> None:
    for warning in comparison.warnings:
        screen.warn(warning)
    report_model_use(workspace, comparison.job_id)
    if not comparison.complete:
        screen.say(f"{comparison.stop_reason}.", "red", "Incomplete: ")
        return
    noun = "entity" if comparison.compared == 1 else "entities"
    screen.say(
        f"compared {comparison.compared:,} new or changed {noun}. Waiting: "
        f"{counted(comparison.pairs, 'likely pair')}, "
        f"and {comparison.uncertain_pairs:,} less certain.",
        "green",
        "Complete: ",
    )
    if comparison.pairs or comparison.uncertain_pairs:
        screen.say("Next: `gleanery pairs` lists them, and `gleanery pairs ask` goes through them.")
    elif not workspace.entities(status="approved", limit=1):
        screen.say("Only approved entities are compared. See: gleanery review")
