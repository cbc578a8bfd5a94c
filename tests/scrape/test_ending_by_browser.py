"""A walk by clicks or scrolling is complete only if nothing speaks of more."""

import json

import pytest
from support.catalogue import card, cards, page, titles
from support.scripted import serve_scripted
from support.site import Reply, in_turn

pytestmark = pytest.mark.usefixtures("chromium")

LOGIN = page('<form><input name="user"><input type="password"><button>Entrar</button></form>')


def serve_posted(site, last=4, first_item=lambda n: n * 5 - 4, numbers=False):
    for n in range(1, last + 1):
        onward = f'<button formaction="/{n + 1}">Next</button>' * (n < last)
        if numbers:
            onward = "".join(
                f"<b>{to}</b>" if to == n else f'<button formaction="/{to}">{to}</button>'
                for to in range(1, last + 1)
            )
        start = first_item(n)
        site.pages[f"/{n}"] = page(f'{cards(start, start + 4)}<form method="post">{onward}</form>')
    return f"{site.url}/1"


@pytest.mark.parametrize(
    "bad",
    [
        "",
        LOGIN,
        page("<p>Liiga palju päringuid. Proovige hiljem uuesti.</p>"),
        page(cards(11, 15)).partition(card(14))[0],
    ],
    ids=["blank", "login", "unknown words", "cut off"],
)
def test_a_bad_page_after_a_click_is_retried_and_then_incomplete(site, scrape, bad):
    url = serve_posted(site)
    site.pages["/3"] = Reply(bad)
    run, rows = scrape(url, attempts=2)
    assert (run.complete, site.paths.count("/3")) == (False, 2)
    assert [row["title"] for row in rows][:10] == titles(10)


def test_a_bad_second_page_is_no_listing_of_one_page(site, scrape):
    url = serve_posted(site)
    site.pages["/2"] = Reply("")
    assert not scrape(url, attempts=1)[0].complete


def test_a_page_that_is_bad_once_loses_nothing(site, scrape):
    url = serve_posted(site)
    site.pages["/3"] = in_turn(LOGIN, site.pages["/3"])
    run, rows = scrape(url)
    assert (run.complete, [row["title"] for row in rows]) == (True, titles(20))


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("button", ""),
        ("button", '{"error": "Demasiadas solicitudes"}'),
        ("scroll", LOGIN),
        ("next button", '{"error": {"code": 17}}'),
    ],
    ids=["blank", "error", "login", "error in place of a page"],
)
def test_a_bad_answer_with_status_200_is_not_the_end(site, scrape, kind, answer):
    url = serve_scripted(site, kind, pages=4)
    site.pages["/batch/3"] = Reply(answer)
    run, _ = scrape(url, attempts=1)
    assert (run.stop_reason, run.items) == ("page_failed", 24)


def test_an_empty_batch_is_the_end_unless_the_last_run_went_further(site, workspace):
    url = serve_scripted(site, "button that stays", pages=4)
    site.pages["/batch/4"] = json.dumps([])
    first = workspace.scrape(url, name="works", attempts=1)
    site.pages["/batch/3"] = json.dumps([])
    again = workspace.run("works")
    assert [(run.complete, run.items) for run in (first, again)] == [(True, 36), (False, 24)]


@pytest.mark.parametrize("third", [page(cards(11, 15)), page("")], ids=["no pager", "no items"])
def test_an_end_that_the_pager_contradicts_is_incomplete(site, scrape, third):
    url = serve_posted(site, last=5, numbers=True)
    site.pages["/3"] = third
    assert not scrape(url, attempts=1)[0].complete


def test_an_end_below_the_stated_total_is_tried_again(site, scrape):
    url = serve_posted(site, last=3)
    site.pages["/1"] = site.pages["/1"].replace("</h1>", "</h1><p>Showing 1 to 5 of 15</p>")
    site.pages["/2"] = in_turn(site.pages["/2"], page(cards(6, 10)), site.pages["/2"])
    run, _ = scrape(url)
    assert (run.complete, run.items) == (True, 15)


@pytest.mark.parametrize("numbers", [False, True])
def test_pages_that_repeat_as_the_list_is_pushed_along_are_not_the_end(site, scrape, numbers):
    starts = {1: 1, 2: 6, 3: 11, 4: 6, 5: 11, 6: 16, 7: 16, 8: 21}
    run, rows = scrape(serve_posted(site, 8, starts.get, numbers))
    assert (run.complete, [row["title"] for row in rows]) == (True, titles(25))


def test_a_next_button_that_stays_on_the_last_page_ends_the_walk(site, scrape):
    url = serve_posted(site, last=4)
    site.pages["/4"] = site.pages["/3"]
    run, _ = scrape(url)
    assert (run.complete, run.items) == (True, 15)
