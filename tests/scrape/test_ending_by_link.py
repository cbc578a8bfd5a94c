"""A listing's end is believed only if nothing speaks of more pages."""

import pytest
from support.catalogue import cards, next_link, numbers, page, path_of, serve_listing, titles
from support.site import Reply, in_turn, redirect

from gleanery import GleaneryError

NO_RESULTS = page("<p>Keine Ergebnisse.</p>")
BAD_PAGES = {
    "blank": "",
    "empty frame": page("").replace("<h1>Works</h1>", ""),
    "cut off": page(cards(11, 15)).partition("no. 14")[0],
    "crashed": page(cards(11, 12) + "<br />\n<b>Fatal error</b>: Out of memory on line <b>8</b>"),
    "rate limit": page("<p>Liian monta pyyntöä. Tunnus 7f3a9c01be42</p>"),
    "unknown language": page("<p>Datu-basea ez dago erabilgarri une honetan.</p>"),
    "failed search": page("<p>The search timed out.</p><p>No results</p>"),
    "teaser": page(cards(11, 12) + "<p>Sign in to see more results</p>"),
    "full, and then a wall": page(cards(11, 15) + "<form><input type=password></form>"),
    "error after some items": page(cards(11, 13) + "<p>Something went wrong.</p>"),
    "no more for guests": page('<p>No more results. <a href="/in">Sign in</a> for the rest.</p>'),
    "placeholders": page('<div id="works">' + '<div class="card"><h3></h3></div>' * 5 + "</div>"),
    "home": redirect("/"),
    "other list": redirect("/sale"),
}


def always_next(number, last):
    return next_link(number, 99)


def titles_in(rows):
    return [row["title"] for row in rows]


@pytest.mark.parametrize("bad", BAD_PAGES.values(), ids=BAD_PAGES)
def test_a_bad_page_is_tried_again_and_then_makes_the_run_incomplete(site, scrape, bad):
    url = serve_listing(site)
    site.pages["/"], site.pages["/sale"] = page(cards(70, 74)), page(cards(80, 84))
    good, site.pages[path_of(3)] = site.pages[path_of(3)], bad
    run, rows = scrape(url)
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(10))
    assert site.paths.count(path_of(3)) == 3

    site.pages[path_of(3)] = in_turn(bad, good)
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (True, titles(20))


@pytest.mark.parametrize("gap", [NO_RESULTS, page(""), redirect("/list")])
def test_an_apparent_end_with_items_beyond_it_is_a_failed_page(site, scrape, gap):
    url = serve_listing(site, pages=5)
    site.pages[path_of(3)] = gap
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (False, titles(10) + titles(10, 16))
    assert "though page 4 has more" in run.warnings[0]


def test_an_empty_page_that_the_pager_promised_is_no_end(site, scrape):
    url = serve_listing(site, pager=numbers)
    site.pages[path_of(4)] = NO_RESULTS
    run, _ = scrape(url)
    assert not run.complete and "the pager shows 4 pages" in run.warnings[0]


def test_a_page_that_lost_its_pager_is_followed_by_those_promised_before(site, scrape):
    url = serve_listing(site, pages=6, pager=numbers)
    site.pages[path_of(3)] = page(cards(11, 15))
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (True, titles(30))


def test_a_short_page_without_the_pager_that_showed_more_is_no_end(site, scrape):
    url = serve_listing(site, pager=numbers)
    site.pages |= {path_of(3): page(cards(11, 12)), path_of(4): NO_RESULTS}
    assert not scrape(url)[0].complete


def test_an_end_that_the_last_run_contradicts_is_incomplete(site, workspace):
    workspace.scrape(serve_listing(site, pages=5), name="works")
    good, site.pages[path_of(3)] = site.pages[path_of(3)], page(cards(11, 15))
    assert workspace.run("works").stop_reason == "paging_lost"
    site.pages |= {path_of(3): good, path_of(4): NO_RESULTS, path_of(5): NO_RESULTS}
    assert "the last run had 5 pages" in workspace.run("works").warnings[0]
    assert workspace.run("works", relearn=True).complete


def test_a_listing_may_shrink(site, workspace):
    workspace.scrape(serve_listing(site, pages=5), name="works")
    site.pages.clear()
    serve_listing(site, pages=3)
    run = workspace.run("works")
    assert (run.complete, run.items) == (True, 15)


@pytest.mark.parametrize("beyond", ["", Reply(status=404), redirect("/list"), page("")])
def test_a_short_last_page_shows_that_its_next_link_leads_nowhere(site, scrape, beyond):
    url = serve_listing(site, pages=3, pager=always_next)
    site.pages[path_of(4)] = page(cards(16, 17) + next_link(4, 9))
    site.pages[path_of(5)] = beyond
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (True, titles(17))


@pytest.mark.parametrize("shift", [1, 2])
def test_pages_repeated_because_new_items_pushed_the_list_along_are_no_end(site, scrape, shift):
    url, last = serve_listing(site, pages=2, pager=always_next), 5 + shift
    for number in range(3, last + 1):
        first = (number - shift) * 5 - 4
        site.pages[path_of(number)] = page(cards(first, first + 4) + next_link(number, last))
    run, rows = scrape(url)
    assert (run.complete, titles_in(rows)) == (True, titles(25))


def test_a_site_that_serves_its_last_page_for_any_higher_number_ends(site, scrape):
    url = serve_listing(site, pages=3, pager=always_next)
    for number in range(4, 30):
        site.pages[path_of(number)] = page(cards(11, 15) + next_link(number, 99))
    run, _ = scrape(url)
    assert (run.complete, run.stop_reason, run.items) == (True, "duplicate_items", 15)
    assert len(site.paths) < 8


def test_a_notice_is_not_learned_as_a_listing(site, workspace):
    offers = "".join(
        f'<li><a href="/{n}">Offer {n}</a> <i>Until {n} May</i></li>' for n in range(4)
    )
    site.pages["/list"] = page(f"<ul>{offers}</ul>").replace("Works", "Site en maintenance")
    with pytest.raises(GleaneryError, match="the site says that it is down"):
        workspace.scrape(site.url + "/list")
    assert workspace.sources() == []


def test_a_rerun_whose_first_page_is_cut_off_keeps_the_good_dataset(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    site.pages["/list"] = site.pages["/list"].partition("no. 4")[0]
    run = workspace.run("works")
    assert (run.stop_reason, len(list(workspace.rows("works")))) == ("page_failed", 20)
    assert "cut off" in run.warnings[0]


def test_a_bad_page_is_not_kept_as_the_copy_that_the_site_calls_unchanged(site, workspace):
    url = serve_listing(site)
    good, answers = site.pages[path_of(3)], [BAD_PAGES["rate limit"]]

    def with_one_etag(request):
        if request.headers.get("If-None-Match"):
            return Reply(status=304)
        return Reply(answers[-1], headers={"ETag": '"same"'})

    site.pages[path_of(3)] = with_one_etag
    assert not workspace.scrape(url, name="works").complete
    answers.append(good)
    assert workspace.run("works").items == 20


def test_the_home_page_does_not_stand_in_for_a_listing_that_redirects_there(site, workspace):
    url = serve_listing(site, pages=1)
    workspace.scrape(url, name="works")
    site.pages |= {"/list": redirect("/"), "/page/1": redirect("/"), "/": page(cards(70, 74))}
    assert "redirects to the site's home page" in workspace.run("works").warnings[0]
    with pytest.raises(GleaneryError, match="redirects to the site's home page"):
        workspace.scrape(url, name="other")
    assert workspace.scrape(site.url + "/page/1").items == 5
