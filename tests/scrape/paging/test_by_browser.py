import asyncio
import base64
import json
import sys
from concurrent.futures import CancelledError
from contextlib import closing

import pytest
from support.catalogue import card, cards, page, serve_listing, titles
from support.scripted import serve_scripted
from support.site import Reply, in_turn, redirect

from gleanery import GleaneryError, Workspace
from gleanery.core import loop
from gleanery.fetch.browser.tab import BRIEF_WAIT
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import FetchOptions, checked_access
from gleanery.scrape.pages import Pages
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer

needs_browser = pytest.mark.usefixtures("chromium")


@pytest.fixture
def pages(site):
    options = FetchOptions(checked_access(site.url, {}, {}, None), delay=0)
    with (
        closing(Database("pages.db")) as database,
        closing(Pages(Fetcher(options, SharedPacer(database)))) as pages,
    ):
        yield pages


def titles_in(rows):
    return [row["title"] for row in rows]


@needs_browser
@pytest.mark.parametrize(
    ("kind", "strategy"),
    [
        ("button", "load_more_button"),
        ("button that stays", "load_more_button"),
        ("button with a slow timer", "load_more_button"),
        ("scroll", "infinite_scroll"),
        ("scroll in a box, polled, beside a clock", "infinite_scroll"),
        ("scroll and then a button", "infinite_scroll"),
        ("recycled rows", "infinite_scroll"),
        ("next button", "spa"),
        ("numbers in the fragment", "spa"),
        ("real links", "next_link"),
    ],
)
def test_scripted_paging_is_recognised_and_run_to_its_end(site, scrape, kind, strategy):
    run, rows = scrape(serve_scripted(site, kind))
    assert (run.strategy, run.complete, run.warnings) == (strategy, True, [])
    assert titles_in(rows) == titles(36)


@needs_browser
def test_a_source_learned_in_the_browser_keeps_a_screenshot_and_is_reused(site, workspace):
    url = serve_scripted(site, "button")
    workspace.scrape(url, pages=1)
    assert workspace.scrape(url).items == 36
    source = workspace.source(url)
    assert (source["version"], source["engine"]) == (1, "browser")
    assert base64.b64decode(source["sample"]["screenshot_url"].partition(",")[2]).startswith(
        b"\x89PNG"
    )
    assert len(source["engine_configs"]["firecrawl"]["actions"]) == 50


@needs_browser
def test_a_single_page_is_rendered_without_moving_the_walks_tab(site, pages):
    site.pages |= {"/list": "<p>list", "/one": "<p id=p></p><script>p.append('one')</script>"}
    pages.browser.open(site.url + "/list")
    assert pages.get(site.url + "/one", "browser").tree.root.text == "one"
    assert pages.snapshot().tree.root.text == "list"


@needs_browser
def test_a_cancel_that_comes_with_the_pages_answer_is_not_lost(site, pages):
    async def settle_until_cancelled(browser):
        task, evaluate = asyncio.current_task(), browser._page.evaluate

        async def answer_and_cancel(*arguments):
            answer = await evaluate(*arguments)
            task.cancel()
            return answer

        browser._page.evaluate = answer_and_cancel
        await browser._wait_until_idle(BRIEF_WAIT)

    site.pages["/list"] = "<p>list</p>"
    pages.browser.open(site.url + "/list")
    with pytest.raises(CancelledError):
        loop.submit(settle_until_cancelled(pages.browser)).result(60)


@needs_browser
def test_a_form_that_posts_back_is_paged(site, scrape):
    for n in (1, 2, 3):
        form = (
            f'<form method="post" action="/{n + 1}"><input type="submit" value="Next"></form>'
            * (n < 3)
        )
        site.pages[f"/{n}"] = page(cards(n * 5 - 4, n * 5) + form)
    assert titles_in(scrape(site.url + "/1")[1]) == titles(15)


@needs_browser
@pytest.mark.parametrize(
    "script",
    ["console.log(1)", "[...document.querySelectorAll('.card')].slice(5).forEach(c => c.remove())"],
)
def test_plain_http_is_kept_where_the_html_has_every_row(site, workspace, script):
    site.pages["/list"] = page(f"{cards(1, 20)}<script>{script}</script>")
    run = workspace.scrape(site.url + "/list")
    assert (run.items, run.strategy, workspace.source(run.source_id)["engine"]) == (
        20,
        "none",
        "http",
    )


@needs_browser
def test_a_slow_answer_is_waited_for(site, scrape):
    url = serve_scripted(site, "next button")
    for path in ("/batch/1", "/batch/3"):
        site.pages[path] = lambda request, batch=site.pages[path]: site.closing.wait(2.6) or batch
    assert titles_in(scrape(url)[1]) == titles(36)


@needs_browser
@pytest.mark.parametrize("kind", ["button", "scroll", "next button"])
def test_a_failed_request_for_more_is_not_the_end(site, scrape, kind):
    url = serve_scripted(site, kind, pages=4)
    site.pages["/batch/3"] = Reply(status=500)
    run, rows = scrape(url, attempts=2)
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(24))
    assert "HTTP 500" in run.warnings[0]


@needs_browser
@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_a_request_that_fails_once_loses_and_repeats_no_row(site, scrape, keep_duplicates):
    url = serve_scripted(site, "next button", pages=6, size=5)
    site.pages["/batch/5"] = in_turn(Reply(status=503), site.pages["/batch/5"])
    run, rows = scrape(url, keep_duplicates=keep_duplicates)
    assert (run.complete, run.pages, titles_in(rows)) == (True, 6, titles(30))


@needs_browser
def test_a_request_that_is_never_answered_is_a_failure(site, scrape):
    url = serve_scripted(site, "button")
    site.pages["/batch/3"] = site.hang
    run, _ = scrape(url, attempts=1, timeout=6000)
    assert (run.items, run.stop_reason) == (24, "page_failed")


@needs_browser
def test_robots_txt_applies_to_the_requests_of_paging(site, scrape):
    url = serve_scripted(site, "button")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /batch/"
    run, _ = scrape(url)
    assert not run.complete and "robots.txt forbids" in run.warnings[0]
    assert "/batch/2" not in site.paths


@needs_browser
def test_a_page_cannot_reach_another_private_origin(site, other_site, scrape):
    site.pages["/hop"] = redirect(other_site.url + "/by-redirect")
    reach = (
        f'<img src="{other_site.url}/image"><iframe src="/hop"></iframe>'
        f'<script>fetch("{other_site.url}/fetch");'
        f'new WebSocket("ws://127.0.0.1:{other_site.port}/socket")</script>'
    )
    site.pages["/list"] = page(cards(1, 5) + reach)
    assert scrape(site.url + "/list", engine="browser")[0].items == 5
    with pytest.raises(GleaneryError, match="private address"):
        scrape(site.url + "/hop", engine="browser", ignore_robots=True)
    assert other_site.requests == []


@needs_browser
def test_the_browser_sends_credentials_only_to_their_origin(site, other_site, monkeypatch):
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "localhost")
    away = f"http://localhost:{other_site.port}"
    site.pages["/hop"] = redirect(away + "/by-redirect")
    site.pages["/list"] = page(
        f'{cards(1, 5)}<script src="/hop"></script><script src="{away}/direct"></script>'
    )
    with Workspace.open() as workspace:
        workspace.scrape(
            site.url + "/list", engine="browser", headers={"X-Key": "k"}, cookies={"id": "1"}
        )
    sent = next(request.headers for request in site.requests if request.path == "/list")
    assert (sent["X-Key"], sent["Cookie"], "Gleanery/" in sent["User-Agent"]) == ("k", "id=1", True)
    assert set(other_site.paths) == {"/by-redirect", "/direct"}
    assert not any({"X-Key", "Cookie"} & request.headers.keys() for request in other_site.requests)


@needs_browser
def test_the_browser_goes_through_the_users_proxy(site, other_site, scrape):
    filled = f"<div id=w></div><script>w.innerHTML = {json.dumps(cards(1, 5))}</script>"
    other_site.pages[site.url + "/list"] = page(filled)
    run, _ = scrape(site.url + "/list", proxy=f"me:pw@127.0.0.1:{other_site.port}")
    assert (run.items, site.requests) == (5, [])
    assert all(
        r.path.startswith(site.url) and "Proxy-Authorization" in r.headers
        for r in other_site.requests
    )


@needs_browser
def test_the_size_limit_holds_in_the_browser(site, scrape):
    site.pages["/list"] = page(
        f"{card(1)}<script>document.body.dataset.x = 'x'.repeat(27e6)</script>"
    )
    with pytest.raises(GleaneryError, match="limit of 25 MB"):
        scrape(site.url + "/list")


@pytest.fixture(params=["no extra", "no program"])
def advice(request, monkeypatch):
    """Takes the browser away, and gives the advice that should follow."""
    if request.param == "no extra":
        monkeypatch.setitem(sys.modules, "playwright.async_api", None)
        return 'pip install ".[browser]"'
    monkeypatch.setenv("GLEANERY_BROWSER", "no-such-browser")
    return "playwright install chromium"


def test_without_a_browser_a_button_means_incomplete(advice, site, scrape):
    run, _ = scrape(serve_scripted(site, "button"))
    assert (run.complete, run.stop_reason, run.items) == (False, "needs_browser", 12)
    assert advice in run.warnings[0]


def test_without_a_browser_an_empty_shell_says_how_to_get_one(advice, site, scrape):
    with pytest.raises(GleaneryError) as failure:
        scrape(serve_scripted(site, "next button"))
    assert advice in str(failure.value)


def test_without_a_browser_linked_pages_still_work(advice, site, scrape):
    run, _ = scrape(serve_listing(site, caption="<script>track()</script>"))
    assert (run.complete, run.items, run.warnings) == (True, 20, [])


@needs_browser
def test_the_recorder_hears_the_first_request_of_a_frame_from_another_site(site, other_site):
    foreign = f"http://localhost:{other_site.port}"
    site.pages["/"] = f'<iframe src="{foreign}/embed"></iframe>'
    other_site.pages |= {
        "/embed": "<script>fetch('/api').then(r => r.json())</script></html>",
        "/api": "[1]",
    }
    options = FetchOptions(
        checked_access(site.url, {}, {}, None), delay=0, allow_hosts=("localhost",)
    )
    with (
        closing(Database("pages.db")) as database,
        closing(Pages(Fetcher(options, SharedPacer(database)))) as pages,
    ):
        pages.browser.reads_frames = pages.browser.recorder.is_on = True
        pages.render(site.url + "/")
        heard = [(one.url, one.answer) for one in pages.browser.recorder.exchanges]
    assert heard == [(f"{foreign}/api", "[1]")]
