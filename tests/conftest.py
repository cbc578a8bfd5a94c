import itertools
import os
import secrets
import signal
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa
from hypothesis import settings
from support import programs
from support.browsing import browsing
from support.postgres import running_server
from support.providers import Provider
from support.server import served
from support.site import Site

from gleanery import Workspace
from gleanery.store.database import Database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell has its background jobs ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """A test that starts Chromium, PostgreSQL or the command is slow, without being marked so."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        starts_a_program = {"chromium", "postgres_server", "cli"} & set(item.fixturenames)
        if starts_a_program or parameters.get("new_location") == "postgres":
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's settings, keys or workspace, or waits between requests."""
    ours = ("GLEANERY_", "ANTHROPIC_", "OPENAI_")
    for name in [name for name in os.environ if name.startswith(ours)]:
        monkeypatch.delenv(name)
    (tmp_path / "settings.toml").write_text("delay = 0\nbackoff = 0\nmodel_rate = 0\n")
    monkeypatch.setenv("GLEANERY_CONFIG", str(tmp_path / "settings.toml"))
    monkeypatch.setenv("GLEANERY_DB", str(tmp_path / "workspace.db"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def other_site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def provider(monkeypatch):
    """A stand-in at which the names `anthropic:`, `openai:` and `server:` all arrive."""
    with closing(Provider()) as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        yield provider


@pytest.fixture(scope="session")
def chromium():
    return programs.chromium() or programs.missing("Chromium")


@pytest.fixture(scope="session")
def postgres_programs():
    return programs.postgres_bin() or programs.missing("PostgreSQL")


@pytest.fixture(scope="session")
def postgres_server(request):
    if url := os.environ.get("TEST_POSTGRES_URL"):
        yield url
        return
    with running_server(request.getfixturevalue("postgres_programs")) as (url, _):
        yield url


@pytest.fixture
def new_postgres(postgres_server):
    """Makes empty databases."""
    names = []

    def make():
        names.append(f"test_{secrets.token_hex(6)}")
        admin.execute(f"CREATE DATABASE {names[-1]}")
        url = sa.make_url(postgres_server).set(database=names[-1])
        return url.render_as_string(hide_password=False)

    with psycopg.connect(postgres_server, autocommit=True) as admin:
        yield make
        for name in names:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def new_location(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("new_postgres")
    names = (f"workspace{number or ''}.db" for number in itertools.count())
    return lambda: str(tmp_path / next(names))


@pytest.fixture
def location(new_location):
    """An empty database of each kind."""
    return new_location()


@pytest.fixture
def database(location):
    with closing(Database(location)) as database:
        yield database


@pytest.fixture
def workspace():
    with Workspace.open() as workspace:
        yield workspace


@pytest.fixture
def each_workspace(location):
    with Workspace.open(location) as workspace:
        yield workspace


@pytest.fixture
def scrape(workspace):
    """Scrapes, and returns the run with its rows."""

    def scrape(url, **options):
        run = workspace.scrape(url, **options)
        return run, list(workspace.rows(run.dataset_id))

    return scrape


@pytest.fixture
def cli():
    def run(*arguments):
        command = [sys.executable, "-m", "gleanery", *map(str, arguments)]
        done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=120)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def loopback_allowed(monkeypatch):
    """A URL that a server is sent earns no right to a private address."""
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")


@pytest.fixture
def server(loopback_allowed):
    with served() as client:
        yield client


@pytest.fixture
def visitor(chromium):
    with browsing(chromium) as visitor:
        yield visitor


@pytest.fixture
def each_server(location, loopback_allowed):
    with served(location) as client:
        yield client
