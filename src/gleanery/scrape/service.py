"""The workspace's operations that scrape a listing or run a recipe, and write the output file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import Notice
from gleanery.core.paths import path_of_file_url, refuse_to_overwrite
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, origin, web_url
from gleanery.fetch.options import (
    Access,
    build_execution,
    check_engine,
    checked_access,
    checked_proxy,
)
from gleanery.files.exporters.formats import resolve_format
from gleanery.jobs.ai_models import check_chosen_model
from gleanery.jobs.kinds import JobKind, JobKinds, lazy_handler
from gleanery.jobs.outcomes import make_outcome
from gleanery.jobs.store import Job, copy_job
from gleanery.scrape import logins
from gleanery.scrape import request as checks
from gleanery.scrape.addresses import list_addresses
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning import drafts
from gleanery.scrape.options import OutputOptions, RunOptions, ScrapeOptions
from gleanery.scrape.recipes import guard, store, webhooks
from gleanery.scrape.recipes.service import get_recipe, import_recipe, list_recipes
from gleanery.scrape.request import KIND, OutputFile, ScrapeRequest
from gleanery.scrape.run.result import Run, deliver, poll_run, run_of
from gleanery.scrape.schemas import RecipeInfo


def scrape(context: WorkspaceContext, options: ScrapeOptions) -> Run:
    """Get every row of the listing at a URL, or in a saved HTML file, into a new dataset.

    A run that gets only some rows returns with `complete` false. One that gets no page raises.
    """
    settings = context.settings.overridden(
        **options.pace, proxy=options.proxy, date_order=options.date_order, model=options.model
    )
    extraction = _extraction(options, settings)
    url, access = _locate(context, options, extraction, settings)
    access = logins.add_login(context, url, access, options)
    check_engine(options.engine, settings, access)
    overrides = checks.checked_overrides(options)
    overrides.prompt = checks.checked_prompt(options.prompt)
    overrides.model, notices = check_chosen_model(settings)
    if overrides.prompt and not overrides.model:
        raise UsageError(Notice("A prompt needs a language model.", "no_model"))
    request = ScrapeRequest(
        url=url,
        base_url=options.base_url and web_url(options.base_url),
        name=checks.checked_name(options.name),
        description=options.description,
        overrides=overrides,
        notices=notices,
        relearn=options.relearn,
        redefine=options.redefine,
        examples=checks.checked_texts("examples", options.examples),
        renames=checks.checked_texts("renames", options.renames),
        extraction=extraction,
        execution=build_execution(settings, obey_robots=not options.ignore_robots),
        access=access,
        output=_output_file(context, options),
    )
    with context.database.read() as connection:
        request = guard.assign_recipe(connection, context.user, request, settings, options)
    check_engine(options.engine, settings, request.access)  # now with the recipe's credentials
    return _start(context, request, options)


def run(context: WorkspaceContext, options: RunOptions) -> Run:
    """Run a recipe again by its stored selectors, mending them if the site has changed.

    `recipe` is a name, an id, or a `.toml` file, which is imported first. The recipe keeps the
    headers, cookies, proxy and user name for later runs; the other options hold for this one.
    """
    output = _output_file(context, options)
    reference, notices = options.recipe, []
    is_toml = context.is_local and str(reference).lower().endswith(".toml")
    if isinstance(reference, Path) or (is_toml and not _names_a_recipe(context, reference)):
        imported = import_recipe(context, reference)
        reference, notices = imported["id"], imported["warnings"]
    with context.database.write() as connection:
        recipe = store.get_row(connection, context.user, reference)
        request = store.make_rerun_request(connection, recipe)
        access, headers, cookies = request.access, options.headers or {}, options.cookies or {}
        if (headers or cookies or options.proxy) and not request.is_file:
            given = checked_access(request.url, headers, cookies, options.proxy)
            access = store.merge_access(access, replace(given, granted=False))
        access = logins.add_login(context, request.url, access, options)
        if access != request.access:
            store.set_columns(connection, recipe.id, access=asdict(access), updated_at=utc_now())
        check_engine(request.overrides.engine, context.settings, access)
    request.access = replace(access, proxy=access.proxy or checked_proxy(context.settings.proxy))
    request.output, request.notices = output, notices
    request.examples = checks.checked_texts("examples", options.examples)
    request.renames = checks.checked_texts("renames", options.renames)
    request.append = checks.checked_switch("append", options.append)
    request.pace = checks.override_pace(request.execution, context.settings, options)
    if options.relearn:  # which is a first scrape under all the recipe's options
        request.recipe_id, request.relearn, request.redefine = None, True, True
        request.overrides = request.overrides.without_model()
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
        overrides=checks.checked_overrides(options),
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
            lazy_handler("gleanery.scrape.run.job:ScrapeJob"),
            run_of,
            deliver=partial(deliver, context),
            again=partial(_copy_for_retry, context),
            local_file=_local_file,
            awaited=poll_run,
        ),
        drafts.KIND: JobKind(drafts.DraftJob, drafts.draft_of),
        webhooks.KIND: JobKind(webhooks.WebhookJob, make_outcome, again=webhooks.resend),
    }


def _locate(
    context: WorkspaceContext, options: ScrapeOptions, wanted: ExtractionConfig, settings: Settings
) -> tuple[str, Access]:
    """The first URL, and the access to all. Only the local user may name a file."""
    headers, cookies = options.headers or {}, options.cookies or {}
    if wanted.urls:
        first, *others = (a.url for a in list_addresses(wanted.urls, wanted.each, wanted.fill))
        url, access = context.parse_url(first, headers, cookies, settings.proxy)
        origins = dict.fromkeys(str(origin(web_url(other))) for other in others)
        return url, replace(access, others=list(origins) if access.granted else [])
    [target] = _targets(options)
    typed = str(target)
    if context.is_local:
        url, access = checks.located(target, headers, cookies, settings.proxy)
    else:
        url, access = context.parse_url(typed, headers, cookies, settings.proxy)
    is_bare_word = is_web(url) and set(typed).isdisjoint(".:/")
    if is_bare_word and _names_a_recipe(context, typed):
        raise UsageError(Notice(f"{typed} is a recipe, not a URL.", "recipe_is_no_url"))
    return url, access


def _targets(options: ScrapeOptions) -> list[str | Path]:
    given = [options.url] if isinstance(options.url, str | Path) else options.url
    if not given:
        raise UsageError("Give at least one URL.")
    return list(dict.fromkeys(given))


def _extraction(options: ScrapeOptions, settings: Settings) -> ExtractionConfig:
    if options.key and options.keep_duplicates:
        raise UsageError("A key is for dropping duplicates, so it cannot go with keeping them.")
    required, targets = checks.names_in(options.required), _targets(options)
    each = checks.checked_each(options.each)
    has_many = len(targets) > 1 or bool(each)
    return checks.extraction_of(
        options,
        replace(options, date_order=settings.date_order),
        urls=[checks.checked_address(str(target)) for target in targets] if has_many else [],
        each=each,
        fill=checks.checked_texts("fill", options.fill),
        columns=checks.names_in(options.fields) or None,
        rules=checks.field_rules(options.types or {}, required, options.defaults or {}),
    )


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
    if not context.is_local:
        request.access = replace(request.access, local_login=None)
    logins.check_password(request.access, options.password, is_queued=options.background)
    arguments = request.model_dump(mode="json")
    outcome: Run = context.launcher.submit(
        KIND, arguments, options.background, options.on_progress, options.password
    )
    return outcome


def _copy_for_retry(context: WorkspaceContext, connection: sa.Connection, job: Job) -> str:
    """A retry that a server was asked for is its user's request, whoever made the first."""
    if not context.is_local:
        access = job.arguments["access"] | {"local_login": None}
        job = replace(job, arguments=job.arguments | {"access": access})
    return copy_job(connection, job)


def _local_file(job: Job) -> str | None:
    request = ScrapeRequest(**job.arguments)
    if request.is_file:
        return request.url
    return request.output.path if request.output else None
