import re

from playwright.sync_api import expect
from support import hubs
from support.server import served
from support.site import Reply


def test_sources_become_a_ranked_list_with_a_threshold(site, server, visitor):
    site.pages = {
        hubs.address(t, ""): f"<title>{t}</title><meta name=author content='Bo Lund'><p>{t}"
        for t in hubs.ON_BEES
    }
    site.pages |= {
        "/one": hubs.hub(*hubs.ON_BEES[:3], *hubs.ON_NEITHER, base=site.url),
        "/two": Reply(status=500),
    }
    links = visitor.page.locator(".links > li")
    visitor.open(f"{server.url}/collect")
    visitor.fill("Topic", hubs.BEES)
    visitor.fill("Add sources", f"{site.url}/one\nnonsense")
    listed = {
        "name": "hubs.csv",
        "mimeType": "text/csv",
        "buffer": f"url\r\n{site.url}/two\r\n".encode(),
    }
    visitor.page.get_by_label("Or a file").set_input_files(listed)
    visitor.press("Collect")
    visitor.sees("2 added, 0 already there, 1 not an address")
    visitor.sees("1 source could not be read")
    expect(links).to_have_count(3)
    site.pages["/two"] = hubs.hub(*hubs.ON_BEES, base=site.url)
    visitor.press("Retry")
    expect(links).to_have_count(5)
    visitor.press("Fetch authors and summaries")
    expect(links.filter(has_text="Bo Lund")).to_have_count(5)
    assert visitor.downloads("Markdown").count("Bo Lund") == 5
    visitor.page.get_by_role("slider").press("Home")
    visitor.sees("10 of 10 links")
    expect(visitor.page).to_have_url(re.compile(r"threshold=0\b"))
    visitor.finds_it_accessible()
    visitor.follow("Sources")
    visitor.press("Remove")
    visitor.sees("Sources 1")


def test_a_page_left_open_does_not_put_its_topic_back(site, server, visitor):
    site.pages = {"/one": hubs.hub(*hubs.ON_BEES), "/two": hubs.hub(*hubs.ON_SAILING)}
    server.workspace.add(f"{site.url}/one")
    server.workspace.collect(topic=hubs.BEES)
    visitor.open(f"{server.url}/collect")
    server.workspace.collect(topic=hubs.SAILING)
    visitor.fill("Add sources", f"{site.url}/two")
    visitor.press("Collect")
    visitor.sees("The topic has changed meanwhile")
    expect(visitor.page.locator(".links > li")).to_have_count(len(hubs.ON_SAILING))
    visitor.fill("Topic", hubs.BEES)
    visitor.press("Collect")
    expect(visitor.page.locator(".links > li")).to_have_count(len(hubs.ON_BEES))


def test_a_button_does_not_put_back_the_topic_of_the_servers_settings(
    site, loopback_allowed, monkeypatch, visitor
):
    monkeypatch.setenv("GLEANERY_TOPIC", hubs.BEES)
    site.pages = {"/one": hubs.hub(*hubs.ON_SAILING, base=site.url)}
    with served() as server:
        server.workspace.add(f"{site.url}/one")
        server.workspace.collect(topic=hubs.SAILING)
        visitor.open(f"{server.url}/collect")
        visitor.press("Fetch authors and summaries")
        visitor.sees("could not be read")
        assert server.workspace.collect_status()["topic"] == hubs.SAILING


def test_only_the_links_that_are_shown_are_fetched(site, server):
    site.pages = {"/one": hubs.hub(*hubs.ON_BEES, base=site.url)}
    site.fallback = "<meta name=citation_title content=Mites>"
    server.workspace.add(f"{site.url}/one")
    server.workspace.collect(topic=hubs.BEES)
    threshold = int(server.workspace.links()[2]["relevance"] * 100)
    shown = {row["link"] for row in server.workspace.links(relevancy=threshold / 100)}
    assert len(shown) < len(hubs.ON_BEES)
    server.workspace.classify(limit=1)
    server.post("/collect/classify", data={"threshold": threshold})
    for job in server.workspace.jobs():
        server.ended(job["id"])
    assert {site.url + path for path in site.paths[1:]} == shown
