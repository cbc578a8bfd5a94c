import threading
from contextlib import ExitStack, closing

import pytest

from gleanery.core.settings import load_settings
from gleanery.fetch.options import build_execution
from gleanery.jobs import ai_models
from gleanery.jobs.leases import Lease
from gleanery.jobs.store import create_job
from gleanery.scrape import request as checks
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning.assisted import analyse_with_model
from gleanery.scrape.pages import open_pages
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Overrides
from gleanery.store.database import Database


@pytest.fixture
def sqlite(tmp_path):
    with closing(Database(tmp_path / "workspace.db")) as database:
        yield database


@pytest.fixture
def open_model(sqlite):
    """Makes a model as a new job would. The job's lease is at `.lease`."""
    with ExitStack() as stack:

        def open_model(name, database=sqlite, **settings):
            lease = Lease(database, create_job(database, "local", "test", {}), threading.Event())
            model = ai_models.open_model(lease, load_settings().overridden(**settings), name)
            model.lease = lease
            return stack.enter_context(closing(model))

        yield open_model


@pytest.fixture
def assist(open_model):
    def assist(target, prompt=None, *, model="openai:gpt-4.1-mini", extraction=None, **overrides):
        settings = load_settings()
        url, access = checks.located(target, {}, {}, None)
        request = ScrapeRequest(
            url=url,
            overrides=Overrides(model=model, prompt=prompt, **overrides),
            extraction=ExtractionConfig(**(extraction or {})),
            execution=build_execution(settings, obey_robots=True),
            access=access,
        )
        opened = open_model(model)
        with closing(open_pages(request, settings, opened.lease)) as pages:
            return analyse_with_model(opened, pages, request)

    return assist
