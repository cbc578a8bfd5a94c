"""`gleanery doctor`."""

import typer

from gleanery.cli import screen
from gleanery.cli.options import FAILED, AsJson, Db
from gleanery.core.urls.secrets import without_secrets
from gleanery.core.version import VERSION


def doctor(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """Say what is set up (database, browser, models), and how to get the rest."""
    from gleanery.functions.checkup import findings

    found = [f._replace(detail=without_secrets(f.detail)) for f in findings(db or context.obj)]
    if as_json:
        screen.print_json({"version": VERSION, "parts": [one._asdict() for one in found]})
    else:
        screen.print_table(["part", "state", "detail"], found)
    raise typer.Exit(FAILED if any(one.state == "broken" for one in found) else 0)
