"""`gleanery worker` and `gleanery schedule`."""

from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.logs import show_log
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.cli.seeing_through import note_if_no_worker
from gleanery.core.errors import UsageError

commands = typer.Typer()


@commands.command()
def worker(
    context: typer.Context,
    concurrency: Annotated[int, typer.Option(metavar="N", help="Jobs run at once.")] = 8,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit once no job is left.")
    ] = False,
    db: Db = None,
) -> None:
    """Run queued and scheduled jobs, until Ctrl-C."""
    show_log()
    open_workspace(context, db).work(concurrency=concurrency, until_idle=until_idle)


@commands.command(context_settings={"allow_extra_args": True})
def schedule(
    context: typer.Context,
    recipe: Annotated[
        str | None, typer.Argument(help="Its name or id. Without it, a list.")
    ] = None,
    cron: Annotated[
        str | None, typer.Argument(help='When, as "0 9 * * *" or @daily; or none.')
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="As Europe/Berlin. At first, UTC.")
    ] = None,
    enabled: Annotated[
        bool | None, typer.Option("--on/--off", help="Switch it.", show_default=False)
    ] = None,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Called on changes or failure; or none.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Have workers run a recipe at set times."""
    if context.args:
        raise UsageError('Put the cron expression in quotes, as "0 9 * * *".')
    workspace = open_workspace(context, db)
    if recipe is not None:
        found = [
            workspace.schedule(recipe, cron, timezone=timezone, enabled=enabled, webhook=webhook)
        ]
    elif (timezone, enabled, webhook) != (None, None, None):
        raise UsageError("Name the recipe.")
    else:
        found = [one for one in workspace.recipes() if one["schedule"] or one["webhook"]]
    if as_json:
        screen.print_json(found[0] if recipe else {"items": found, "total": len(found)})
    elif found:
        screen.print_table(("recipe", "cron", "time zone", "next run", "webhook"), map(_row, found))
    else:
        screen.say('No recipe has a schedule. Try: gleanery schedule RECIPE "0 9 * * *"')
    if any(one["schedule"] and one["schedule"]["enabled"] for one in found):
        note_if_no_worker(workspace)


def _row(recipe: dict[str, Any]) -> list[str | None]:
    plan = recipe["schedule"] or {"cron": "none", "timezone": None, "next_run": None}
    following = (plan["next_run"] or "off") if recipe["status"] == "active" else recipe["status"]
    return [recipe["name"], plan["cron"], plan["timezone"], following, recipe["webhook"]]
