"""The verbs of recipes and their datasets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import Notice
from gleanery.core.paths import expand_path, path_of_file_url, refuse_to_overwrite
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, web_url
from gleanery.datasets import catalog
from gleanery.datasets.changes import DatasetChanges, find_runs_to_compare, warn_of_later_runs
from gleanery.datasets.pairing import scratch_database
from gleanery.fetch.execution import build_execution, check_engine
from gleanery.fetch.options import checked_proxy
from gleanery.files.export import checked_format, destination_for, write_whole
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import model_usage
from gleanery.jobs.runner import Handler
from gleanery.jobs.store import Job, create_job
from gleanery.scrape import request as checks
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning import drafts
from gleanery.scrape.recipe_files.exporter import export_recipe
from gleanery.scrape.recipe_files.importer import import_recipe
from gleanery.scrape.recipe_files.schema import ParsedFile, read_recipe
from gleanery.scrape.recipes import guard, lifecycle, sources, store
from gleanery.scrape.request import KIND, OutputFile, ScrapeRequest
from gleanery.scrape.run import result
from gleanery.scrape.run.checkpoint import Delivery
from gleanery.scrape.run.result import Run, ScrapeProgress, run_of
from gleanery.workspace.base import Json
from gleanery.workspace.exporting import Exporting
from gleanery.workspace.jobs import JobKind, Jobs

OnProgress = Callable[[ScrapeProgress], None]


class Scraping(Exporting, Jobs):
    def scrape(
        self,
        url: str | Path,
        *,
        output: str | Path | None = None,
        format: str | None = None,
        displayed: bool = False,
        name: str | None = None,
        description: str | None = None,
        pages: int | None = None,
        items: int | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        date_field: str | None = None,
        fields: str | Sequence[str] | None = None,
        types: Mapping[str, str] | None = None,
        required: str | Sequence[str] | None = None,
        defaults: Mapping[str, str | float] | None = None,
        date_order: str | None = None,
        key: str | Sequence[str] | None = None,
        keep_duplicates: bool = False,
        ignore_total: bool = False,
        raw: bool = False,
        details: bool = False,
        item_selector: str | None = None,
        next_selector: str | None = None,
        engine: str | None = None,
        relearn: bool = False,
        redefine: bool = False,
        base_url: str | None = None,
        model: str | None = None,
        prompt: str | None = None,
        delay: int | None = None,
        concurrency: int | None = None,
        attempts: int | None = None,
        backoff: int | None = None,
        timeout: int | None = None,
        headers: Mapping[str, str] | None = None,
        cookies: Mapping[str, str] | None = None,
        proxy: str | None = None,
        ignore_robots: bool = False,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Get every row of the listing at a URL, or in a saved HTML file, into a new dataset.

        The arguments are the flags of `gleanery scrape`; times are in milliseconds. A run that
        gets only some rows returns with `complete` false. One that gets no page raises.
        """
        pace = {
            "delay": delay,
            "concurrency": concurrency,
            "attempts": attempts,
            "backoff": backoff,
            "timeout": timeout,
        }
        settings = self._settings.overridden(
            **pace, proxy=proxy, date_order=date_order, model=model
        )
        locate = checks.located if self._is_local else self._named
        address, access = locate(url, headers or {}, cookies or {}, settings.proxy)  # type: ignore[arg-type]
        is_bare_word = is_web(address) and set(str(url)).isdisjoint(".:/")
        if is_bare_word and self._names_a_recipe(str(url)):
            raise UsageError(Notice(f"{url} is a recipe, not a URL.", "recipe_is_no_url"))
        check_engine(engine, settings, access)
        chosen = checks.checked_overrides(item_selector, next_selector, engine)
        overrides, notices = checks.with_model(chosen, prompt, settings)
        if key and keep_duplicates:
            raise UsageError("A key is for dropping duplicates, so it cannot go with keeping them.")
        request = ScrapeRequest(
            url=address,
            base_url=base_url and web_url(base_url),
            name=checks.checked_name(name),
            description=description,
            overrides=overrides,
            notices=notices,
            relearn=relearn,
            redefine=redefine,
            extraction=ExtractionConfig(
                page_count=check_count("pages", pages),
                item_count=check_count("items", items),
                date_range=checks.date_range(since, until, date_field),
                columns=checks.names_in(fields) or None,
                rules=checks.field_rules(types or {}, checks.names_in(required), defaults or {}),
                date_order=settings.date_order,
                include_raw_content=raw,
                details=details,
                check_total=not ignore_total,
                deduplicate=not keep_duplicates,
                deduplicate_field=checks.joined_key(key),
            ),
            execution=build_execution(settings, obey_robots=not ignore_robots),
            access=access,
        )
        request.output = self._output(output, format, displayed)
        with self._database.read() as connection:
            request = guard.assign_recipe(connection, self._user, request, settings, pace, proxy)
        check_engine(engine, settings, request.access)
        return self._scrape(request, background, on_progress)

    def run(
        self,
        recipe: str | Path,
        *,
        output: str | Path | None = None,
        format: str | None = None,
        displayed: bool = False,
        append: bool | None = None,
        relearn: bool = False,
        delay: int | None = None,
        concurrency: int | None = None,
        attempts: int | None = None,
        backoff: int | None = None,
        timeout: int | None = None,
        headers: Mapping[str, str] | None = None,
        cookies: Mapping[str, str] | None = None,
        proxy: str | None = None,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Run a recipe again by its stored selectors, mending them if the site has changed.

        `recipe` is a name, an id, or a `.toml` file, which is imported first. The recipe keeps
        the headers, cookies and proxy for later runs; the other options hold for this one.
        """
        destination, notices = self._output(output, format, displayed), []
        if isinstance(recipe, Path) or self._names_a_file(recipe):
            imported = self.import_recipe(recipe)
            recipe, notices = imported["id"], imported["warnings"]
        with self._database.write() as connection:
            request = lifecycle.make_rerun_request(connection, self._user, str(recipe))
            access = lifecycle.renew_access(
                connection, request, headers or {}, cookies or {}, proxy
            )
            check_engine(request.overrides.engine, self._settings, access)
        request.access = replace(access, proxy=access.proxy or checked_proxy(self._settings.proxy))
        request.output, request.notices = destination, notices
        request.append = checks.checked_switch("append", append)
        request.pace = lifecycle.override_pace(
            request.execution,
            self._settings,
            delay=delay,
            concurrency=concurrency,
            attempts=attempts,
            backoff=backoff,
            timeout=timeout,
        )
        return self._scrape(
            lifecycle.to_relearn_request(request) if relearn else request, background, on_progress
        )

    def changes(
        self,
        recipe: str,
        *,
        before: str | None = None,
        after: str | None = None,
        key: str | Sequence[str] | None = None,
    ) -> Json:
        """The rows `added`, `changed` and `removed` between two datasets, given by id.

        By default those are the recipe's active dataset and the complete one before it.
        """
        with self.stream_changes(recipe, before=before, after=after, key=key) as changes:
            return changes.as_json()

    @contextmanager
    def stream_changes(
        self,
        recipe: str,
        *,
        before: str | None = None,
        after: str | None = None,
        key: str | Sequence[str] | None = None,
    ) -> Iterator[DatasetChanges]:
        """As `changes`, for more of them than fit in memory. Read them within the `with` block."""
        with scratch_database() as scratch:
            changes = DatasetChanges(scratch)
            with self._database.read(at_one_moment=True) as connection:
                found = store.find_recipe(connection, self._user, recipe)
                pair = find_runs_to_compare(connection, self._user, found, before, after)
                changes.find(connection, *pair, tuple(checks.names_in(key)))
            changes.summary["warnings"][:0] = warn_of_later_runs(found, pair[1])
            yield changes

    def update_recipe(
        self,
        recipe: str,
        *,
        status: str | None = None,
        append: bool | None = None,
        keep: int | str | None = None,
    ) -> Json:
        """Set a recipe's status, whether its runs append, or how many datasets (or "all") stay."""
        with self._database.write() as connection:
            lifecycle.update_recipe(connection, self._user, recipe, status, append, keep)
        if keep is not None:
            self._database.reclaim_space()
        return self.recipe(recipe)

    def delete_recipe(self, recipe: str) -> int:
        """Delete a recipe and its datasets, and return how many datasets those were."""
        with self._database.write() as connection:
            deleted = lifecycle.delete_recipe(connection, self._user, recipe)
        self._database.reclaim_space()
        return deleted

    def export_recipe(self, recipe: str, output: str | Path | None = None) -> str:
        """The recipe as TOML, which is also written to `output`. It holds no headers or cookies."""
        with self._database.read() as connection:
            text = export_recipe(connection, self._user, recipe)
        if output is not None:
            write_whole(self._writable(output), lambda path: path.write_bytes(text.encode()))
        return text

    def import_recipe(self, path: str | Path, *, name: str | None = None) -> Json:
        """Make the recipe that a TOML file describes, or bring the one of its name up to date."""
        return self._imported(read_recipe(expand_path(path)), name)

    def usage(self, job_id: str | None = None) -> Json:
        """The calls, tokens and money that language models have used, for one job or for all."""
        return model_usage(self._database, self._settings, self._user, job_id)

    def sources(self) -> list[Json]:
        with self._database.read() as connection:
            return sources.list_sources(connection, self._user)

    def source(self, source: str) -> Json:
        """A Source by id, by URL or by the name of a recipe that uses it, with its sample."""
        with self._database.read() as connection:
            return sources.find_source(connection, self._user, source)

    def recipes(self) -> list[Json]:
        with self._database.read() as connection:
            return store.list_recipes(connection, self._user)

    def recipe(self, recipe: str) -> Json:
        with self._database.read() as connection:
            return store.find_recipe(connection, self._user, recipe)

    def datasets(self, recipe: str | None = None) -> list[Json]:
        """All datasets, or those of one recipe, newest first."""
        recipe_id = None if recipe is None else self.recipe(recipe)["id"]
        with self._database.read() as connection:
            return catalog.list_datasets(connection, self._user, recipe_id)

    def dataset(self, dataset: str) -> Json:
        """A dataset by id. A recipe's name or id stands for its active dataset."""
        with self._database.read() as connection:
            return catalog.find_dataset(connection, self._user, dataset)

    def _imported(self, written: ParsedFile, name: str | None) -> Json:
        with self._database.write() as connection:
            recipe_id, notices = import_recipe(
                connection, self._user, written, self._settings, name
            )
        return self.recipe(recipe_id) | {"warnings": notices}

    def _names_a_file(self, reference: str) -> bool:
        is_toml = reference.lower().endswith(".toml")
        return self._is_local and is_toml and not self._names_a_recipe(reference)

    def _names_a_recipe(self, reference: str) -> bool:
        return any(recipe["name"] == reference for recipe in self.recipes())

    def _output(
        self, output: str | Path | None, format: str | None, displayed: bool
    ) -> OutputFile | None:
        if output is None:
            return None
        path = self._writable(output)
        return OutputFile(path=str(path), format=checked_format(path, format), displayed=displayed)

    def _scrape(
        self, request: ScrapeRequest, background: bool, on_progress: OnProgress | None
    ) -> Run:
        if request.output and request.is_file:
            refuse_to_overwrite(Path(request.output.path), path_of_file_url(request.url))
        arguments = request.model_dump(mode="json")
        job_id = create_job(self._database, self._user, KIND, arguments)
        run: Run = self._start(job_id, background, on_progress)
        return run

    def _job_kinds(self) -> dict[str, JobKind]:
        kind = JobKind(
            _scrape_job, run_of, self._written, local_file=_file_of, awaited=result.poll_run
        )
        return super()._job_kinds() | {
            KIND: kind,
            drafts.KIND: JobKind(drafts.DraftJob, drafts.draft_of),
        }

    def _written(self, job: Job) -> Run:
        run, request = run_of(job), ScrapeRequest(**job.arguments)
        if request.output is None:
            return run
        try:
            done = self._write_output(run, request.output)
        except GleaneryError as error:
            self._record_delivery(job, Delivery(error=str(error)))
            raise
        self._record_delivery(job, done)
        return result.delivered_run(job, done)

    def _write_output(self, run: Run, output: OutputFile) -> Delivery:
        asked = Path(output.path)
        if not (run.dataset_id and (run.items or run.complete)):
            return Delivery()
        with self._database.read() as connection:
            if result.was_written_later(connection, run, output):
                why = "a later run has written it since"
                return Delivery(warnings=[f"{asked} is left as it was: {why}."])
        path, notes = destination_for(asked, complete=run.complete)
        table = self._table(run.dataset_id, output.displayed, None, None)
        return Delivery(output=str(path), warnings=notes + self._write(table, path, output.format))

    def _record_delivery(self, job: Job, done: Delivery) -> None:
        with self._database.write() as connection:
            result.record_delivery(connection, job, done)


def _scrape_job(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.scrape.run.job import ScrapeJob  # only a job needs its readers

    check_engine(ScrapeRequest(**lease.job.arguments).overrides.engine, settings)
    return ScrapeJob(lease, settings, report)


def _file_of(job: Job) -> str | None:
    request = ScrapeRequest(**job.arguments)
    return request.url if request.is_file else request.output.path if request.output else None
