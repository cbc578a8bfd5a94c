import re

from playwright.sync_api import expect
from support import hubs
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
