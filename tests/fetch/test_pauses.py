"""Waits that are too long to sit out: Retry-After and Crawl-delay."""

from contextlib import closing
from email.utils import formatdate

import pytest
from support.catalogue import path_of, serve_listing
from support.site import Reply, Site

from gleanery.core.errors import FetchError
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import HostPausedError, error_for_status
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.options import FirecrawlEndpoint
from gleanery.store.pacing import SharedPacer

LATER = Reply("Later", 429, {"Retry-After": 3600})
UNTIL = r"asked for no requests until \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC"


@pytest.fixture
def pacer(workspace):
    return SharedPacer(workspace._database)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "3600.0"}, 3600),
        ({"retry-after": "3600, 3600"}, 3600),
        ({"retry-after": "9" * 400}, 7 * 24 * 3600),
        ({"retry-after": formatdate(7200, usegmt=True), "date": formatdate(0, usegmt=True)}, 7200),
    ],
)
def test_how_long_a_host_is_paused(headers, seconds):
    assert error_for_status("https://shop.test/", 503, headers).seconds == seconds


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_long_retry_after_stops_every_request_to_that_host(site, other_site, fetcher, path):
    site.pages[path], other_site.pages["/"] = LATER, "open"
    with pytest.raises(HostPausedError, match=UNTIL):
        fetcher().get(site.url + "/")
    site.requests.clear()
    for later in (fetcher(), fetcher(obey_robots=False, delay=0.01)):
        with pytest.raises(HostPausedError, match=UNTIL):
            later.get(site.url + "/other")
    with pytest.raises(HostPausedError):
        fetcher().post(site.url + "/hook", b"{}", {})
    assert site.requests == []
    assert fetcher(home=other_site.url).get(other_site.url + "/").body == b"open"


def test_requests_that_await_their_turn_are_not_made(site, fetcher):
    site.fallback, site.pages["/robots.txt"] = LATER, ""
    run = fetcher(delay=0.5, concurrency=3)
    for answer in [run.submit(f"{site.url}/{number}") for number in range(6)]:
        assert isinstance(answer.exception(), HostPausedError)
    assert len(site.paths) == 1


def test_the_pause_holds_for_the_next_process(site, cli):
    url = serve_listing(site)
    site.pages[path_of(3)] = LATER
    first = cli("scrape", url)
    assert (first.returncode, "no requests until" in " ".join(first.stderr.split())) == (3, True)
    site.requests.clear()
    second = cli("crawl", url)
    assert second.returncode != 0
    assert ("no requests until" in " ".join(second.stderr.split()), site.requests) == (True, [])


def test_the_browser_starts_a_pause_and_keeps_to_it(site, other_site, fetcher, chromium):
    other_site.pages["/api"] = LATER
    site.pages["/"] = f"<script>fetch('{other_site.url}/api', {{mode: 'no-cors'}})</script>"
    site.pages["/picture"] = f"<img src='{other_site.url}/1.png'>"
    with closing(Browser(fetcher(allow_hosts=("127.0.0.1",)))) as browser:
        browser.open(site.url + "/")
        assert isinstance(browser.failure, HostPausedError)
        browser.open(site.url + "/picture")
        with pytest.raises(HostPausedError):
            browser.open(other_site.url + "/")
    with pytest.raises(HostPausedError):
        fetcher(home=other_site.url).get(other_site.url + "/")
    assert other_site.paths == ["/api"]


def test_firecrawls_own_long_wait_pauses_firecrawl_and_not_the_site(site, fetcher):
    with closing(Site()) as service:
        service.fallback = LATER
        for _ in range(2):
            with closing(
                Firecrawl(fetcher(), FirecrawlEndpoint(service.url + "/v2/scrape", None))
            ) as api:
                assert "no requests until" in str(api.fetch(site.url + "/").exception())
        assert len(service.requests) == 1
    assert fetcher().get(site.url + "/").body == b"hello"


def test_a_crawl_delay_beyond_the_limit_is_refused_unless_the_user_waits_as_long(site, fetcher):
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 301"
    with pytest.raises(FetchError, match="Crawl-delay of 301 s, and the limit is 300 s"):
        fetcher().get(site.url + "/")
    assert site.paths == []
    assert fetcher(delay=301).get(site.url + "/").body == b"hello"


def test_a_run_that_was_killed_while_it_waited_has_booked_no_turn(database):
    pacer = SharedPacer(database)
    assert [pacer.book("shop.test", 200)[1] for _ in range(3)] == [True, False, False]
    wait, is_booked = pacer.book("shop.test", 1)
    assert is_booked
    assert wait <= 1


def test_a_turn_that_lies_a_day_ahead_is_dropped(database):
    pacer = SharedPacer(database)
    for _ in range(2):
        pacer.reserve("shop.test", 86_400)
    wait, is_booked = pacer.book("shop.test", 1)
    assert is_booked
    assert wait <= 1
