from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from support.catalogue import serve_listing

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer


def test_each_kind_of_database_is_set_up_for_its_work(database):
    with database.read() as connection:
        ask = connection.exec_driver_sql
        if database.is_sqlite:
            assert (ask("PRAGMA journal_mode").scalar(), ask("PRAGMA foreign_keys").scalar()) == (
                "wal",
                1,
            )
            assert Path(database.name).stat().st_mode & 0o077 == 0
        else:
            assert ask("SELECT extname FROM pg_extension").scalars().all() == ["plpgsql"]


def test_postgresql_needs_no_extension_and_no_administrator(site, new_postgres, cli):
    url = sa.make_url(new_postgres())
    with psycopg.connect(url.render_as_string(hide_password=False), autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {url.database} LOGIN PASSWORD 'plain'")
        admin.execute(f"ALTER DATABASE {url.database} OWNER TO {url.database}")
    own = url.set(username=url.database, password="plain").render_as_string(hide_password=False)
    with Workspace.open(own) as workspace:
        workspace.scrape(serve_listing(site), name="works", background=True)
        assert cli("worker", "--until-idle", "--db", own).returncode == 0
        found = workspace.search("painting", dataset="works", mode="meaning")
        assert (found["total"], found["complete"]) == (20, True)


def test_a_new_workspace_can_be_opened_by_several_processes_at_once(location, cli):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: cli("recipes", "--db", location), range(3)))
    assert [run.returncode for run in runs] == [0, 0, 0]


def test_a_new_workspace_can_be_opened_by_several_threads_at_once(location):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda _: Workspace.open(location), range(4)))
    for workspace in opened:
        assert workspace.recipes() == []
        workspace.close()


def test_a_newer_workspace_is_refused_also_while_it_is_open(database, location):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GleaneryError, match="newer Gleanery"):
        Database(location)
    with pytest.raises(GleaneryError, match="newer Gleanery"), database.write():
        pass


def test_a_format_from_before_the_first_release_is_refused(database, location):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0003'")
    with pytest.raises(GleaneryError, match="format 0003, which no release wrote"):
        Database(location)


def test_a_file_that_is_no_workspace_is_left_as_it_is(tmp_path):
    notes, theirs = tmp_path / "notes.csv", tmp_path / "theirs.db"
    notes.write_text("a,b\n" * 100)
    with sa.create_engine(f"sqlite:///{theirs}", poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE items (name)")
    for path, message in ((notes, "not a database"), (theirs, "another program's database")):
        before = path.read_bytes()
        with pytest.raises(GleaneryError, match=message):
            Workspace.open(path)
        assert path.read_bytes() == before


def test_a_wrong_location_is_explained_without_its_password(tmp_path, postgres_server):
    with pytest.raises(UsageError, match="is a folder"):
        Workspace.open(tmp_path)
    with pytest.raises(UsageError, match="path or a postgresql:// URL"):
        Workspace.open("mysql://localhost/db")
    url = sa.make_url(postgres_server).set(database="absent", password="hunter2")
    with pytest.raises(GleaneryError, match="absent") as failure:
        Workspace.open(url.render_as_string(hide_password=False))
    assert "hunter2" not in str(failure.value)


def test_turns_at_a_host_are_shared_and_hosts_are_apart(database):
    with ThreadPoolExecutor(4) as pool:
        waits = sorted(
            pool.map(lambda _: SharedPacer(database).reserve("a.example", 1000), range(4))
        )
    assert [round(wait / 1000) for wait in waits] == [0, 1, 2, 3]
    assert SharedPacer(database).reserve("b.example", 1000) <= 0


def test_a_hold_delays_the_next_turn(database):
    SharedPacer(database).hold("a.example", 5000)
    assert round(SharedPacer(database).reserve("a.example", 1) / 1000) == 5
