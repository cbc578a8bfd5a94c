"""The workspace as a server offers it to one user, with the verbs that only servers need."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gleanery.collect.request import checked_phase
from gleanery.collect.status import list_rows
from gleanery.core.entities.types import EntityType
from gleanery.core.limits import check_count
from gleanery.core.records import LOCAL_USER, ResultPage, check_window
from gleanery.curate.type_changes import add_type
from gleanery.fetch.execution import build_execution, check_engine
from gleanery.jobs.store import create_job
from gleanery.scrape import request as checks
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning import drafts
from gleanery.scrape.recipe_files.schema import parse_uploaded_recipe
from gleanery.scrape.request import ScrapeRequest
from gleanery.store import tokens
from gleanery.workspace import Workspace
from gleanery.workspace.base import Json

if TYPE_CHECKING:
    from gleanery.jobs.worker import OnDemandWorker


class Guest(Workspace):
    """It takes no text for a file's name, and a URL earns no right to a private address."""

    def __init__(self, host: Workspace, user: str = LOCAL_USER) -> None:
        vars(self).update(vars(host))
        self._user, self._is_local = user, False

    @property
    def user(self) -> str:
        return self._user

    def holder_of(self, token: str) -> "Guest | None":
        with self._database.read() as connection:
            user = tokens.user_of(connection, token)
        return Guest(self, user) if user else None

    def job_with_result(self, job_id: str) -> Json:
        """`result` is what the verb that started it would return, as things stand."""
        return self._launcher.describe_with_result(job_id)

    def on_demand_worker(self) -> "OnDemandWorker":
        """A worker that runs only the jobs that it is asked to. The caller closes it."""
        from gleanery.jobs.worker import OnDemandWorker  # DBOS is slow to import

        return OnDemandWorker(self._database, self._settings, self._job_kinds_of)

    def analyse(
        self,
        url: str,
        *,
        item_selector: str | None = None,
        next_selector: str | None = None,
        engine: str | None = None,
        headers: Mapping[str, str] | None = None,
        cookies: Mapping[str, str] | None = None,
        delay: int | None = None,
        background: bool = False,
    ) -> drafts.RecipeDraft:
        """Find a listing's rows and paging, and save no recipe yet."""
        settings = self._settings.overridden(delay=delay)
        address, access = self._named(url, headers or {}, cookies or {}, settings.proxy)
        check_engine(engine, settings, access)
        request = ScrapeRequest(
            url=address,
            overrides=checks.checked_overrides(item_selector, next_selector, engine),
            extraction=ExtractionConfig(date_order=settings.date_order),
            execution=build_execution(settings, obey_robots=True),
            access=access,
        )
        job_id = create_job(
            self._database, self._user, drafts.KIND, request.model_dump(mode="json")
        )
        draft: drafts.RecipeDraft = self._start(job_id, background, None)
        return draft

    def adopt(
        self,
        analysis: str,
        *,
        name: str | None = None,
        fields: Sequence[str] | None = None,
        renames: Mapping[str, str] | None = None,
        types: Mapping[str, str] | None = None,
        pages: int | None = None,
        items: int | None = None,
        details: bool = False,
    ) -> Json:
        """Save an analysis as a recipe. Fields go by the names that the analysis gave them."""
        extraction = ExtractionConfig(
            page_count=check_count("pages", pages),
            item_count=check_count("items", items),
            columns=list(dict.fromkeys(fields or ())) or None,
            rules=checks.field_rules(types or {}, (), {}),
            date_order=self._settings.date_order,
        )
        job, extraction.details = self._job(analysis), details
        with self._database.write() as connection:
            named = checks.checked_name(name)
            recipe_id = drafts.save_draft(connection, job, named, renames or {}, extraction)
        return self.recipe(recipe_id)

    def import_recipe_text(self, text: str) -> Json:
        return self._imported(parse_uploaded_recipe(text), None)

    def define_type(self, entity_type: EntityType) -> Json:
        with self._database.write() as connection:
            return add_type(connection, entity_type)

    def entity_type(self, name: str) -> EntityType:
        return self._type(name)

    def collect_rows(
        self, phase: str, *, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> ResultPage[Json]:
        window = check_window(limit, offset)
        with self._database.read() as connection:
            return list_rows(connection, checked_phase(phase), status, *window)
