"""Tells how a run came out."""

import shlex
import sys
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from gleanery.cli import screen
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.recipes.outcome import Run
    from gleanery.workspace import Workspace

_PAGING = {
    "next_link": " by its next link",
    "numbered_pages": " by its page numbers",
    "load_more_button": " by its load-more button",
    "infinite_scroll": " by scrolling",
    "spa": " by its scripted pager",
}
_STOPS = {
    "page_limit": "stopped at your limit of pages",
    "item_limit": "stopped at your limit of items",
    "date_range": "stopped beyond your date range",
    "end_of_file": "the whole file",
}


def run_json(run: "Run") -> dict[str, Any]:
    return asdict(run) | {"complete": run.complete}


def report_run(workspace: "Workspace", run: "Run", *, preview: bool) -> None:
    """A preview on a terminal, then the warnings and one line on what was found."""
    fields = workspace.dataset(run.dataset_id)["schema"]["fields"] if run.dataset_id else []
    if preview and run.dataset_id and run.items and sys.stderr.isatty():
        rows = list(islice(workspace.rows(run.dataset_id), screen.PREVIEW_ROWS))
        screen.print_preview(fields, rows, as_data=False)
        screen.say("")
    for warning in run.warnings:
        screen.warn(warning)
    if run.dataset_id is None:
        return
    found = (
        f"{counted(run.items, 'row')} and {counted(len(fields), 'column')} from "
        f"{counted(run.pages, 'page')}{_PAGING.get(run.strategy or '', '') * (run.pages > 1)}"
    )
    if run.complete:
        screen.say(
            f"{found}; {_STOPS.get(run.stop_reason, 'the listing ended')}.", "green", "Complete: "
        )
    else:
        screen.say(f"{found}; {run.stop_reason.replace('_', ' ')}.", "red", "Incomplete: ")
    reference = run.recipe_name if run.complete else run.dataset_id
    if run.output:
        screen.say(f"Written to {run.output}, and kept as {run.dataset_id} of {run.recipe_name}.")
    elif sys.stdout.isatty():
        screen.say(f"To write a file: gleanery export {shlex.quote(str(reference))} -o rows.csv")
