import json
import signal
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.catalogue import cards, next_link, numbers, page, serve_listing, titles
from support.firecrawl import KEY, Body, Firecrawl, Renderer, answer, refusal
from support.pacing import RecordingPacer
from support.scripted import serve_scripted
from support.site import Reply, in_turn, redirect

from gleanery import GleaneryError, Workspace
from gleanery.core.errors import FetchError, UsageError
from gleanery.core.settings import Settings, load_settings
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import CssQuery, PagingActions, build_actions_body
from gleanery.fetch.options import (
    FetchOptions,
    FirecrawlEndpoint,
    build_execution,
    checked_access,
    find_endpoint,
)
from gleanery.jobs.outcomes import Interrupted
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.firecrawl_pages import FirecrawlPages
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.strategies import load_first_page
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Overrides

# A tenth of the timeout is how long a page that brings nothing is given.
QUICK = {"engine": "firecrawl", "timeout": 5000}


@pytest.fixture(scope="module")
def renderer(chromium):
    with closing(Renderer(chromium)) as renderer:
        yield renderer


@pytest.fixture(autouse=True)
def firecrawl(isolated, renderer, monkeypatch):
    """Firecrawl is at hand, and the product has no browser of its own."""
    with closing(Firecrawl(renderer)) as firecrawl:
        monkeypatch.setenv("GLEANERY_FIRECRAWL_URL", firecrawl.url)
        monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)
        monkeypatch.setitem(sys.modules, "playwright.async_api", None)
        yield firecrawl


@pytest.fixture
def pacer():
    return RecordingPacer()


@pytest.fixture
def pages(site, firecrawl, pacer):
    access = checked_access(site.url, {}, {}, None)
    fetcher = Fetcher(FetchOptions(access, delay=0, backoff=0, timeout=5), pacer)
    remote = FirecrawlPages(fetcher, FirecrawlEndpoint(firecrawl.url + "/v2/scrape", KEY))
    with closing(Pages(fetcher, firecrawl=remote)) as pages:
        yield pages


def interrupt(progress):
    if progress.pages == 2:
        signal.raise_signal(signal.SIGINT)


def titles_in(rows):
    return [row["title"] for row in rows]


@pytest.mark.parametrize(
    ("pager", "count", "strategy"),
    [(next_link, 3, "next_link"), (numbers, 3, "numbered_pages"), (next_link, 1, "none")],
)
def test_pages_with_addresses_cost_one_credit_each(site, firecrawl, scrape, pager, count, strategy):
    url = serve_listing(site, pages=count, pager=pager)
    run, rows = scrape(url, concurrency=3, **QUICK)
    assert (run.strategy, run.complete, titles_in(rows)) == (strategy, True, titles(5 * count))
    assert len(firecrawl.served) == len(site.paths) == count


@pytest.mark.parametrize(
    ("kind", "strategy", "credits"),
    [
        ("button that stays", "load_more_button", 2),
        ("scroll", "infinite_scroll", 2),
        ("recycled rows", "infinite_scroll", 2),
        ("next button", "spa", 2),
        ("numbers in the fragment", "spa", 2),
        ("real links", "next_link", 3),
    ],
)
def test_scripted_paging_is_recognised_and_run_to_its_end(
    site, firecrawl, scrape, kind, strategy, credits
):
    run, rows = scrape(serve_scripted(site, kind), **QUICK)
    assert (run.strategy, run.complete, run.warnings) == (strategy, True, [])
    assert (titles_in(rows), len(firecrawl.served)) == (titles(36), credits)


def test_a_form_that_posts_back_is_paged(site, scrape):
    for n in (1, 2, 3):
        form = f'<form method="post" action="/{n + 1}"><button>Next</button></form>' * (n < 3)
        site.pages[f"/{n}"] = page(cards(n * 5 - 4, n * 5) + form)
    run, rows = scrape(site.url + "/1", **QUICK)
    assert (run.complete, titles_in(rows)) == (True, titles(15))


def test_a_control_that_appears_on_the_way_is_learned(site, firecrawl, scrape):
    url = serve_scripted(site, "scroll and then a button")
    for credits in (3, 4):
        run, rows = scrape(url, **QUICK)
        assert (run.strategy, run.complete) == ("infinite_scroll", True)
        assert (titles_in(rows), len(firecrawl.served)) == (titles(36), credits)


def test_the_source_shows_what_is_sent(site, firecrawl, workspace):
    url = serve_scripted(site, "next button")
    workspace.scrape(url, pages=1, **QUICK)
    firecrawl.credits = 0
    with pytest.raises(GleaneryError, match="402"):
        workspace.scrape(url, engine="firecrawl", delay=1000, redefine=True)
    shown = workspace.source(url)["engine_configs"]["firecrawl"]
    assert json.loads(firecrawl.requests[-1].body) == {"url": url} | shown


def test_a_listing_beyond_the_limit_of_actions_is_incomplete(site, scrape):
    run, rows = scrape(serve_scripted(site, "next button", pages=18, size=4), **QUICK)
    assert (run.complete, run.stop_reason, titles_in(rows)) == (False, "action_limit", titles(68))
    assert "50 actions" in run.warnings[0]


def test_no_more_pages_are_clicked_than_were_asked_for(site, scrape):
    url = serve_scripted(site, "button", pages=5)
    run, _ = scrape(url, pages=2, next_selector="button:contains('Load more')", **QUICK)
    assert (run.complete, run.items, "/batch/3" in site.paths) == (True, 24, False)


@pytest.mark.parametrize("pace", [0, 1, 2.9, 3.1, 10, 57, 600])
def test_the_actions_fit_the_limits_at_any_pace(site, pace):
    options = FetchOptions(checked_access(site.url, {}, {}, None), timeout=1000)
    body = build_actions_body(options, PagingActions(CssQuery("li"), None, None), pace, None)
    actions = Body.model_validate_json(json.dumps({"url": site.url} | body)).actions
    pauses = {action.milliseconds for action in actions if action.type == "wait"} - {None}
    assert pauses == ({pace * 1000} if 3 < pace < 60 else set())


def test_a_failed_request_for_more_is_tried_again_and_is_not_the_end(site, scrape):
    url = serve_scripted(site, "button", pages=4)
    site.pages["/batch/2"] = in_turn(Reply(status=503), site.pages["/batch/2"])
    site.pages["/batch/4"] = Reply(status=403)
    run, rows = scrape(url, **QUICK)
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(36))
    assert "HTTP 403" in run.warnings[0]


def test_a_notice_after_a_click_is_not_the_end(site, scrape):
    url = serve_scripted(site, "next button", pages=4)
    site.pages["/batch/3"] = json.dumps(["<p>Too many requests.</p>"])
    run, rows = scrape(url, attempts=1, **QUICK)
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(24))


def test_an_interrupted_run_resumes_without_paying_for_stored_pages(site, firecrawl, workspace):
    url = serve_listing(site)
    with pytest.raises(Interrupted):
        workspace.scrape(url, on_progress=interrupt, **QUICK)
    [run] = workspace.resume()
    assert (run.complete, titles_in(workspace.rows(run.dataset_id))) == (True, titles(20))
    assert len(firecrawl.served) == 4


def test_an_interrupted_tour_is_taken_again_and_repeats_no_row(site, workspace):
    url = serve_scripted(site, "button", size=5)
    with pytest.raises(Interrupted):
        workspace.scrape(url, on_progress=interrupt, keep_duplicates=True, **QUICK)
    [run] = workspace.resume()
    assert (run.complete, titles_in(workspace.rows(run.dataset_id))) == (True, titles(15))


def test_page_one_is_returned_though_the_selectors_no_longer_match(site, pages):
    url = serve_listing(site, pages=1)
    request = ScrapeRequest(
        url=url,
        overrides=Overrides(engine="firecrawl"),
        extraction=ExtractionConfig(),
        execution=build_execution(load_settings(), obey_robots=True),
        access=pages.fetcher.options.access,
    )
    structure = analyse_listing(pages, request).structure
    pages.get(url, "firecrawl")  # uses up what analysis kept
    site.pages["/list"] = page(cards(1, 5).replace("card", "tile"))
    structure.pagination.strategy = "spa"
    assert len(load_first_page(pages, url, structure).select(".tile")) == 5


def test_a_page_whose_items_come_late_is_asked_for_again(site, firecrawl, scrape):
    url = serve_listing(site, pages=2)
    site.pages["/list?page=2"] = in_turn(page("<script>0</script>"), site.pages["/list?page=2"])
    assert scrape(url, **QUICK)[0].items == 10
    assert [body["waitFor"] for body in firecrawl.served] == [1000, 1000, 5000]


def test_single_pages_are_prefetched_once_and_paced(site, firecrawl, pages, pacer):
    site.pages |= {"/a": "<p>a", "/b": "<p>b", "/robots.txt": "User-agent: *\nCrawl-delay: 7"}
    urls = [site.url + "/a", site.url + "/b"]
    pages.prefetch(urls, "firecrawl")
    pages.get(urls[0], "firecrawl", keep=True)
    assert [pages.get(url, "firecrawl").tree.root.text for url in urls] == ["a", "b"]
    assert (len(firecrawl.served), pacer.turns) == (2, [7, 7])


def test_a_self_hosted_server_needs_no_key_and_cannot_click(site, firecrawl, monkeypatch):
    monkeypatch.delenv("FIRECRAWL_API_KEY")
    firecrawl.is_self_hosted = True
    with Workspace.open() as workspace:
        run = workspace.scrape(serve_scripted(site, "button"), **QUICK)
    assert (run.complete, run.stop_reason, run.items) == (False, "needs_browser", 12)
    assert "does not click or scroll" in run.warnings[0]
    assert len(firecrawl.requests) == 2
    assert not any("Authorization" in request.headers for request in firecrawl.requests)


def test_a_key_alone_spends_nothing(site, firecrawl, scrape):
    assert (scrape(serve_listing(site))[0].items, firecrawl.requests) == (20, [])


def test_without_a_key_or_a_url_nothing_is_stored(site, monkeypatch):
    monkeypatch.delenv("FIRECRAWL_API_KEY")
    monkeypatch.delenv("GLEANERY_FIRECRAWL_URL")
    with Workspace.open() as workspace:
        with pytest.raises(UsageError, match="needs a key"):
            workspace.scrape(serve_listing(site), **QUICK)
        assert (workspace.resume(), site.requests) == ([], [])


@pytest.mark.parametrize("base", ["http://h:1", "http://h:1/", "http://h:1/v2/scrape"])
def test_the_base_url_may_be_written_in_several_ways(base):
    assert find_endpoint(Settings(firecrawl_url=base)).url == "http://h:1/v2/scrape"


@pytest.mark.parametrize(
    "settings",
    [
        {"firecrawl_key": "secret\nx"},
        {"firecrawl_url": "secret"},
        {"firecrawl_url": "http://a:secret@h"},
    ],
)
def test_a_bad_setting_is_named_but_not_shown(settings):
    with pytest.raises(UsageError, match=r"Firecrawl key|firecrawl_url") as failure:
        find_endpoint(Settings(**settings))
    assert "secret" not in str(failure.value)


def test_a_wrong_key_is_explained_and_never_shown_or_stored(site, firecrawl, monkeypatch):
    monkeypatch.setenv("GLEANERY_FIRECRAWL_KEY", "fc-mistaken")
    with Workspace.open() as workspace, pytest.raises(GleaneryError, match=r"401.*key") as failure:
        workspace.scrape(serve_listing(site), **QUICK)
    stored = b"".join(path.read_bytes() for path in Path().glob("workspace.db*"))
    assert b"HTTP 401" in stored
    assert b"fc-mistaken" not in stored + str(failure.value).encode()
    assert len(firecrawl.requests) == 1


def test_running_out_of_credits_keeps_the_rows_and_asks_no_more(site, firecrawl, scrape):
    firecrawl.credits = 2
    run, _ = scrape(serve_listing(site, pages=6, pager=numbers), **QUICK)
    assert (run.complete, run.items, len(firecrawl.requests)) == (False, 10, 3)
    assert "too few credits" in run.warnings[0]


def test_a_failed_tour_keeps_page_one(site, firecrawl, scrape):
    firecrawl.credits = 1
    run, _ = scrape(serve_scripted(site, "scroll"), **QUICK)
    assert (run.complete, run.items, "402" in run.warnings[0]) == (False, 12, True)


def test_a_busy_firecrawl_is_tried_again_after_the_wait_it_asks_for(site, firecrawl, pages, pacer):
    site.pages["/"] = "<p>here"
    firecrawl.interruptions = [
        refusal(429, "Rate limit exceeded", **{"Retry-After": "1"}),
        Reply("<h1>Bad gateway</h1>", 502),
    ]
    assert (pages.get(site.url + "/", "firecrawl").tree.root.text, pacer.holds) == ("here", [1])


def succeeding(**data):
    return answer({"success": True, "data": data})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(500, "It broke."), r"HTTP 500 .*\(It broke\), after 3 attempts"),
        (refusal(408, "Scrape timed out"), "HTTP 408.*after 3 attempts"),
        (refusal(404, "No such route"), "Firecrawl answered HTTP 404"),
        (refusal(200, "DNS resolution failed"), "DNS resolution failed"),
        (redirect("/elsewhere", 307), "HTTP 307"),
        (Reply("<html>"), "not JSON"),
        (answer([]), "not one of Firecrawl's"),
        (answer({"success": True}), "no valid data"),
        (succeeding(rawHtml="<p>", metadata={}), "data.metadata.statusCode"),
        (succeeding(metadata={"statusCode": 200}), "data.rawHtml"),
        (succeeding(metadata={"statusCode": 200, "contentType": "image/png"}), "not a web page"),
    ],
)
def test_a_failure_of_firecrawl_is_named_and_is_not_the_pages(site, firecrawl, pages, reply, cause):
    firecrawl.interruptions = [reply] * 3
    with pytest.raises(FetchError, match=cause) as failure:
        pages.get(site.url + "/", "firecrawl")
    assert (failure.value.status, set(firecrawl.paths)) == (None, {"/v2/scrape"})


def test_half_a_character_in_the_answer_loses_no_page(site, firecrawl, pages):
    firecrawl.interruptions = [succeeding(rawHtml="<p>a\ud83d", metadata={"statusCode": 200})]
    assert pages.get(site.url + "/", "firecrawl").tree.root.text == "a?"


def test_actions_that_were_passed_over_are_a_failure(site, firecrawl, scrape):
    plain = succeeding(
        rawHtml=page(cards(1, 5) + "<script>0</script>"), metadata={"statusCode": 200}
    )
    firecrawl.interruptions = [plain, plain]
    run, _ = scrape(site.url + "/list", **QUICK)
    assert (run.complete, run.items, "no sign" in run.warnings[0]) == (False, 5, True)


def test_a_missing_page_is_the_sites_404(site, scrape):
    url = serve_listing(site)
    del site.pages["/list?page=3"]
    run, _ = scrape(url, **QUICK)
    assert (run.complete, run.items) == (False, 10)
    assert run.warnings == [f"Page 3 failed: {url}?page=3: HTTP 404 Not Found."]


def test_robots_txt_and_the_address_policy_hold_for_the_page(site, other_site, firecrawl, pages):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site.pages |= {"/a": redirect("/private"), "/b": redirect(other_site.url), "/private": "<p>"}
    other_site.pages["/"] = "<p>"
    for url, cause, credits in (
        (site.url + "/private", "robots.txt forbids", 0),
        (other_site.url + "/", "private address", 0),
        (site.url + "/a", "robots.txt forbids", 1),
        (site.url + "/b", "private address", 2),
    ):
        with pytest.raises(FetchError, match=cause):
            pages.get(url, "firecrawl")
        assert len(firecrawl.served) == credits


def test_items_from_a_request_that_robots_txt_forbids_are_not_kept(site, scrape):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /batch/"
    run, _ = scrape(serve_scripted(site, "button", pages=2), **QUICK)
    assert (run.complete, run.items, "robots.txt forbids" in run.warnings[0]) == (False, 12, True)


def test_credentials_are_not_handed_over_but_a_language_is(site, firecrawl, scrape):
    url = serve_listing(site, pages=1)
    scrape(url, headers={"accept-language": "de"}, **QUICK)
    sent = next(request.headers for request in site.requests if request.path == "/list")
    assert (sent["Accept-Language"], sent["User-Agent"][:9]) == ("de", "Gleanery/")
    for private in ({"cookies": {"id": "1"}}, {"headers": {"X-Key": "k"}}):
        with pytest.raises(UsageError, match="third party"):
            scrape(url, **private, **QUICK)
    assert len(firecrawl.requests) == 1
