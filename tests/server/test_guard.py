import json
import os
import re
from pathlib import Path

import pytest
from support import hubs
from support.catalogue import cards, page, serve_listing
from support.server import Client, answered, served

from gleanery import UsageError

PATHS = ("/api/recipes", "/mcp", "/")


@pytest.fixture
def idle():
    with served(concurrency=None) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_page_elsewhere_cannot_drive_the_server(idle, headers):
    for path in PATHS:
        for method in ("GET", "POST"):
            assert idle.request(method, path, headers=headers).status_code == 403


def test_its_own_pages_and_a_followed_link_pass(idle):
    visit = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for headers in ({"Origin": idle.url}, {"Host": "localhost:9"}, visit):
        assert idle.get("/api/recipes", headers=headers).status_code == 200


def test_a_large_request_is_refused_whether_or_not_it_states_its_size(idle):
    body = b" " * (10 * 2**20 + 1)
    for path in PATHS:
        for content in (body, iter([body])):
            assert idle.post(path, content=content).status_code == 413


@pytest.mark.parametrize(
    "how", [{"host": "0.0.0.0"}, {"hostnames": ["a.example"]}, {"login": True}]
)
def test_a_server_for_others_does_not_start_without_accounts(workspace, how):
    workspace.revoke_token(workspace.create_token("ines")["id"])
    with pytest.raises(UsageError, match="no account yet") as refusal, served(**how):
        pass
    assert "gleanery tokens create" in refusal.value.explain("cli")


def test_a_token_is_stored_hashed_and_can_be_revoked(cli):
    token = cli("tokens", "create", "Ines", "--label", "laptop").stdout.strip()
    (listed,) = json.loads(cli("tokens", "--json").stdout)["items"]
    with served(hostnames=["gleanery.example"], concurrency=None) as stranger:
        assert token not in str(hubs.stored(stranger.workspace, "tokens", "id"))
        assert stranger.read("/health")["status"] == "ok"
        proxied = {"Host": "gleanery.example", "Origin": "https://gleanery.example"}
        ines = Client(stranger.url, token)
        assert answered(ines.get("/api/me", headers=proxied)) == {"user_id": "ines"}
        assert cli("tokens", "revoke", listed["id"]).returncode == 0
        for client in (stranger, ines):
            assert client.get("/api/me").status_code == client.post("/mcp").status_code == 401


def test_a_proxy_may_stand_on_a_port_of_its_own(workspace):
    token = workspace.create_token("ines")["token"]
    with served(hostnames=["gleanery.example:8443"], concurrency=None) as server:
        ines = Client(server.url, token)
        for port, status in ((8443, 200), (8444, 403)):
            origin = {"Origin": f"https://gleanery.example:{port}"}
            assert ines.get("/api/me", headers=origin).status_code == status


def test_a_url_that_is_sent_earns_no_private_address(site, other_site):
    other_site.pages["/hub"] = hubs.hub(*hubs.ON_BEES, base=site.url)
    with served() as api:
        api.workspace.add([f"{site.url}/own", f"{other_site.url}/hub"])
        api.workspace.collect(topic=hubs.BEES)
        url = serve_listing(site)
        site.requests.clear()
        for path, body in (
            ("/recipes", {"url": url}),
            ("/sources", {"url": url}),
            ("/crawl/start", {"seed_url": url}),
        ):
            assert "private address" in str(api.run(path, **body)["warnings"])
        api.act("/collect/sources", urls=[url])
        api.run("/collect/start")
        assert "private address" in api.read("/collect/sources")["items"][-1]["error"]
        assert site.requests == []
        api.workspace.scrape(url, name="works")
        answered(api.patch("/api/recipes/works", json={"webhook": f"{other_site.url}/hook"}))
        serve_listing(site, pages=5)
        assert "private address" in api.workspace.run("works").warnings[-1]
        assert "/hook" not in other_site.paths


def test_no_route_reads_or_writes_a_local_file(site, server, monkeypatch):
    monkeypatch.setitem(os.environ, "GLEANERY_SECRET_KEY", "hush")
    saved, listed = Path("saved.html").absolute(), Path("list.txt").absolute()
    saved.write_text(page(cards(1, 5)))
    listed.write_text("https://inside.example/\n")
    local = server.workspace.scrape(saved, name="saved")
    written = server.workspace.scrape(serve_listing(site), name="works", output="out.csv")
    toml = server.workspace.export_recipe("works", "mine.toml")
    jobs = server.read("/jobs")["total"]
    for url in (saved.as_uri(), str(saved)):
        for path in ("/recipes", "/sources"):
            response = server.post(f"/api{path}", json={"url": url})
            assert response.status_code == 422, response.text
        server.act("/crawl/start", 422, seed_url=url)
    assert server.act("/collect/sources", urls=[str(listed), listed.name])["added"] == []
    for url in (saved.as_uri(), f"{site.url}/list?key=${{GLEANERY_SECRET_KEY}}"):
        server.act("/recipes/import", 422, toml=re.sub(r'\nurl = ".*"', f'\nurl = "{url}"', toml))
    server.act("/recipes/mine.toml/run", 404)
    server.act("/recipes/saved/run", 422)
    answered(server.patch("/api/recipes/saved", json={"schedule": {"cron": "@daily"}}), 422)
    for run in (local, written):
        server.act(f"/jobs/{run.job_id}/retry", 422)
    assert server.read("/jobs")["total"] == jobs
