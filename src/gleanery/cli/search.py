"""`gleanery search`."""

from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import INCOMPLETE, AsJson, Db, Where, open_workspace
from gleanery.core.errors import UsageError


def search(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(metavar="[DATASET] QUERY", help="With no dataset, everything is searched."),
    ],
    golden: Annotated[
        str | None, typer.Option(metavar="TYPE", help="Search golden records: a type, or all.")
    ] = None,
    where: Where = None,
    mode: Annotated[
        str, typer.Option("--mode", metavar="MODE", help="hybrid, meaning or keywords.")
    ] = "hybrid",
    limit: Annotated[int, typer.Option(metavar="N", help="How many hits.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", help="Pass over the first N.")] = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Find rows or golden records, by meaning and by keywords."""
    if len(words) > 2:
        raise UsageError('Put the query in quotes: gleanery search DATASET "ships at sea"')
    workspace = open_workspace(context, db)
    if len(words) == 1 and not golden and words[0] in (d["name"] for d in workspace.datasets()):
        screen.say(f"Searching everything for {words[0]!r}. To search that dataset, add a query.")
    with screen.progress_bar("Searching") as on_progress:
        found = workspace.search(
            words[-1],
            words[0] if len(words) == 2 else None,
            golden=golden,
            where=where,
            mode=mode,
            limit=limit,
            offset=offset,
            on_progress=on_progress,
        )
    if as_json:
        screen.print_json(found)
    elif found["items"]:
        screen.print_table(("similarity", "row", "source_url"), map(_shown, found["items"]))
    else:
        screen.say("Nothing was found.")
    for warning in found["warnings"]:
        screen.warn(warning)
    raise typer.Exit(0 if found["complete"] else INCOMPLETE)


def _shown(hit: dict[str, Any]) -> tuple[str, str, str]:
    cells = (cell if isinstance(cell, list) else [cell] for cell in hit["extracted_data"].values())
    texts = (str(value) for cell in cells for value in cell if value is not None)
    row = " · ".join(text for text in texts if not text.startswith(("http://", "https://")))
    return f"{hit['similarity']:.2f}", row[:120], hit["source_url"]
