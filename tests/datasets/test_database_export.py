import json
import sqlite3
import traceback
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import psycopg
import pytest
from support import hubs
from support.catalogue import serve_listing, titles
from support.curation import approved

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.files.exporters.databases import find_database
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.workspace.users import UserWorkspace


@pytest.fixture
def target(new_location):
    """A database of each kind, which is not the workspace."""
    return new_location().replace("workspace.db", "mine.db")


def sql(target, statement):
    """The names of the result's columns, and its rows."""
    is_url = "://" in target
    with closing(psycopg.connect(target) if is_url else sqlite3.connect(target)) as connection:
        cursor = connection.execute(statement)
        result = cursor.description and ([one[0] for one in cursor.description], cursor.fetchall())
        connection.commit()
    return result


def rows(target, query):
    return sql(target, query)[1]


def write(target, columns, *values, name="works", before_commit=lambda: None):
    names = [column.name for column in columns]
    table = ExportTable(columns, lambda: (dict(zip(names, row, strict=True)) for row in values))
    return find_database(target, Path).replace_table(name, table, True, before_commit)


def test_a_dataset_becomes_a_typed_table_that_is_replaced_under_its_views(workspace, site, target):
    workspace.scrape(serve_listing(site), name="works")
    assert workspace.export("works", target, table="works") == []
    day = date(2025, 12, 30) if "://" in target else "2025-12-30"
    assert rows(target, "SELECT title, price, date FROM works")[0] == (titles(1)[0], 137.5, day)
    sql(target, "CREATE VIEW dear AS SELECT title FROM works WHERE price > 150")
    for where, count in (("price = 175", 1), ("price < 0", 0), ("price < 300", 4)):
        assert workspace.export("works", target, table="works", where=where) == []
        assert len(rows(target, "SELECT * FROM dear")) == count


def test_golden_records_and_the_reading_list_go_to_tables_too(workspace, site, target):
    night = {"title": "Kiln Night", "start_ts": "2031-03-04T20:00+01:00", "participants": ["Jo Ng"]}
    approved(workspace, night, type="events")
    workspace.export_golden("events", target, table="events")
    ((start, names, count),) = rows(
        target, "SELECT start_ts, participants, source_count FROM events"
    )
    if "://" not in target:
        start, names = datetime.fromisoformat(start), json.loads(names)
    assert (start, names, count) == (datetime(2031, 3, 4, 19, tzinfo=UTC), ["Jo Ng"], 1)
    site.pages["/hub"] = hubs.hub(*hubs.ON_BEES)
    workspace.add(f"{site.url}/hub")
    workspace.collect(topic=hubs.BEES)
    workspace.export("collected", target, table="reading")
    assert rows(target, "SELECT link FROM reading") == [(one["link"],) for one in workspace.links()]


def test_names_stay_names_and_none_is_lost(target):
    sql(target, "CREATE TABLE kept (n integer)")
    plain = ['x"); DROP TABLE kept; --', "100%", "%(a)s %s ? :b $1", "select", "Größe", "Name"]
    clashing = ["name", "é" * 40, "é" * 41, "xmin", ""]
    table, values = 'a"; DROP TABLE kept; -- %s', [f"{n}\t\\N'\n" for n in range(11)]
    for _ in range(2):
        warnings = write(target, [*map(ExportColumn, plain + clashing)], values, name=table)
    names, found = sql(target, 'SELECT * FROM "{}"'.format(table.replace('"', '""')))
    assert (names[:7], found) == ([*plain, "name_2"], [tuple(values)])
    assert "The column 'name' is named 'name_2'." in warnings
    assert rows(target, "SELECT * FROM kept") == []
    with pytest.raises(UsageError, match="63 bytes"):
        write(target, [ExportColumn("a")], name="k" * 64)


@pytest.mark.parametrize("column", ["title", "another"])
def test_a_failure_at_the_last_moment_leaves_the_old_table_whole(target, column):
    def fail():
        raise KeyboardInterrupt

    write(target, [ExportColumn("title")], ["old"])
    with pytest.raises(KeyboardInterrupt):
        write(target, [ExportColumn(column)], ["new"], before_commit=fail)
    assert sql(target, "SELECT * FROM works") == (["title"], [("old",)])


def test_a_row_that_the_database_refuses_leaves_the_old_table_whole(target):
    write(target, [ExportColumn("title")], ["old"])
    sql(target, "CREATE UNIQUE INDEX once ON works (title)")
    with pytest.raises(GleaneryError, match=r"(?i)left as it was: .*unique"):
        write(target, [ExportColumn("title")], ["new"], ["new"])
    assert rows(target, "SELECT * FROM works") == [("old",)]
    assert "made anew" in write(target, [ExportColumn("n", "number")], [1])[0]


def test_an_incomplete_dataset_goes_beside_the_table(workspace, site, target):
    workspace.scrape(serve_listing(site, pages=3), name="works")
    workspace.export("works", target, table="works")
    del site.pages["/list?page=3"]
    (warning,) = workspace.export(workspace.run("works").dataset_id, target, table="works")
    assert "works_incomplete" in warning
    counts = [len(rows(target, f"SELECT * FROM {name}")) for name in ("works", "works_incomplete")]
    assert counts == [15, 10]


def test_a_workspace_is_never_written_to(workspace, location):
    """On SQLite it is the one that is open, and on PostgreSQL another."""
    with Workspace.open(location) as other:
        approved(other, "Ada Marr")
        for name in ("entities", "golden_artists", "new"):
            with pytest.raises(UsageError, match="workspace"):
                workspace.export_golden("artists", location, table=name)
        assert len(other.entities()) == 1


def test_a_copy_of_a_workspace_is_not_written_to_either(workspace):
    with pytest.raises(UsageError, match="is a workspace"):
        workspace.export_golden("artists", workspace.backup("copy.db"), table="entities")


def test_another_schema_beside_the_workspace_may_be_written_to(new_postgres):
    url = new_postgres()
    with Workspace.open(url) as workspace:
        approved(workspace, "Ada Marr")
        sql(url, "CREATE SCHEMA mine")
        workspace.export_golden(
            "artists", f"{url}?options=-csearch_path=mine,public", table="entities"
        )
        assert rows(url, "SELECT name FROM mine.entities") == [("Ada Marr",)]
        assert len(workspace.entities()) == 1


def test_a_servers_user_cannot_write_to_a_database(workspace, target):
    with pytest.raises(UsageError, match="Only the command line"):
        UserWorkspace(workspace).export_golden("artists", target, table="artists")
    assert not Path("mine.db").exists()


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("mine.sqlite", {}, "name the table"),
        ("mine.csv", {"table": "a"}, "written to a database"),
        ("mine.sqlite", {"table": "a", "format": "csv"}, "no format"),
        ("gone/mine.sqlite", {"table": "a"}, "does not exist"),
        ("mysql://127.0.0.1/mine", {"table": "a"}, "SQLite file or a postgresql"),
    ],
)
def test_a_wrong_target_is_explained(workspace, output, options, message):
    with pytest.raises(UsageError, match=message):
        workspace.export_golden("artists", output, **options)
    assert not list(Path().glob("mine*"))


def test_no_password_is_printed(workspace, site, new_postgres, cli):
    workspace.scrape(serve_listing(site, pages=1), name="works")
    plain, password = new_postgres(), "hu" + "sh"
    url = plain.replace("tests@", f"tests:{password}@")
    done = cli("export", "works", "-o", url, "--table", "works", "--json")
    assert json.loads(done.stdout)["output"] == plain
    golden = cli("golden", "export", "events", "-o", f"{plain}?password={password}", "--table", "e")
    links = cli("links", "-o", url)
    assert (golden.returncode, links.returncode) == (0, 2)
    said = [one.stdout + one.stderr for one in (done, golden, links)]
    wrong = [f"{url}_gone", f"{url}?what=1", url.replace(password, f"a@{password}")]
    for output in (*wrong, f"postgresql://tests:{password}"):
        for options in ({"table": "works"}, {"format": "csv"}, {}):
            with pytest.raises(GleaneryError) as caught:
                workspace.export("works", output, **options)
            said += traceback.format_exception(caught.value)
    assert password not in "".join(said)
