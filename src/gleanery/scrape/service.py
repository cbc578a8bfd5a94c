"""The workspace's operations that scrape a listing or run a recipe, and write the output file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gleanery.context import WorkspaceContext
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import Notice
from gleanery.core.paths import path_of_file_url, refuse_to_overwrite
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, web_url
from gleanery.datasets.service import open_table
from gleanery.fetch.execution import build_execution, check_engine
from gleanery.fetch.options import Access, checked_proxy
from gleanery.files.exporters.formats import choose_destination, resolve_format
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import make_outcome
from gleanery.jobs.store import Job
from gleanery.scrape import request as checks
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning import drafts
from gleanery.scrape.options import OutputOptions, RunOptions, ScrapeOptions
from gleanery.scrape.recipes import guard, lifecycle, webhooks
from gleanery.scrape.recipes.service import get_recipe, import_recipe, list_recipes
from gleanery.scrape.request import KIND, OutputFile, ScrapeRequest
from gleanery.scrape.run import result
from gleanery.scrape.run.checkpoint import Delivery
from gleanery.scrape.run.result import Run, ScrapeProgress, run_of
from gleanery.scrape.schemas import RecipeInfo


def scrape(context: WorkspaceContext, options: ScrapeOptions) -> Run:
    """Get every row of the listing at a URL, or in a saved HTML file, into a new dataset.

    A run that gets only some rows returns with `complete` false. One that gets no page raises.
    """
    settings = context.settings.overridden(
        **options.pace, proxy=options.proxy, date_order=options.date_order, model=options.model
    )
    url, access = _locate(context, options, settings)
    check_engine(options.engine, settings, access)
    chosen = checks.checked_overrides(options.item_selector, options.next_selector, options.engine)
    overrides, notices = checks.with_model(chosen, options.prompt, settings)
    request = ScrapeRequest(
        url=url,
        base_url=options.base_url and web_url(options.base_url),
        name=checks.checked_name(options.name),
        description=options.description,
        overrides=overrides,
        notices=notices,
        relearn=options.relearn,
        redefine=options.redefine,
        extraction=_extraction(options, settings),
        execution=build_execution(settings, obey_robots=not options.ignore_robots),
        access=access,
        output=_output_file(context, options),
    )
    with context.database.read() as connection:
        request = guard.assign_recipe(
            connection, context.user, request, settings, options.pace, options.proxy
        )
    check_engine(options.engine, settings, request.access)  # now with the recipe's credentials
    return _start(context, request, options)


def run(context: WorkspaceContext, options: RunOptions) -> Run:
    """Run a recipe again by its stored selectors, mending them if the site has changed.

    `recipe` is a name, an id, or a `.toml` file, which is imported first. The recipe keeps the
    headers, cookies and proxy for later runs; the other options hold for this one.
    """
    output = _output_file(context, options)
    reference, notices = options.recipe, []
    if isinstance(reference, Path) or _names_a_file(context, reference):
        imported = import_recipe(context, reference)
        reference, notices = imported["id"], imported["warnings"]
    with context.database.write() as connection:
        request = lifecycle.make_rerun_request(connection, context.user, reference)
        access = lifecycle.renew_access(
            connection, request, options.headers or {}, options.cookies or {}, options.proxy
        )
        check_engine(request.overrides.engine, context.settings, access)
    request.access = replace(access, proxy=access.proxy or checked_proxy(context.settings.proxy))
    request.output, request.notices = output, notices
    request.append = checks.checked_switch("append", options.append)
    request.pace = lifecycle.override_pace(request.execution, context.settings, **options.pace)
    if options.relearn:
        request = lifecycle.to_relearn_request(request)
    return _start(context, request, options)


def analyse(context: WorkspaceContext, options: ScrapeOptions) -> drafts.RecipeDraft:
    """Find a listing's rows and paging, and save no recipe yet.

    Only the options for finding the list and for fetching it apply. `adopt` takes the others.
    """
    settings = context.settings.overridden(**options.pace)
    url, access = context.parse_url(
        str(options.url), options.headers, options.cookies, settings.proxy
    )
    check_engine(options.engine, settings, access)
    request = ScrapeRequest(
        url=url,
        overrides=checks.checked_overrides(
            options.item_selector, options.next_selector, options.engine
        ),
        extraction=ExtractionConfig(date_order=settings.date_order),
        execution=build_execution(settings, obey_robots=True),
        access=access,
    )
    arguments = request.model_dump(mode="json")
    draft: drafts.RecipeDraft = context.launcher.submit(drafts.KIND, arguments, options.background)
    return draft


def adopt(
    context: WorkspaceContext,
    analysis: str,
    *,
    name: str | None = None,
    fields: Sequence[str] | None = None,
    renames: Mapping[str, str] | None = None,
    types: Mapping[str, str] | None = None,
    pages: int | None = None,
    items: int | None = None,
    details: bool = False,
) -> RecipeInfo:
    """Save the job of an analysis as a recipe. Fields go by the names that the analysis gave."""
    extraction = ExtractionConfig(
        page_count=check_count("pages", pages),
        item_count=check_count("items", items),
        columns=list(dict.fromkeys(fields or ())) or None,
        rules=checks.field_rules(types or {}, (), {}),
        date_order=context.settings.date_order,
        details=details,
    )
    job, name = context.launcher.get(analysis), checks.checked_name(name)
    with context.database.write() as connection:
        recipe_id = drafts.save_draft(connection, job, name, renames or {}, extraction)
    return get_recipe(context, recipe_id)


def job_kinds(context: WorkspaceContext) -> JobKinds:
    return {
        KIND: JobKind(
            _make_handler,
            run_of,
            deliver=partial(_deliver, context),
            local_file=_local_file,
            awaited=result.poll_run,
        ),
        drafts.KIND: JobKind(drafts.DraftJob, drafts.draft_of),
        webhooks.KIND: JobKind(webhooks.WebhookJob, make_outcome, again=webhooks.resend),
    }


def _locate(
    context: WorkspaceContext, options: ScrapeOptions, settings: Settings
) -> tuple[str, Access]:
    """The listing's URL, and the access to it. Only the local user may name a file."""
    typed, headers, cookies = str(options.url), options.headers or {}, options.cookies or {}
    if context.is_local:
        url, access = checks.located(options.url, headers, cookies, settings.proxy)
    else:
        url, access = context.parse_url(typed, headers, cookies, settings.proxy)
    is_bare_word = is_web(url) and set(typed).isdisjoint(".:/")
    if is_bare_word and _names_a_recipe(context, typed):
        raise UsageError(Notice(f"{typed} is a recipe, not a URL.", "recipe_is_no_url"))
    return url, access


def _extraction(options: ScrapeOptions, settings: Settings) -> ExtractionConfig:
    if options.key and options.keep_duplicates:
        raise UsageError("A key is for dropping duplicates, so it cannot go with keeping them.")
    required = checks.names_in(options.required)
    return checks.extraction_of(
        options,
        replace(options, date_order=settings.date_order),
        columns=checks.names_in(options.fields) or None,
        rules=checks.field_rules(options.types or {}, required, options.defaults or {}),
    )


def _names_a_file(context: WorkspaceContext, reference: str) -> bool:
    is_toml = reference.lower().endswith(".toml")
    return context.is_local and is_toml and not _names_a_recipe(context, reference)


def _names_a_recipe(context: WorkspaceContext, reference: str) -> bool:
    return any(recipe["name"] == reference for recipe in list_recipes(context))


def _output_file(context: WorkspaceContext, options: OutputOptions) -> OutputFile | None:
    if options.output is None:
        return None
    path = context.database.output_path(options.output)
    format = resolve_format(path, options.format)
    return OutputFile(path=str(path), format=format, displayed=options.displayed)


def _start(
    context: WorkspaceContext, request: ScrapeRequest, options: ScrapeOptions | RunOptions
) -> Run:
    if request.output and request.is_file:
        refuse_to_overwrite(Path(request.output.path), path_of_file_url(request.url))
    arguments = request.model_dump(mode="json")
    outcome: Run = context.launcher.submit(KIND, arguments, options.background, options.on_progress)
    return outcome


def _make_handler(
    lease: Lease, settings: Settings, report: Callable[[ScrapeProgress], None]
) -> Handler:
    from gleanery.scrape.run.job import ScrapeJob  # the readers are slow to import

    check_engine(ScrapeRequest(**lease.job.arguments).overrides.engine, settings)
    return ScrapeJob(lease, settings, report)


def _local_file(job: Job) -> str | None:
    request = ScrapeRequest(**job.arguments)
    if request.is_file:
        return request.url
    return request.output.path if request.output else None


def _deliver(context: WorkspaceContext, job: Job) -> Run:
    """Write the job's output file, and record how that went for whoever waits for the job."""
    outcome, output = run_of(job), ScrapeRequest(**job.arguments).output
    if output is None:
        return outcome
    try:
        delivery = _write_output(context, outcome, output)
    except GleaneryError as error:
        _record_delivery(context, job, Delivery(error=str(error)))
        raise
    _record_delivery(context, job, delivery)
    return result.delivered_run(job, delivery)


def _write_output(context: WorkspaceContext, outcome: Run, output: OutputFile) -> Delivery:
    if not (outcome.dataset_id and (outcome.items or outcome.complete)):
        return Delivery()
    with context.database.read() as connection:
        if result.was_written_later(connection, outcome, output):
            warning = f"{output.path} is left as it was: a later run has written it since."
            return Delivery(warnings=[warning])
    path, warnings = choose_destination(Path(output.path), complete=outcome.complete)
    table = open_table(context, outcome.dataset_id, output.displayed)
    warnings += context.write_table(table, path, output.format)
    return Delivery(output=str(path), warnings=warnings)


def _record_delivery(context: WorkspaceContext, job: Job, delivery: Delivery) -> None:
    with context.database.write() as connection:
        result.record_delivery(connection, job, delivery)
