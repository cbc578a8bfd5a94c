import csv
import io
import signal
import subprocess
import sys
from pathlib import Path

from support import hubs
from support.catalogue import card, cards, page, serve_listing, titles
from support.processes import until
from support.server import Client, answered
from support.site import Reply


def test_a_listing_is_scraped_read_run_again_and_deleted(site, each_server):
    api = each_server
    job = api.run("/recipes", url=serve_listing(site), name="works")
    assert (job["status"], job["complete"], job["result"]["items"]) == ("completed", True, 20)
    recipe, dataset = api.read("/recipes/works"), api.read("/datasets/works")
    assert recipe["datasets"]["active_id"] == dataset["id"] == job["result"]["dataset_id"]
    assert dataset["schema"]["fields"][0] == {"name": "title", "type": "string"}
    (source,) = api.read("/sources")["items"]
    assert (source["id"], len(source["sample"]["sample_items"])) == (recipe["source_id"], 5)
    last = api.read("/datasets/works/items", limit=3, offset=18)
    assert [item["extracted_data"]["title"] for item in last["items"]] == titles(2, 19)
    dearest = api.read("/datasets/works/items", where="price < 300", sort="-price", limit=1)
    assert (dearest["total"], dearest["items"][0]["extracted_data"]["price"]) == (5, 287.5)
    (hit,) = api.read("/datasets/works/search", q="kiln no. 12", limit=1)["items"]
    assert api.read(f"/datasets/works/items/{hit['id']}")["source_url"].endswith("/12")
    export = api.get("/api/datasets/works/export")
    assert [row["title"] for row in csv.DictReader(io.StringIO(export.text))] == titles(20)
    assert api.get("/api/datasets/works/export?format=xlsx").content.startswith(b"PK")

    serve_listing(site, card=lambda n: card(n, price="$1.00") if n == 7 else card(n))
    api.run("/recipes/works/run")
    (changed,) = api.read("/recipes/works/changes")["changed"]
    assert changed["fields"] == [{"field": "price", "before": 362.5, "after": 1}]
    change = {"schedule": {"cron": "@daily", "timezone": "Europe/Oslo"}, "keep": 1}
    assert answered(api.patch("/api/recipes/works", json=change))["schedule"]["next_run"]
    assert answered(api.patch("/api/recipes/works", json={"schedule": None}))["schedule"] is None
    toml = api.get("/api/recipes/works/export").text.replace('"artist"', '"painter"')
    assert "painter" in str(api.act("/recipes/import", toml=toml)["extraction"])
    sent = api.act("/datasets/works/review", entity_type="artists", mapping={"name": "artist"})
    assert api.read("/extracted/artists", crawl_job_id=sent["job_id"])["total"] == 20
    assert api.read(f"/jobs/{sent['job_id']}")["kind"] == "import"
    assert answered(api.delete("/api/recipes/works")) == {"datasets": 1}


def test_an_analysis_shows_rows_and_other_lists_and_becomes_a_recipe(site, server):
    news = "".join(
        f"<li><a href=/n/{n}>Notice {n} from us</a> <i>{n} May 2025</i>" for n in range(1, 6)
    )
    site.pages["/list"] = page(f"<div>{cards(1, 12)}</div><ul class=news>{news}</ul>")
    job = server.run("/sources", url=f"{site.url}/list")
    draft = job["result"]
    assert (draft["items_per_page"], draft["rows"][0]["price"]) == (12, 137.5)
    assert server.read("/recipes")["total"] == 0
    selector = draft["other_lists"][0]["item_selector"]
    other = server.run("/sources", url=f"{site.url}/list", item_selector=selector)["result"]
    assert other["rows"][0]["title"] == "Notice 1 from us"
    wishes = {"fields": ["title", "price", "currency", "date"], "types": {"date": "string"}}
    save = {"job_id": job["id"], "name": "works", "items": 2, **wishes}
    assert (
        "Two fields"
        in server.act("/recipes/from-analysis", 422, **save, renames={"price": "title"})["detail"]
    )
    server.act("/recipes/from-analysis", 201, **save, renames={"price": "cost", "title": "work"})
    assert server.run("/recipes/works/run")["complete"]
    row = {"work": titles(1)[0], "cost": 137.5, "cost_currency": "USD", "date": "2025-12-30"}
    assert next(server.workspace.rows("works")) == row
    fresh = server.run("/recipes", url=f"{site.url}/list", name="plain")["result"]["dataset_id"]
    assert "title" in next(server.workspace.rows(fresh))


def test_an_incomplete_job_says_so_and_can_be_retried_or_cancelled(site, server):
    url, second = serve_listing(site), site.pages["/list?page=2"]
    site.pages["/list?page=2"] = Reply(status=500)
    job = server.run("/recipes", url=url, name="works")
    assert (job["complete"], job["stop_reason"]) == (False, "page_failed")
    assert "incomplete" in server.get("/api/datasets/works/export").headers["content-disposition"]
    assert not server.read("/search", q="kiln", mode="keywords")["complete"]
    site.pages["/list?page=2"] = second
    assert server.run(f"/jobs/{job['id']}/retry")["complete"]
    site.pages["/list"] = site.hang
    stuck = server.act("/recipes/works/run", 202)["job_id"]
    server.act(f"/jobs/{stuck}/cancel")
    assert server.ended(stuck)["status"] == "cancelled"
    server.act(f"/jobs/{stuck}/cancel", 409)


def test_links_are_collected_and_classified(site, server):
    site.pages = {hubs.address(t, ""): f"<title>{t}</title><p>{t}" for t in hubs.ON_BEES}
    site.pages["/hub"] = hubs.hub(*hubs.ON_BEES, *hubs.ON_NEITHER, base=site.url)
    added = server.act("/collect/sources", text=f"# hubs\n{site.url}/hub\nnonsense", source="Mail")
    assert (len(added["added"]), len(added["invalid"])) == (1, 1)
    collect = server.act("/collect/start", 202, topic=hubs.BEES, delay=300)
    classify = server.run("/collect/classify", taxonomy="Health: mites and diseases")
    assert server.ended(collect["job_id"])["result"]["promoted"] == classify["result"]["done"] == 5
    assert server.read("/collect/links", relevancy=0, limit=1)["total"] == 10
    assert server.read("/collect/candidates", status="done")["total"] == 5
    assert "## Health" in server.get("/api/collect/links/export").text
    (hit,) = server.read("/search", q="killing varroa", dataset_id="collected", limit=1)["items"]
    assert hit["extracted_data"]["title"] == hubs.ON_BEES[0]
    answered(server.delete("/api/collect/sources", params={"url": f"{site.url}/hub"}))
    assert server.read("/collect/status")["links"]["total"] == 0


def test_errors_say_what_to_fix(server):
    for response, status, words in [
        (server.post("/api/recipes", json={}), 422, "lacks url"),
        (server.post("/api/recipes", json={"url": "a.example", "page": 1}), 422, "key as page"),
        (server.post("/api/recipes", data={"url": "a.example"}), 422, "Content-Type"),
        (server.post("/api/recipes", json={"url": "a.example", "name": "\0"}), 422, "NUL"),
        (server.get("/api/jobs?limit=5000"), 422, "limit: "),
        (server.get("/api/golden/artsts"), 404, "Did you mean artists?"),
        (server.get("/api/recipes/x"), 404, "There is no recipe 'x'."),
        (server.get("/api/extracted/artists?status=rejected"), 422, "review_status"),
        (server.get("/api/nothing"), 404, "openapi.json"),
    ]:
        assert (response.status_code, words in response.json()["detail"]) == (status, True), words
        assert "`gleanery" not in response.text


def test_the_command_serves_until_it_is_told_to_stop(site, loopback_allowed, cli):
    log = Path("serve.log")
    command = [sys.executable, "-m", "gleanery", "serve", "--port", "0"]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            url = until(lambda: log.read_text().partition(" is at ")[2]).split()[0]
            assert Client(url).run("/recipes", url=serve_listing(site))["complete"]
            assert Client(url).read("/health")["workers"] == 1
            taken = cli("serve", "--port", url.rpartition(":")[2])
            assert (taken.returncode, "already in use" in taken.stderr) == (1, True)
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert "Traceback" not in log.read_text()
