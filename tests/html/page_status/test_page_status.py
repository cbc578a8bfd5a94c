import json
import pickle

import pytest

from gleanery.html.document import Document
from gleanery.html.page_status import Expected, SiteHistory, judge, measure_page, says_no_results

SITE = "https://venue.example"
FRAME = '<nav><a href="/about">About</a> <a href="/visit">Visit</a></nav>'
PROSE = "<p>" + "The quartet plays works of three centuries. " * 50 + "</p>"
EVENT = f"""<script type="application/ld+json">{json.dumps({"@type": "Event"})}</script>"""


def page(body, title="Venue", head="", frame=FRAME):
    return f"<html><head><title>{title}</title>{head}</head><body>{frame}{body}</body></html>"


def shape(html, path="/e/7"):
    return measure_page(Document(html, SITE + path))


def status(html, path="/e/7", **expected):
    return judge(shape(html, path), Expected(**{"url": SITE + path, **expected})).status


def basque_notice(number, frame=FRAME):
    text = f"<h1>Itxaron pixka bat</h1><p>Eskaera gehiegi. Erreferentzia {81234 + number}</p>"
    return page(text, frame=frame)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (page("<h1>Oops! That page can’t be found.</h1>"), "not_found"),
        (page("<p>Try the search.</p>", title="404 | Venue"), "not_found"),
        (page("<h1>Страница не найдена</h1>"), "not_found"),
        (page("<h1>お探しのページは見つかりませんでした</h1>"), "not_found"),
        (page("<p>This domain is for sale.</p>"), "not_found"),
        (page("<h1>403 Forbidden</h1>"), "blocked"),
        (page('<p>Momentito</p><form id="challenge-form"></form>'), "blocked"),
        (page('<h1>Sartu</h1><form><input type="password"></form>'), "login"),
        (page("<p>Your session has expired.</p>"), "login"),
        (page("<h1>Slow down</h1><p>Too many requests. Request id 7001</p>"), "rate_limited"),
        (page("<p>您的访问过于频繁，请稍后再试</p>"), "rate_limited"),
        (page("<h1>Wartungsarbeiten</h1><p>Wir sind bald zurück.</p>"), "maintenance"),
        (page("<h1>Error establishing a database connection</h1>"), "error"),
        (page("<h1>Oops</h1><p>Something went wrong.</p>"), "error"),
        (page("<p>SQLSTATE[HY000] [2002] Connection refused</p>"), "error"),
        ('{"message": "overloaded"}', "error"),
        (page("<h1>Samahani</h1><p>Jaribu tena baadaye. Ombi 7f3a9c01be42d5</p>"), "error"),
        ("", "blank"),
        (page("<main></main>", frame='<header><img src="logo.png">Venue</header>'), "blank"),
        (page(f"<ul><li>{PROSE}</li></ul>").partition("</ul>")[0], "cut_off"),
        (page(PROSE).partition("</body>")[0] + '<a href="/e', "cut_off"),
        (page(PROSE + "<script>var a = '</div>'; go()</script>").partition("go()")[0], "cut_off"),
        (page(PROSE + "<br />\n<b>Fatal error</b>:  Out of memory on line <b>8</b>"), "cut_off"),
    ],
)
def test_a_notice_is_known_by_itself(html, expected):
    assert status(html) == expected


@pytest.mark.parametrize(
    ("html", "path"),
    [
        (page("<h1>Slow Down</h1><p>A jazz trio. 3 March, 8pm.</p>"), "/e/7"),
        (page("<h1>Forbidden</h1><p>A film. 3 March, 8pm.</p>"), "/e/7"),
        (page("<h1>Room 404</h1><p>An installation.</p>"), "/e/7"),
        (page("<h1>Access Denied</h1><p>A play.</p>", head=EVENT), "/e/7"),
        (page("<h1>Too many requests</h1><p>A status code.</p>"), "/docs/too-many-requests"),
        (page(f"<h1>Down for maintenance</h1>{PROSE * 2}"), "/e/7"),
        (page('<h1>Log in</h1><form><input type="password"></form>'), "/login"),
        (page("<h1>Gala</h1>", frame='<header><input type="password"></header>'), "/e/7"),
        (page("<h1>Gala</h1><p>You must be logged in to post a comment.</p>"), "/e/7"),
        (page('<h1>Write</h1><textarea></textarea><div class="g-recaptcha"></div>'), "/write"),
        (page('<div id="app"></div><script src="app.js"></script>', frame=""), "/e/7"),
        (page('<img src="poster.jpg">'), "/e/7"),
        ("<!doctype html><title>Gala</title><ul><li>One<li>Two</ul><p>Free", "/e/7"),
    ],
)
def test_a_real_page_that_resembles_a_notice_is_ok(html, path):
    assert status(html, path) == "ok"


def test_a_page_that_names_its_item_is_ok_whatever_the_name():
    html = page("<h1>Page Not Found</h1><p>A novel.</p>")
    assert (status(html), status(html, title="Page Not Found")) == ("not_found", "ok")


def test_a_script_shell_is_blank_once_its_scripts_have_run():
    assert status(page('<script src="app.js"></script>'), is_rendered=True) == "blank"


def test_a_redirect_to_the_home_page_is_not_the_page():
    assert status(page(PROSE), "/", url=f"{SITE}/e/7") == "redirected"
    assert status(page(PROSE), "/", url=f"{SITE}/index.html") == "ok"


def test_pages_that_differ_only_by_a_request_id_are_notices_in_any_language():
    site = SiteHistory()
    first = shape(basque_notice(1), "/e/1")
    assert judge(first, Expected(site=site)).is_ok
    site.add(first)
    second = judge(shape(basque_notice(2), "/e/2"), Expected(site=site))
    assert (second.status, second.look_alikes) == ("error", (f"{SITE}/e/1",))


def test_pages_that_differ_by_the_date_in_their_address_are_not_notices():
    site = SiteHistory()
    site.add(shape(page("<p>2027-01-02: itxita</p>"), "/day/2027-01-02"))
    assert status(page("<p>2027-01-03: itxita</p>"), "/day/2027-01-03", site=site) == "ok"


def test_a_notice_in_place_of_a_good_copy_is_known_in_any_language():
    earlier = shape(page("<h1>Gala</h1><p>An evening.</p>", head=EVENT))
    assert status(basque_notice(1), earlier=earlier) == "error"
    assert status(page("<h1>Gala</h1><p>Sold out.</p>"), earlier=earlier) == "ok"


@pytest.mark.parametrize(
    ("instead", "expected"),
    [
        ("<p>Sorry, we could not load the events.</p>", "error"),
        ("<p>Error 429: too many requests.</p>", "rate_limited"),
        ('<form><input type="password"></form>', "login"),
        ("<p>Our new season will be announced in spring.</p>", "ok"),
    ],
)
def test_a_notice_in_place_of_a_part_of_a_good_copy_is_known(instead, expected):
    intro = "<h1>What's on</h1><p>" + "Music and theatre by the river. " * 20 + "</p>"
    shows = "".join(f"<h3>Night {n}</h3><p>{n} March, in the main hall</p>" for n in range(1, 9))
    assert status(page(intro + instead), earlier=shape(page(intro + shows))) == expected


def test_a_page_without_the_end_tag_that_its_site_always_has_is_cut_off():
    html, site = page(PROSE).partition("centuries")[0], SiteHistory()
    assert status(html) == "ok"
    site.add(shape(page(PROSE), "/e/1"))
    assert status(html, site=site) == "cut_off"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>No results for “oboe”.</p>", True),
        ("<p><b>0</b> results</p>", True),
        ("<p>Leider keine passenden Treffer.</p>", True),
        ("<p>該当する商品はありません</p>", True),
        ("<p>10 results</p>", False),
        ("<p hidden>No results</p><p>Loading</p>", False),
        ("<p>No products in the cart.</p>", False),
    ],
)
def test_no_results_is_what_the_visitor_is_told(body, expected):
    assert says_no_results(Document(page(body), SITE)) is expected


def test_a_shape_can_pass_between_processes():
    assert pickle.loads(pickle.dumps(shape(page(PROSE)))) == shape(page(PROSE))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/e/parsing", "<h1>Parsing</h1><p>It returns a tree, and reports an error if not.</p>"),
        ("/e/7", "".join(f'<a href="/e/{n}">Error {n}</a>' for n in "abcd") + "<p>Contents</p>"),
    ],
)
def test_a_short_page_among_long_ones_may_speak_of_errors(path, body):
    site = SiteHistory()
    for number in range(4):
        site.add(shape(page(PROSE), f"/e/{number}"))
    assert status(page(body), path, site=site) == "ok"


@pytest.mark.parametrize(("good_pages", "expected"), [(1, "error"), (5, "ok")])
def test_one_text_at_most_addresses_of_a_site_is_a_notice(good_pages, expected):
    site, same = SiteHistory(), page("<h1>Itxaron pixka bat</h1><p>Eskaera gehiegi.</p>")
    for number in range(good_pages):
        site.add(shape(page(PROSE), f"/about/{number}"))
    for number in range(2):
        site.add(shape(same, f"/e/{number}"))
    assert status(same, site=site) == expected
