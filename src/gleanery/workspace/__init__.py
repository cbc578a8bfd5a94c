"""The Workspace: the one object through which Python, the CLI and the server do everything.

It holds no logic. To add a method, write a function in the feature's package whose first parameter
is the `WorkspaceContext`, and name it here.
"""

import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Self

from gleanery.collect import service as collect_service
from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.context import WorkspaceContext
from gleanery.core.records import ResultPage
from gleanery.core.settings import load_settings
from gleanery.crawl import service as crawl_service
from gleanery.crawl.options import CrawlOptions, ExtractOptions
from gleanery.curate import entity_queries, type_changes, type_store
from gleanery.curate.golden import records as golden_store
from gleanery.curate.imports import importer
from gleanery.curate.review import additions, golden_edits, history
from gleanery.curate.review import entities as entity_review
from gleanery.curate.review import pairs as pair_review
from gleanery.curate.similarity import links as link_store
from gleanery.curate.similarity import service as similarity_service
from gleanery.datasets import service as dataset_service
from gleanery.jobs.ai_models import UsageInfo
from gleanery.jobs.kinds import JobKind, JobKinds
from gleanery.jobs.outcomes import OnProgress, SimpleProgress, make_outcome
from gleanery.jobs.store import JobInfo, JobLogLine, list_workers
from gleanery.publishing import links as publication_store
from gleanery.reading import service as reading_service
from gleanery.reading.options import PageOptions
from gleanery.scrape import logins as login_service
from gleanery.scrape import service as scrape_service
from gleanery.scrape.options import RunOptions, ScrapeOptions
from gleanery.scrape.recipes import service as recipe_service
from gleanery.search import service as search_service
from gleanery.store import tokens as token_store
from gleanery.store.backup import back_up_workspace, copy_workspace
from gleanery.store.database import Database
from gleanery.store.tokens import NewToken, TokenInfo
from gleanery.workspace.methods import method, method_with_options


def job_kinds(context: WorkspaceContext) -> JobKinds:
    """The registry of job kinds. `jobs/kinds.py` says what a kind must provide."""
    return {
        **scrape_service.job_kinds(context),  # scrape, analyse, webhook
        **collect_service.job_kinds(context),  # collect, classify
        **crawl_service.job_kinds(context),  # crawl, extract
        **similarity_service.job_kinds(context),  # similarity
        **search_service.job_kinds(context),  # embed
        "import": JobKind(None, make_outcome, is_shared=True),
    }


class Workspace:
    """Holds recipes, datasets, links, entities and jobs. Get one from `Workspace.open`."""

    def __init__(self, context: WorkspaceContext) -> None:
        self._context = context
        self._database = context.database

    @classmethod
    def open(cls, path_or_url: str | Path | None = None) -> Self:
        """Open a SQLite file or a `postgresql://` URL, making or upgrading it as needed."""
        settings = load_settings()
        context = WorkspaceContext(Database(path_or_url or settings.db), settings, job_kinds)
        pair_review.apply_votes_setting(context)
        return cls(context)

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workspace {self._database.name}>"

    # Scraping and recipes
    scrape = method_with_options(scrape_service.scrape, ScrapeOptions)
    run = method_with_options(scrape_service.run, RunOptions)
    recipes = method(recipe_service.list_recipes)
    recipe = method(recipe_service.get_recipe)
    update_recipe = method(recipe_service.update_recipe)
    delete_recipe = method(recipe_service.delete_recipe)
    export_recipe = method(recipe_service.export_recipe)
    import_recipe = method(recipe_service.import_recipe)
    schedule = method(recipe_service.schedule)
    sources = method(recipe_service.list_sources)
    source = method(recipe_service.get_source)
    changes = method(recipe_service.get_changes)
    stream_changes = method(recipe_service.stream_changes)
    datasets = method(recipe_service.list_datasets)
    login = method(login_service.open_login_window)
    logins = method(login_service.list_logins)
    forget_login = method(login_service.forget_login)

    # Datasets and search
    dataset = method(dataset_service.get_dataset)
    items = method(dataset_service.list_items)
    item = method(dataset_service.get_item)
    columns = method(dataset_service.list_columns)
    rows = method(dataset_service.iterate_rows)
    export = method(dataset_service.export_dataset)
    to_pandas = method(dataset_service.to_pandas)
    to_polars = method(dataset_service.to_polars)
    search = method(search_service.search)
    embed = method(search_service.embed)

    # The reading list
    add = method(collect_service.add_urls)
    remove = method(collect_service.remove_urls)
    collect = method_with_options(collect_service.collect, CollectOptions)
    classify = method_with_options(collect_service.classify, ClassifyOptions)
    links = method(collect_service.list_links)
    export_links = method(collect_service.export_links)
    collect_status = method(collect_service.get_status)

    # One page, and crawls
    read = method_with_options(reading_service.read, PageOptions)
    crawl = method_with_options(crawl_service.crawl, CrawlOptions)
    extract = method_with_options(crawl_service.extract, ExtractOptions)
    retry_crawl = method(crawl_service.retry_crawl)
    delete_crawl = method(crawl_service.delete_crawl)
    crawls = method(crawl_service.list_crawls)
    crawl_pages = method(crawl_service.list_urls)
    page = method(crawl_service.get_page)
    read_crawl = method(crawl_service.read_crawl)
    export_crawl = method(crawl_service.export_crawl)

    # Entity types and imports
    types = method(type_store.list_types)
    add_type = method(type_changes.add_type)
    export_type = method(type_store.export_type)
    import_file = method(importer.import_file)
    import_dataset = method(importer.import_dataset)

    # Review
    entities = method(entity_queries.list_entities)
    entity = method(entity_queries.get_entity)
    review_pages = method(entity_queries.list_pages)
    add_entity = method(additions.add_entity)
    edit = method(entity_review.edit)
    approve = method(entity_review.approve)
    reject = method(entity_review.reject)
    reopen = method(entity_review.reopen)
    review_rules = method(entity_review.list_rules)
    add_review_rule = method(entity_review.add_rule)
    delete_review_rule = method(entity_review.delete_rule)
    audit = method(history.list_actions)
    undo = method(history.undo)

    # Duplicates
    find_duplicates = method(similarity_service.find_duplicates)
    pairs = method(link_store.list_pairs)
    pair = method(link_store.get_pair)
    merge = method(pair_review.merge)
    merge_above = method(pair_review.merge_above)
    dismiss = method(pair_review.dismiss)
    reopen_pairs = method(pair_review.reopen_pairs)
    votes_needed = method(pair_review.get_votes_needed)
    set_votes_needed = method(pair_review.set_votes_needed)

    # Golden records
    golden_records = method(golden_store.list_records)
    golden_record = method(golden_store.get_record)
    preview = method(golden_edits.preview)
    commit = method(golden_edits.commit)
    choose = method(golden_edits.choose)
    add_to_golden = method(golden_edits.add_sources)
    split = method(golden_edits.split)
    export_golden = method(golden_store.export_records)

    # Secret links
    create_publication = method(publication_store.create_publication)
    publications = method(publication_store.list_publications)
    revoke_publication = method(publication_store.revoke_publication)

    # Jobs. The packages from here on lie below the context, so they are called directly.

    def jobs(
        self, *, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> ResultPage[JobInfo]:
        """Jobs with their progress, the newest first."""
        return self._context.launcher.list_jobs(status, limit, offset)

    def job(self, job_id: str) -> JobInfo:
        return self._context.launcher.describe(job_id)

    def job_log(self, job_id: str) -> list[JobLogLine]:
        return self._context.launcher.read_log(job_id)

    def wait(self, job_id: str, *, timeout: float | None = None) -> Any:
        """The job's outcome once it has ended, or as it stands after `timeout` seconds.

        It waits for the job's output file too, and raises if that could not be written.
        """
        return self._context.launcher.wait(job_id, timeout)

    def cancel(self, job_id: str) -> JobInfo:
        """End a job, keeping what it has stored. One that is running ends within seconds."""
        return self._context.launcher.cancel(job_id)

    def retry(
        self,
        job_id: str,
        *,
        background: bool | None = None,
        on_progress: OnProgress | None = None,
        password: str | None = None,
    ) -> Any:
        """Try a job that has ended again. By default it runs where it ran before."""
        return self._context.launcher.retry(job_id, background, on_progress, password)

    def resume(
        self,
        job_id: str | None = None,
        *,
        background: bool = False,
        on_progress: OnProgress | None = None,
        password: str | None = None,
    ) -> list[Any]:
        """Go on with one interrupted job, or with all that no live process is running.

        Each gives what the verb that started it would have: a `Run`, a `Crawl` and so on.
        """
        return self._context.launcher.resume(job_id, background, on_progress, password)

    def work(
        self, *, concurrency: int = 8, until_idle: bool = False, stop: threading.Event | None = None
    ) -> None:
        """Be a worker: run every user's queued and scheduled jobs, until Ctrl-C or `stop`."""
        from gleanery.jobs.worker import Worker  # DBOS is slow to import

        context, start_due = self._context, partial(recipe_service.start_due_runs, self._context)
        worker = Worker(self._database, context.settings, context.job_kinds_for, start_due, stop)
        worker.run(concurrency, until_idle=until_idle)

    def workers(self) -> list[str]:
        """The live workers, each as its process id and its machine."""
        return list_workers(self._database)

    def usage(self, job_id: str | None = None) -> UsageInfo:
        """The calls, tokens and money that language models have used, for one job or for all."""
        return self._context.launcher.model_usage(job_id)

    # Tokens and copies

    def create_token(self, user: str, *, label: str | None = None) -> NewToken:
        """Make a token for a new or a known user. Its secret, under `token`, is not kept."""
        return token_store.create_token(self._database, user, label)

    def tokens(self) -> list[TokenInfo]:
        return token_store.list_tokens(self._database)

    def revoke_token(self, token: str) -> int:
        """Revoke one by its id or its secret, or all those of a user. Returns how many."""
        return token_store.revoke(self._database, token)

    def backup(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Copy a SQLite workspace to one file, also while it is in use."""
        return back_up_workspace(self._database, path, overwrite=overwrite)

    def copy_to(
        self, path_or_url: str | Path, *, on_progress: OnProgress | None = None
    ) -> dict[str, int]:
        """Copy everything into an empty workspace. Returns the number of rows of each table."""

        def report(summary: str, fraction: float) -> None:
            if on_progress:
                on_progress(SimpleProgress(summary, fraction))

        with closing(Database(path_or_url)) as target:
            return copy_workspace(self._database, target, report)
