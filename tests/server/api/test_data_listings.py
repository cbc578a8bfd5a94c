from support.apis import by_page, records, serve_api
from support.catalogue import titles

from gleanery import Workspace
from gleanery.workspace.users import UserWorkspace


def test_a_request_can_name_several_addresses_of_an_api(site, server, workspace):
    serve_api(site, by_page(records(12)), "/api/oil")
    serve_api(site, by_page(records(3, 101)), "/api/ink")
    body = {"url": [site.url + "/api/{m}"], "each": {"m": ["oil", "ink"]}, "name": "works"}
    server.run("/recipes", renames={"artist": "maker"}, **body)
    rows = list(workspace.rows("works"))
    assert [row["title"] for row in rows] == titles(12) + titles(3, 101)
    assert (rows[-1]["listing_url"], "maker" in rows[-1]) == (f"{site.url}/api/ink", True)


def test_an_analysis_of_an_api_can_be_adopted(site, loopback_allowed):
    with Workspace.open() as host:
        workspace = UserWorkspace(host)
        draft = workspace.analyse(serve_api(site, by_page(records(12))))
        assert draft.rows[0] == records(1)[0]
        workspace.adopt(draft.job_id, name="works", renames={"artist": "maker"})
        run = workspace.run("works")
    assert (run.complete, run.items) == (True, 12)
