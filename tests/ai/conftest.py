import threading
from contextlib import ExitStack, closing

import pytest

from gleanery.core.settings import load_settings
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import model_for
from gleanery.jobs.records import create_job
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
            model = model_for(lease, load_settings().overridden(**settings), name)
            model.lease = lease
            return stack.enter_context(closing(model))

        yield open_model
