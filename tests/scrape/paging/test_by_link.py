"""Listings whose pages have addresses, and whether a run knows that it got them all."""

import threading

import pytest
from support.catalogue import (
    card,
    cards,
    next_link,
    numbers,
    page,
    path_of,
    serve_listing,
    titles,
    work,
)
from support.site import Reply, in_turn, redirect

from gleanery import GleaneryError
from gleanery.core import limits


def titles_in(rows):
    return [row["title"] for row in rows]


def test_a_listing_becomes_typed_rows_with_each_page_fetched_once(site, each_workspace):
    run = each_workspace.scrape(serve_listing(site))
    assert list(each_workspace.rows(run.dataset_id)) == [
        work(n) | {"link": f"{site.url}/works/{n}", "currency": "USD"} for n in range(1, 21)
    ]
    assert (run.status, run.strategy, run.pages, run.items) == ("complete", "next_link", 4, 20)
    assert (run.stop_reason, run.warnings) == ("no_next_link", [])
    assert site.paths == [path_of(number) for number in (1, 2, 3, 4)]


def test_numbered_pages_need_no_next_link(site, scrape):
    run, rows = scrape(serve_listing(site, pages=7, pager=numbers))
    assert (run.strategy, run.complete, titles_in(rows)) == ("numbered_pages", True, titles(35))


def test_numbers_may_stand_for_offsets(site, scrape):
    paths = ["/list", "/list?start=5", "/list?start=10"]
    for at, path in enumerate(paths):
        links = (
            f"<b>{n + 1}</b>" if n == at else f'<a href="{p}">{n + 1}</a>'
            for n, p in enumerate(paths)
        )
        site.pages[path] = page(cards(at * 5 + 1, at * 5 + 5) + f"<p>{' '.join(links)}</p>")
    assert titles_in(scrape(site.url + "/list")[1]) == titles(15)


def test_numbered_pages_are_fetched_together_and_kept_in_order(site, scrape):
    url = serve_listing(site, pages=5, pager=numbers)
    together = threading.Barrier(3, timeout=30)
    for path in map(path_of, (3, 4, 5)):
        site.pages[path] = lambda request, html=site.pages[path]: (together.wait(), html)[1]
    run, rows = scrape(url, concurrency=4)
    assert (run.complete, titles_in(rows), len(site.paths)) == (True, titles(25), 5)


def test_links_are_resolved_after_redirects_and_refreshes(site, scrape):
    site.pages["/old"] = redirect("/moved")
    site.pages["/moved"] = '<meta http-equiv="refresh" content="0; URL=/shop/one">'
    site.pages["/shop/one"] = page(
        cards(1, 5).replace('"/works', '"works') + '<a href="two">Next</a>'
    )
    site.pages["/shop/two"] = page(cards(6, 6))
    rows = scrape(site.url + "/old")[1]
    assert (rows[0]["link"], len(rows)) == (f"{site.url}/shop/works/1", 6)


def test_a_previous_link_in_the_same_markup_is_not_taken_for_the_next(site, scrape):
    def pager(number, last):
        links = ((number - 1, "‹"), (number + 1, "›"))
        return "<p class=pager>" + "".join(
            f'<a class="go" href="{path_of(n)}">{t}</a>' for n, t in links if 0 < n <= last
        )

    assert titles_in(scrape(serve_listing(site, pager=pager))[1]) == titles(20)


def test_a_next_link_that_changes_its_markup_is_still_followed(site, scrape):
    url = serve_listing(site, pages=5)
    site.pages[path_of(3)] = (
        site.pages[path_of(3)].replace('class="next"', "").replace("Next", "Older posts")
    )
    assert titles_in(scrape(url)[1]) == titles(25)


def test_a_field_that_page_one_lacks_or_holds_constant_is_learned_from_page_two(site, scrape):
    def varied(n):
        extra = (
            f'<span class="wing">{"East" if n <= 5 else "West"}</span>'
            + f'<p class="note">Lent in May by {n}x</p>' * (n > 5)
        )
        return card(n).replace("</div>", f"{extra}</div>")

    rows = scrape(serve_listing(site, card=varied))[1]
    assert [(row["wing"], row["note"]) for row in rows[4:6]] == [
        ("East", None),
        ("West", "Lent in May by 6x"),
    ]


@pytest.mark.parametrize(
    "beyond",
    [redirect("/list"), page(cards(11, 15) + next_link(4, 9)), page("<p>No results.</p>")],
)
def test_a_loop_or_an_empty_page_is_the_end(site, scrape, beyond):
    url = serve_listing(site, pages=3, pager=lambda number, last: next_link(number, 9))
    site.pages[path_of(4)] = beyond
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (True, titles(15))


def test_a_pager_that_wraps_round_is_not_followed_again(site, scrape):
    run, _ = scrape(serve_listing(site, pager=lambda number, last: next_link(number % last, 9)))
    assert (run.complete, run.items, len(site.paths)) == (True, 20, 4)


@pytest.mark.parametrize("number", [2, 3])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=500), "HTTP 500"),
        (Reply(status=404), "HTTP 404"),
        ("<title>Works</title><p>Please verify you are human.</p>", "a challenge for robots"),
        (page("<form><input type=password></form>"), "asks for a login"),
        (Reply("{}", headers={"Content-Type": "application/json"}), "not a web page"),
        ("<div>" * 5000, "limit of 2,000 levels"),
    ],
    ids=["500", "404", "challenge", "login", "json", "deep"],
)
def test_a_failed_page_makes_the_run_incomplete_and_keeps_the_rest(
    site, scrape, number, reply, cause
):
    url = serve_listing(site)
    site.pages[path_of(number)] = reply
    run, rows = scrape(url)
    assert (run.status, run.stop_reason, titles_in(rows)) == (
        "failed",
        "page_failed",
        titles(number * 5 - 5),
    )
    assert f"Page {number} failed" in run.warnings[0] and cause in run.warnings[0]


def test_pages_after_a_failed_one_are_got_where_their_addresses_are_known(site, scrape):
    url = serve_listing(site, pages=5, pager=numbers)
    site.pages[path_of(3)] = Reply(status=500)
    run, rows = scrape(url)
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(10) + titles(10, 16))


def test_a_page_that_fails_once_costs_nothing(site, scrape):
    url = serve_listing(site)
    site.pages[path_of(3)] = in_turn(Reply(status=503), site.pages[path_of(3)])
    assert scrape(url)[0].items == 20


@pytest.mark.parametrize(
    ("caption", "warning"),
    [
        ("<p>Showing 1–5 of 23</p>", "The page says 'Showing 1–5 of 23', but 20 items were found."),
        ("<p>Page 1 of 6</p>", "The page states 6 pages, but 4 were read."),
    ],
)
def test_fewer_than_the_page_states_is_a_shortfall(site, scrape, caption, warning):
    url = serve_listing(site, caption=caption)
    run, _ = scrape(url)
    assert (run.complete, run.stop_reason) == (False, "shortfall")
    assert (run.warnings, run.warnings[0].code) == ([warning], "total_not_reached")
    assert scrape(url, ignore_total=True)[0].complete
    assert scrape(url, pages=2)[0].complete


def test_a_dead_link_beyond_the_stated_total_is_no_loss(site, scrape):
    url = serve_listing(
        site, caption="<p>20 results</p>", pager=lambda number, last: next_link(number, 9)
    )
    assert scrape(url)[0].complete


def test_the_safety_cap_is_incomplete_and_a_users_limit_goes_beyond_it(site, scrape, monkeypatch):
    monkeypatch.setattr(limits, "SAFETY_CAP_PAGES", 3)
    url = serve_listing(site, pages=6)
    capped, limited = scrape(url)[0], scrape(url, pages=5)[0]
    assert (capped.complete, capped.stop_reason, capped.items) == (False, "safety_cap", 15)
    assert (limited.complete, limited.stop_reason, limited.items) == (True, "page_limit", 25)
    assert scrape(serve_listing(site, pages=3), relearn=True)[0].complete


def test_a_column_that_goes_blank_is_reported(site, scrape):
    url = serve_listing(site)
    site.pages[path_of(3)] = site.pages[path_of(3)].replace('class="artist"', 'class="maker"')
    assert scrape(url)[0].warnings == ["artist was empty on all of page 3, and full before it."]


def test_a_next_link_cannot_lead_to_another_private_origin(site, other_site, scrape):
    site.pages["/list"] = page(
        cards(1, 5) + f'<a rel="next" href="{other_site.url}/list?page=2">Next</a>'
    )
    run, _ = scrape(site.url + "/list")
    assert not run.complete and "private address" in run.warnings[0]
    assert other_site.requests == []


def test_requests_keep_their_distance(site, scrape):
    scrape(serve_listing(site), delay=400)
    assert site.requests[-1].at - site.requests[0].at >= 3 * 0.4


def test_a_page_with_no_list_says_so_and_leaves_no_source(site, workspace):
    site.pages["/about"] = page("<p>We have sold pictures for years.</p>")
    with pytest.raises(GleaneryError, match=r"No list was found.*\n.*`item_selector`"):
        workspace.scrape(site.url + "/about")
    assert workspace.sources() == workspace.datasets() == workspace.resume() == []


def test_selectors_overrule_the_analysis(site, scrape):
    for number in (1, 2):
        staff = "".join(f'<p class="staff"><b>{name} {number}x</b></p>' for name in ("Ada", "Ben"))
        site.pages[f"/{number}"] = page(
            cards(1, 9) + staff + '<i><a href="/2">Onwards</a></i>' * (number == 1)
        )
    run, rows = scrape(
        site.url + "/1", item_selector="p.staff", next_selector="i:contains('Onwards')"
    )
    assert (run.complete, titles_in(rows)) == (True, ["Ada 1x", "Ben 1x", "Ada 2x", "Ben 2x"])
    assert scrape(site.url + "/1")[0].items == 9


@pytest.mark.parametrize("option", ["item_selector", "next_selector"])
def test_a_selector_that_matches_nothing_is_an_error(site, scrape, option):
    with pytest.raises(GleaneryError, match=r"'\.absent' matches no"):
        scrape(serve_listing(site), **{option: ".absent"})
