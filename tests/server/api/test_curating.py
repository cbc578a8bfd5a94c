from urllib.parse import quote

from support.curation import approved, link
from support.server import Client, answered, served
from support.venue import marked, page

PICASSO = {"@type": "Person", "name": "Pablo Picasso", "sameAs": "https://social.example/pp"}


def serve_museum(site):
    shows = {
        "/events/1": ("Picasso Paintings", "2031-10-04T10:00", PICASSO),
        "/events/2": ("Picasso in Print", "2031-11-02T10:00", PICASSO | {"description": "Cubist."}),
        "/events/3": ("Members Opening", "2031-10-03T18:00", {"@type": "Person", "name": "Jo Ng"}),
    }
    site.pages["/calendar"] = page("Calendar", "<p>Each exhibition and event.</p>", *shows)
    for path, (title, start, artist) in shows.items():
        site.pages[path] = marked(title, start, performer=artist, description="An exhibition.")


def test_the_routes_lead_from_a_crawl_to_golden_records(site, each_server):
    api = each_server
    serve_museum(site)
    form = {"max_pages": 100, "search_term": '"exhibition" OR "event"', "include_subdomains": True}
    job = api.run("/crawl/start", seed_url=f"{site.url}/calendar", **form)
    assert (job["status"], job["complete"], job["warnings"]) == ("completed", True, [])
    (crawl,) = api.read("/crawl/jobs")["items"]
    assert (crawl["id"], crawl["entities"]) == (job["id"], {"artists": 3, "events": 3})
    pages = api.read(f"/crawl/jobs/{job['id']}/pages")
    assert (pages["total"], {p["extraction_status"] for p in pages["items"]}) == (4, {"completed"})

    opening = f"{site.url}/events/3"
    found = api.read(f"/pages/{quote(opening, safe='')}/entities")["items"]
    assert sorted(one["entity_type"] for one in found) == ["artists", "events"]
    (event,) = api.read("/extracted/events", crawl_job_id=job["id"], page_url=opening)["items"]
    assert (event["title"], event["review_status"]) == ("Members Opening", "pending_review")
    api.act(f"/extracted/events/{event['id']}/reject", note="Not public.")
    first = api.read("/extracted/artists", limit=1)
    assert (first["total"], first["items"][0]["name"]) == (3, "Pablo Picasso")
    path = f"/extracted/artists/{first['items'][0]['id']}"
    edited = answered(api.patch(f"/api{path}", json={"website": "picasso.example"}))
    assert edited == api.read(path) and edited["website"] == "https://picasso.example/"

    bulk = {"page_urls": [p["url"] for p in pages["items"]], "entity_types": ["artists", "events"]}
    approval = api.act("/extracted/bulk-approve-by-page", **bulk, trigger_similarity=True)
    assert approval["count"] == 5 and api.ended(approval["job_id"])["complete"]
    assert api.act("/extracted/bulk-approve-by-page", **bulk)["count"] == 0
    narrowed = {"min_similarity": 0.85, "crawl_job_id": job["id"]}
    (pair,) = api.read("/similarity/pairs/artists", **narrowed)["items"]
    merged = api.act(f"/similarity/pairs/{pair['link_id']}/artists/merge")
    assert (merged["curator_decision"], merged["decided_by"]) == ("merged", "local")
    api.run("/similarity/trigger", entity_type="artists", entity_ids=[edited["id"]], threshold=0.85)
    assert api.read("/similarity/pairs/artists")["total"] == 0

    ids = [pair["link_id"]]
    (preview,) = api.read("/cluster/preview", link_ids=ids)["items"]
    assert api.act("/cluster/preview", link_ids=ids)["items"][0]["bio"] == preview["bio"]
    assert (preview["source_count"], api.read("/golden/artists")["total"]) == (2, 3)
    (golden_id,) = api.act("/cluster/commit", link_ids=ids)["golden_ids"]
    _, picasso = api.read("/golden/artists")["items"]
    assert picasso["entity_id"] == golden_id
    assert (picasso["bio"], picasso["website"]) == ("Cubist.", "https://picasso.example/")
    assert api.read("/golden/events")["total"] == 2
    (origin,) = api.read(f"/golden/artists/{golden_id}/lineage")["fields"]["bio"]["origins"]
    assert (origin["page_url"], origin["job_id"]) == (f"{site.url}/events/2", job["id"])
    assert "Pablo Picasso" in api.get("/api/golden/artists/export").text
    assert "Picasso in Print" in api.get("/api/golden/events/export?format=ics").text

    assert len(api.act(f"/golden/artists/{golden_id}/split")["golden_ids"]) == 2
    refused = api.act(f"/similarity/pairs/{pair['link_id']}/artists/merge", 409)
    assert "reopen" in refused["detail"]
    api.act("/undo")
    assert api.read(f"/golden/artists/{golden_id}")["source_count"] == 2
    actions = [entry["action"] for entry in api.read("/audit", subject=golden_id)["items"]]
    assert actions == ["undo", "split", "commit", "merge", "approve", "edit"]


def test_the_routes_serve_a_type_of_ones_own(server):
    fields = {"model": {"kind": "name"}, "weight": {"kind": "number"}}
    assert server.act("/types", name="bikes", fields=fields)["version"] == 1
    a, b = approved(server.workspace, {"model": "Kite", "weight": 9}, "Kyte", type="bikes")
    pair = link(server.workspace, a, b)
    assert server.get(f"/api/extracted/artists/{a}").status_code == 404
    dismissed = server.act(f"/similarity/pairs/{pair}/bikes/dismiss", curator_notes="Two makers.")
    assert dismissed["curator_notes"] == "Two makers."
    assert [r["model"] for r in server.read("/golden/bikes", where="weight<10")["items"]] == [
        "Kite"
    ]


def test_approving_no_page_does_not_approve_all(server):
    refused = server.act("/extracted/bulk-approve-by-page", 422, page_urls=[], entity_types=[])
    assert "at least one page" in refused["detail"]


def test_a_merge_waits_until_enough_curators_agree(location, monkeypatch):
    monkeypatch.setenv("GLEANERY_MERGE_VOTES", "2")
    with served(location, concurrency=None) as server:
        workspace = server.workspace
        pair = link(workspace, *approved(workspace, "Ada Marr", "A. Marr"))
        ines, bo = (Client(server.url, workspace.create_token(n)["token"]) for n in ("ines", "bo"))
        path = f"/similarity/pairs/{pair}/artists"
        for _ in range(2):
            vote = ines.act(f"{path}/merge", commit=True)
            assert (vote["curator_decision"], vote["votes"]) == ("pending", ["ines"])
        assert ines.act("/cluster/commit", link_ids=[pair])["count"] == 0
        assert ines.act("/similarity/merge-above", min_similarity=0.5, commit=True)["count"] == 0
        assert ines.read("/cluster/preview", link_ids=pair)["items"][0]["source_count"] == 2
        waiting = [
            one.read("/similarity/pairs/artists", unvoted=True)["total"] for one in (ines, bo)
        ]
        assert (waiting, ines.read("/golden/artists")["total"]) == ([0, 1], 2)
        assert bo.act(f"{path}/merge", commit=True)["votes"] == ["ines", "bo"]
        assert ines.read("/golden/artists")["total"] == 1
        bo.act("/undo")
        assert (ines.read(path)["votes"], ines.read("/golden/artists")["total"]) == (["ines"], 2)
        assert [entry["user_id"] for entry in bo.read("/audit", limit=3)["items"]] == [
            "bo",
            "bo",
            "ines",
        ]
        assert ines.act(f"{path}/reopen")["votes"] == []


def test_a_preview_heeds_the_body_of_a_get(server):
    pair = link(server.workspace, *approved(server.workspace, "Ada Marr", "A. Marr"))
    found = answered(server.request("GET", "/api/cluster/preview", json={"link_ids": [pair]}))
    assert found["items"][0]["source_count"] == 2
