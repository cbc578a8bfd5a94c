"""One stored notice, as each front end words it."""

import json
import sqlite3
from contextlib import closing

from support.assistant import assistant
from support.catalogue import serve_listing
from support.server import served

MESSAGE = "The page states 6 pages, but 4 were read."


def test_each_front_end_gives_its_own_hint_for_a_stored_warning(site, server, cli):
    url = serve_listing(site, caption="<p>Page 1 of 6</p>")
    run = server.workspace.scrape(url, name="works", delay=0)
    hint = "If that is no count of this list, set `ignore_total`."
    notices = [{"code": "total_not_reached", "message": MESSAGE, "hint": hint}]
    with assistant(server.url) as mcp:
        by_mcp = mcp.call("get_job", job_id=run.job_id)
    by_python = server.workspace.dataset(run.dataset_id)
    by_rest = server.read(f"/jobs/{run.job_id}")
    for result in (by_python, by_rest, by_mcp):
        assert (result["warnings"], result["notices"]) == ([MESSAGE], notices)

    by_cli = json.loads(cli("jobs", "show", run.job_id, "--json").stdout)
    assert by_cli["warnings"] == [f"{MESSAGE} {by_cli['notices'][0]['hint']}"]
    assert by_cli["warnings"][0].endswith("pass --ignore-total.")
    assert f"<p>{MESSAGE}</p>" in server.get(f"/datasets/{run.dataset_id}").text


def test_an_error_gets_the_hint_of_the_front_end_that_met_it(site, server):
    server.workspace.scrape(serve_listing(site), name="works", pages=1)
    server.workspace.update_recipe("works", status="paused")
    by_web = server.post("/recipes/works/run", headers={"Accept": "application/json"}).json()
    by_rest = server.act("/recipes/works/run", 409)
    assert by_web["detail"].endswith("is paused. Make it active in its settings to run it again.")
    assert by_rest["detail"].endswith("paused. Setting its `status` to active lets it run again.")


def test_warnings_that_were_stored_as_plain_strings_still_show(site, tmp_path):
    path, stored = tmp_path / "old.db", "Stopped at the safety cap. --pages N goes further."
    with served(path) as server:
        run = server.workspace.scrape(serve_listing(site), pages=1)
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE datasets SET warnings = ?", [json.dumps([stored])])
        dataset = server.read(f"/datasets/{run.dataset_id}")
        assert (dataset["warnings"], dataset["notices"][0]["code"]) == ([stored], "general")
        assert stored in server.get(f"/datasets/{run.dataset_id}").text
