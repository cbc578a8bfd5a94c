import json
import re
import sqlite3
import tomllib
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support import hubs
from support.catalogue import titles
from support.stored_workspace import FOLDER, SITE, contents, serve_site

from gleanery import Workspace
from gleanery.store.database import Database
from gleanery.store.schema import REVISION, metadata

FORMATS = sorted(path.stem for path in FOLDER.glob("*.sql"))


def stored(name, site):
    return (FOLDER / name).read_text("utf-8").replace(SITE, site.url)


def restored(format, site):
    with closing(sqlite3.connect("stored.db")) as database:
        database.executescript(stored(f"{format}.sql", site))
    return Workspace.open("stored.db")


def lost(then, now, place=""):
    """A later version may say more, but not less or otherwise."""
    if re.fullmatch(r"\.recipe_files\[\d+\]", place):
        then, now = tomllib.loads(then), tomllib.loads(now)
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from lost(value, now.get(key, "absent"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from lost(*pair, f"{place}[{index}]")
    elif then != now:
        yield place, then, now


def test_the_present_format_has_a_workspace_with_every_kind_of_record(site):
    with restored(REVISION, site) as workspace:
        keys = {table.name: table.primary_key.columns.keys() for table in metadata.sorted_tables}
        empty = {name for name in keys if not hubs.stored(workspace, name, *keys[name])}
    assert empty <= {"workers", "host_turns"}  # these only say what is going on now


@pytest.mark.parametrize("format", FORMATS)
def test_a_stored_workspace_opens_whole_and_its_work_goes_on(format, site, location):
    serve_site(site)
    with restored(format, site) as original:
        original.copy_to(location)
    with Workspace.open(location) as workspace:
        assert list(lost(json.loads(stored(f"{format}.json", site)), contents(workspace))) == []
        assert {outcome.complete for outcome in workspace.resume()} == {True}
        assert [row["title"] for row in workspace.rows("interrupted")] == titles(8)
        assert workspace.run("works").complete
        assert workspace.changes("works")["unchanged"] == 8
        assert workspace.extract(f"{site.url}/venue", again=True).complete
        assert workspace.find_duplicates(again=True).complete
        (ines,) = workspace.golden_records("artists")
        assert (ines["birth_year"], ines["source_count"]) == (1971, 2)
        workspace.undo()
        assert len(workspace.golden_records("artists")) == 2


def store_first_release(location, site):
    """Its workspace, in the tables that the first release made on this kind of database."""
    is_postgres = "://" in location
    with closing(sqlite3.connect("first.db" if is_postgres else location)) as database:
        database.executescript(stored("0006.sql", site))
    if not is_postgres:
        return
    with psycopg.connect(location) as connection:
        connection.execute(stored("0006.postgresql", site))
    source = sa.create_engine("sqlite:///first.db", poolclass=sa.NullPool)
    target = sa.create_engine(location.replace("://", "+psycopg://", 1), poolclass=sa.NullPool)
    tables = sa.MetaData()
    tables.reflect(target, only=lambda name, _: name != "alembic_version")
    with source.connect() as reading, target.begin() as writing:
        writing.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
        for table in tables.sorted_tables:
            original = sa.Table(table.name, sa.MetaData(), autoload_with=reading)
            for row in reading.execute(original.select()):
                values = {name: value for name, value in row._mapping.items() if value is not None}
                writing.execute(table.insert().values(values))


def test_the_first_release_is_migrated_in_place_to_exactly_the_schema(site, location):
    store_first_release(location, site)
    with Workspace.open(location) as workspace:
        assert list(lost(json.loads(stored("0006.json", site)), contents(workspace))) == []
    with closing(Database(location)) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISION


def test_a_sqlite_file_is_backed_up_before_it_is_migrated(site):
    store_first_release("old.db", site)
    Workspace.open("old.db").close()
    with closing(sqlite3.connect("old.db.format-0006.bak")) as before:
        facts = "SELECT version_num, (SELECT count(*) FROM recipes) FROM alembic_version"
        recipes = json.loads(stored("0006.json", site))["recipes"]
        assert before.execute(facts).fetchall() == [("0006", len(recipes))]


@pytest.mark.parametrize("format", FORMATS)
def test_a_stored_crawl_can_be_read_as_clean_markdown(format, site):
    with restored(format, site) as workspace:
        for crawl in workspace.crawls():
            if crawl["kind"] == "crawl":
                pages = list(workspace.read_crawl(crawl["id"]))
                assert len(pages) == crawl["pages"]
                assert all(page.markdown for page in pages)
