import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import hubs
from support.catalogue import serve_listing, titles
from support.curation import approved, link
from support.venue import marked

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.store.schema import metadata


def everything(workspace):
    kept = (t for t in metadata.sorted_tables if t.name not in ("workers", "host_turns"))
    return {t.name: hubs.stored(workspace, t.name, *t.primary_key.columns.keys()) for t in kept}


@pytest.fixture
def full(site, workspace):
    site.pages = {"/venue": marked("Kiln Night"), "/hub": hubs.hub(*hubs.ON_BEES)}
    workspace.scrape(serve_listing(site), name="works")
    workspace.schedule("works", "@daily", webhook=site.url)
    workspace.crawl(f"{site.url}/venue")
    workspace.add(f"{site.url}/hub")
    workspace.collect(topic=hubs.BEES)
    workspace.merge(link(workspace, *approved(workspace, "Ines Varga", "I. Varga")), commit=True)
    return workspace


def test_a_backup_made_during_a_run_holds_what_was_committed(site, workspace):
    url = serve_listing(site, pages=150)
    last = site.pages["/list?page=150"]
    site.pages["/list?page=150"] = lambda request: workspace.backup("copy.db") and last
    workspace.scrape(url, name="works")
    assert Path("copy.db").stat().st_mode & 0o077 == 0
    with Workspace.open("copy.db") as copy:
        rows = [row["title"] for row in copy.rows("works")]
    assert rows == titles(len(rows))
    assert 0 < len(rows) < 750


def test_a_backup_replaces_nothing_unasked(workspace):
    Path("notes.db").write_text("mine")
    for target, message in (("notes.db", "set `overwrite`"), ("workspace.db", "workspace itself")):
        with pytest.raises(UsageError, match=message):
            workspace.backup(target)
    with pytest.raises(GleaneryError, match="No such file"):
        workspace.backup("missing/copy.db")
    assert Path("notes.db").read_text() == "mine"


def test_a_workspace_is_copied_whole_to_postgres_and_back(full, new_postgres, cli):
    url = new_postgres()
    assert cli("copy", url).returncode == 0
    with Workspace.open(url) as copy:
        assert everything(copy) == everything(full)
        copy.copy_to("back.db")
        with pytest.raises(UsageError, match="is not empty"):
            full.copy_to(url)
        copy.undo()
        assert copy.run("works").complete
        assert copy.changes("works")["unchanged"] == 20
    with Workspace.open("back.db") as back:
        assert everything(back) == everything(full)


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(site, workspace, cli):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    command = [sys.executable, "-B", "-m", "gleanery", "scrape", serve_listing(site, 300, 10)]
    done = subprocess.run(
        [*command, "--name", "works"], capture_output=True, text=True, preexec_fn=limit_files
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "disk has room" in done.stderr and "`gleanery resume` goes on" in done.stderr
    with closing(sqlite3.connect("workspace.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert cli("resume").returncode == 0
    assert [row["title"] for row in workspace.rows("works")] == titles(3000)


def test_a_workspace_that_does_not_exist_is_not_backed_up(cli):
    done = cli("backup", "copy.db", "--db", "typo.db")
    assert (done.returncode, list(Path().glob("*.db"))) == (1, [])
