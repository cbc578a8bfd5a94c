"""Every route and tool, as someone who does not own what they name."""

import re
from types import SimpleNamespace

import pytest
from support import hubs
from support.assistant import assistant
from support.catalogue import serve_listing
from support.curation import approved, link
from support.server import Client, served
from support.venue import marked

from gleanery import Workspace
from gleanery.workspace.users import UserWorkspace

# What names something of a user's own. The rest is the workspace's, or names nothing.
PRIVATE = ("recipe_id", "dataset_id", "source_id", "job_id", "recipe")


@pytest.fixture
def team(site, location, loopback_allowed):
    with Workspace.open(location) as workspace:
        tokens = {name: workspace.create_token(name)["token"] for name in ("ines", "bo")}
        ines = UserWorkspace(workspace, "ines")
        url = serve_listing(site)
        run = ines.scrape(url, name="hush-name", cookies={"sid": "hush-cookie"})
        ines.run("hush-name")
        draft = ines.analyse(url)
        item = ines.items(run.dataset_id)[0]["id"]
    ids = {name: getattr(run, name) for name in PRIVATE[:4]}
    with served(location, login=True) as stranger:
        yield SimpleNamespace(
            stranger=stranger,
            tokens=tokens,
            ids=ids | {"item_id": item, "recipe": "hush-name"},
            draft=draft.job_id,
            secrets=("hush", "Orchard", "/list", draft.job_id, *ids.values()),
            **{name: Client(stranger.url, token) for name, token in tokens.items()},
        )


def operations(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield method, path, {p["name"]: p for p in operation.get("parameters", ())}


def test_no_route_gives_or_changes_what_is_another_users(team):
    bodies = {"/review": {"entity_type": "artists"}, "/from-analysis": {"job_id": team.draft}}
    before, tried = team.ines.read("/recipes"), 0
    for method, path, parameters in operations(team.bo):
        url = re.sub(r"{(\w+)}", lambda name: team.ids.get(name[1], "artists"), path)
        query = {
            name: team.ids[name]
            for name in PRIVATE
            if parameters.get(name, {}).get("in") == "query"
        }
        query |= {"q": "orchard"} if "q" in parameters else {}
        body = next((body for end, body in bodies.items() if path.endswith(end)), {})
        request = {"params": query, "json": None if method == "get" else body}
        if path != "/api/health":
            assert team.stranger.request(method, url, **request).status_code == 401, path
        response = team.bo.request(method, url, **request)
        if set(PRIVATE) & {*parameters, *body}:
            assert response.status_code == 404, (method, path, response.text)
            assert method != "get" or team.ines.get(url, params=query).status_code == 200, path
            tried += 1
        if method == "get" and "{" not in path:
            response = team.bo.get(url, params={"q": "orchard"} if "q" in query else {})
            assert not [secret for secret in team.secrets if secret in response.text], path
    assert tried >= 20
    assert team.ines.read("/recipes") == before
    for path in ("/recipes/hush-name", "/datasets/hush-name", "/sources/hush-name"):
        assert team.bo.get(f"/api{path}").status_code == 404


def test_no_tool_gives_or_changes_what_is_another_users(team):
    given = team.ids | {"query": "orchard", "id": "gold_1", "url": "file:///"}
    with assistant(team.stranger.url, team.tokens["bo"]) as bo:
        for name, tool in bo.tools().items():
            known = tool.input_schema["properties"]
            needed = {key: given[key] for key in tool.input_schema.get("required", ())}
            if named := {key: given[key] for key in PRIVATE if key in known}:
                assert "There is no" in bo.refusal(name, **needed | named), name
            if not set(PRIVATE) & set(needed):
                said = str(bo.attempt(name, **needed).content)
                assert not [secret for secret in team.secrets if secret in said], name
    with assistant(team.stranger.url, team.tokens["ines"]) as ines:
        assert ines.call("read_rows", dataset_id="hush-name")["total"] == 20


def test_a_source_is_shared_but_not_its_cookies_or_its_sample(site, team):
    site.requests.clear()
    result = team.bo.run("/recipes", url=f"{site.url}/list")["result"]
    source = team.bo.read(f"/sources/{team.ids['source_id']}")
    assert (result["source_id"], source["version"], source["sample"]) == (source["id"], 1, None)
    assert not any("Cookie" in request.headers for request in site.requests)
    other = {"before": team.ids["dataset_id"]}
    assert (
        team.bo.get(f"/api/recipes/{result['recipe_id']}/changes", params=other).status_code == 404
    )


def test_curation_and_collecting_are_shared_and_record_who_decided(site, team):
    site.pages |= {"/venue": marked("Kiln Night"), "/hub": hubs.hub(*hubs.ON_BEES)}
    crawl = team.ines.run("/crawl/start", seed_url=f"{site.url}/venue")
    team.ines.act("/collect/sources", urls=[f"{site.url}/hub"])
    team.ines.run("/collect/start", topic=hubs.BEES)
    assert team.bo.read(f"/jobs/{crawl['id']}")["user_id"] == "ines"
    assert team.bo.read("/crawl/jobs")["total"] == 1
    assert team.bo.read("/datasets/collected/items")["total"] == 5
    team.bo.act("/extracted/bulk-approve-by-page", crawl_job_id=crawl["id"])
    assert team.ines.read("/extracted/events")["items"][0]["reviewed_by"] == "bo"
    workspace = team.stranger.workspace
    pair = link(workspace, *approved(workspace, "Ada Marr", "A. Marr"))
    assert team.bo.act(f"/similarity/pairs/{pair}/artists/dismiss")["decided_by"] == "bo"
