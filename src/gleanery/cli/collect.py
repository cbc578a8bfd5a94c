"""`gleanery collect` and `gleanery classify`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.option_models import with_flags
from gleanery.cli.options import INCOMPLETE, AsJson, Background, Db, open_workspace
from gleanery.cli.report import report_model_use
from gleanery.cli.seeing_through import outcome_json, see_through
from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.collect.outcome import Collection
    from gleanery.workspace import Workspace

commands = typer.Typer()


@commands.command()
@with_flags(CollectOptions)
def collect(
    context: typer.Context,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Read the links of the added sources, and keep those that matter to your topic."""
    workspace = open_workspace(context, db)
    work = partial(workspace.collect, **options, background=background)
    _run_and_report(workspace, work, as_json)


@commands.command()
@with_flags(ClassifyOptions)
def classify(
    context: typer.Context,
    options: dict[str, Any],
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Fetch the collected links, best first, and record what each one is."""
    workspace = open_workspace(context, db)
    work = partial(workspace.classify, **options, background=background)
    _run_and_report(workspace, work, as_json)


def _run_and_report(
    workspace: "Workspace", work: Callable[..., "Collection"], as_json: bool
) -> NoReturn:
    run = see_through(workspace, work, as_json)
    if as_json:
        screen.print_json(outcome_json(run))
    report_collection(workspace, run)
    raise typer.Exit(0 if run.complete else INCOMPLETE)


def report_collection(workspace: "Workspace", run: "Collection", *, preview: bool = False) -> None:
    for warning in run.warnings:
        screen.warn(warning)
    report_model_use(workspace, run.job_id)
    is_collect = run.phase == "collect"
    what = "source" if is_collect else "candidate"
    if run.complete and not (run.done or run.errors or run.rescored or run.promoted):
        more = "`gleanery add` adds sources" if is_collect else "`gleanery collect` finds them"
        screen.say(f"No {what} is waiting. {more}, and --refresh fetches those that are done.")
        return
    facts = [f"{counted(run.done, what)} done"]
    facts += [f"{run.errors:,} failed"] * bool(run.errors)
    facts += [f"{run.rescored:,} judged again"] * bool(run.rescored)
    facts += [f"{counted(run.links, 'new link')}, {run.promoted:,} promoted"] * is_collect
    screen.say(f"Topic: {run.topic}")
    style = ("green", "Complete: ") if run.complete else ("red", "Incomplete: ")
    screen.say(f"{'; '.join(facts)}.", *style)
    if run.stop_reason == "limit":
        screen.say(f"Stopped at your limit, with {run.waiting:,} waiting. Run it again for those.")
    elif run.complete:
        following = "classify, or gleanery links" if is_collect else "links -o reading-list.md"
        screen.say(f"Next: gleanery {following}")
