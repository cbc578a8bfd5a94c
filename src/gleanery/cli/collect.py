"""`gleanery collect` and `gleanery classify`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.options import (
    FETCHING,
    INCOMPLETE,
    AsJson,
    Attempts,
    Background,
    Backoff,
    Db,
    Delay,
    IgnoreRobots,
    Proxy,
    Timeout,
    open_workspace,
    panelled,
)
from gleanery.cli.report import report_model_use
from gleanery.cli.seeing_through import outcome_json, see_through
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.collect.outcome import Collection
    from gleanery.workspace import Workspace

Text = str | None
_WHICH, _JUDGING = "Which", "Judging"
Limit = Annotated[int, panelled(_WHICH, "N", "Fetch at most N (100).")]
Label = Annotated[Text, panelled(_WHICH, "LABEL", "Only those with this label.", "--source")]
RetryErrors = Annotated[bool, panelled(_WHICH, None, "Also those that failed.", "--retry-errors")]
Refresh = Annotated[bool, panelled(_WHICH, None, "Also those that are done.", "--refresh")]
Topic = Annotated[
    Text, panelled(_JUDGING, "SENTENCE", "What matters. It is remembered.", "--topic")
]
Model = Annotated[Text, panelled(_JUDGING, "NAME", "Let this model judge; or none.", "--model")]
Rescore = Annotated[bool, panelled(_JUDGING, None, "Judge again what is stored.", "--rescore")]
Workers = Annotated[int, panelled(FETCHING, "N", "Worked on at once, up to 32 (4).")]
Concurrency = Annotated[int | None, panelled(FETCHING, "N", "Fetched at once (as --workers).")]

commands = typer.Typer()


@commands.command()
def collect(
    context: typer.Context,
    limit: Limit = 100,
    source: Label = None,
    retry_errors: RetryErrors = False,
    refresh: Refresh = False,
    topic: Topic = None,
    relevancy: Annotated[float, panelled(_JUDGING, "R", "The least score to promote (0.3).")] = 0.3,
    model: Model = None,
    max_html_tokens: Annotated[
        int, panelled(_JUDGING, "N", "The largest page for a model (100000).")
    ] = 100_000,
    rescore: Rescore = False,
    workers: Workers = 4,
    delay: Delay = None,
    concurrency: Concurrency = None,
    attempts: Attempts = None,
    backoff: Backoff = None,
    timeout: Timeout = None,
    proxy: Proxy = None,
    ignore_robots: IgnoreRobots = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Read the links of the added sources, and keep those that matter to your topic."""
    workspace = open_workspace(context, db)
    _run_and_report(workspace, partial(workspace.collect, **_arguments(context)), as_json)


@commands.command()
def classify(
    context: typer.Context,
    limit: Limit = 100,
    source: Label = None,
    retry_errors: RetryErrors = False,
    refresh: Refresh = False,
    taxonomy: Annotated[
        Text, panelled(_JUDGING, "FILE", "The categories. They are remembered; or none.")
    ] = None,
    topic: Topic = None,
    model: Model = None,
    rescore: Rescore = False,
    workers: Workers = 4,
    delay: Delay = None,
    concurrency: Concurrency = None,
    attempts: Attempts = None,
    backoff: Backoff = None,
    timeout: Timeout = None,
    proxy: Proxy = None,
    ignore_robots: IgnoreRobots = False,
    background: Background = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Fetch the collected links, best first, and record what each one is."""
    workspace = open_workspace(context, db)
    _run_and_report(workspace, partial(workspace.classify, **_arguments(context)), as_json)


def _arguments(context: typer.Context) -> dict[str, Any]:
    """The flags have the names of the verb's arguments."""
    return {name: value for name, value in context.params.items() if name not in ("as_json", "db")}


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
