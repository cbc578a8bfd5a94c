import html
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import hubs
from support.catalogue import card, serve_listing
from support.curation import approved, link
from support.processes import until
from support.server import Client, served

from gleanery.server.web.formatting import mark_differences

SECTIONS = ("Datasets", "Collect", "Crawl", "Review", "Similarity", "Golden", "Jobs")
MARKUP = "<img src=x onerror=alert(1)>\"'{{ 7 * 7 }}"
PHONE = {"width": 375, "height": 700}


def kinds_of_page(client):
    """One address of each kind that links lead to from the first page, with its text."""
    found, waiting = {}, ["/"]
    while waiting:
        address = waiting.pop()
        kind = re.sub(r"[a-z]+_[0-9a-f]{23}|(?<==)[^&]*", "", address)
        if kind not in found:
            response = client.get(address)
            assert response.status_code == 200, (address, response.text)
            found[kind] = (address, response.text)
            links = re.findall(r'(?:<a [^>]*href|data-preview)="(/(?!api/)[^"]*)"', response.text)
            waiting += map(html.unescape, links)
    return dict(found.values())


def test_each_empty_page_says_what_to_do_next(server, visitor):
    visitor.open(server.url)
    visitor.finds_it_accessible()
    for section in SECTIONS:
        visitor.go(section)
        assert len(visitor.page.locator(".empty p").inner_text()) > 30
        visitor.finds_it_accessible()


def test_the_demo_has_duplicates_waiting_and_suits_a_phone_in_the_dark(visitor):
    log = Path("demo.log")
    command = [sys.executable, "-m", "gleanery", "demo", "--no-open"]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            url = until(lambda: log.read_text().partition(" is at ")[2]).split()[0]
            client = Client(url)
            assert client.read("/similarity/pairs/artists")["total"] >= 20
            assert client.read("/recipes/prints/changes")["changed"]
            assert 0 < client.read("/collect/links")["total"] < 14
            visitor.page.set_viewport_size(PHONE)
            visitor.page.emulate_media(color_scheme="dark")
            paths = {re.sub(r"_\w+|\?.*", "", page): page for page in kinds_of_page(client)}
            assert len(paths) > 15
            for address in paths.values():
                visitor.open(url + address)
                visitor.finds_it_accessible()
            visitor.page.close()
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert not Path("workspace.db").exists()


def test_scraped_content_is_only_ever_text(site, server):
    def hostile(n):
        shown = card(n, title=f"{html.escape(MARKUP)} {n}", artist="javascript:alert(1)")
        return shown.replace(f"/works/{n}", "javascript:alert(1)") if n == 2 else shown

    workspace = server.workspace
    for _ in range(2):
        workspace.scrape(serve_listing(site, card=hostile), name=MARKUP)
    site.pages["/hub"] = hubs.hub(html.escape(MARKUP) + hubs.ON_BEES[0], name=html.escape(MARKUP))
    workspace.add(f"{site.url}/hub", source=MARKUP)
    workspace.collect(topic=hubs.BEES)
    workspace.crawl(f"{site.url}/hub", max_pages=1)
    link(
        workspace,
        *approved(workspace, {"name": MARKUP, "bio": "javascript:alert(1)"}, f"{MARKUP} 2"),
    )
    pages = kinds_of_page(server)
    assert sum("&lt;img src=x" in text for text in pages.values()) > 10
    for address, text in pages.items():
        assert not re.search(r'<img src=x|="javascript:alert\(1\)"(?! name)|<script>', text), (
            address
        )
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy


def test_a_server_with_accounts_asks_for_a_token(workspace, visitor):
    token = workspace.create_token("ines")["token"]
    with served(login=True, concurrency=None) as server:
        assert server.post("/crawl", data={"seed_url": "a.example"}).status_code == 303
        visitor.open(f"{server.url}/jobs?status=failed")
        visitor.fill("Token", "wrong")
        visitor.press("Log in")
        visitor.sees("not valid")
        visitor.was_refused(401)
        visitor.finds_it_accessible()
        visitor.fill("Token", token)
        visitor.press("Log in")
        visitor.sees("No such jobs")
        assert visitor.page.evaluate("document.cookie") == ""
        visitor.press("Log out ines")
        visitor.sees_heading("Log in")
        visitor.page.close()
        away = server.post("/login", data={"token": token, "next": "//other.example"})
        assert (away.headers["Location"], workspace.jobs()) == ("/", [])


def test_the_theme_can_be_chosen_and_stays(server, visitor):
    visitor.open(server.url)
    visitor.press("Light or dark")
    visitor.go("Jobs")
    assert (
        visitor.page.evaluate("getComputedStyle(document.body).backgroundColor")
        == "rgb(20, 23, 21)"
    )


@pytest.mark.parametrize(
    "address",
    [
        "/nothing",
        "/golden/gold_1",
        "/review?status=x",
        "/jobs?offset=-1",
        "/golden/merge",
        "/new/x",
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(server, address):
    response = server.get(address)
    assert (response.status_code in (404, 422), "Go to the first page" in response.text) == (
        True,
        True,
    )


def test_differences_are_marked_by_word():
    assert mark_differences("Varga, Ines von Berg", "ines varga") == [
        ("Varga, Ines ", False),
        ("von Berg", True),
        ("", False),
    ]
