import pytest
from support.catalogue import ARTISTS, cards, page, titles
from support.forms import LOGIN_FORM
from support.site import Reply, redirect

from gleanery import GleaneryError
from gleanery.core.records import utc_now
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import analyse_page
from gleanery.html.document import Document
from gleanery.scrape.learning.articles import is_part_of_article
from gleanery.scrape.learning.no_list import is_incidental

LOGIN = LOGIN_FORM.format(action="")
SEARCH = """<form><label>Artist <input name="q"></label>
<select name="medium"><option>Oil<option>Ink</select><button>Search</button></form>"""
PARAGRAPH = "<p>" + "The kiln was lit in the autumn, and it burned for the whole winter. " * 3
CHALLENGE = '<form id="challenge-form"></form><p>Checking your browser</p>'
APP = '<div id="root"></div><script src="/app.js"></script>'
LINE = "<div class=line><label>{0}</label><input name={0}><small>Enter your {0}</small></div>"
LINES = "".join(map(LINE.format, ("Name", "Email", "Phone", "Subject")))
CONTACT = f"<form method=post>{LINES}<textarea name=text></textarea><button>Send</button></form>"
SUGGESTIONS = f"<p>No results found.</p><h2>You may also like</h2><div>{cards(1, 4)}</div>"
SUBJECTS = "Help Privacy Terms Careers Press Status Partners Imprint Security".split()
SECTIONS = "".join(f"<h2>{word}</h2>{PARAGRAPH}{word}.{PARAGRAPH}" for word in SUBJECTS[:5])
PUBLISHED = '<meta property="article:published_time" content="2025-05-01">'
LINKS = [f'<li><a href="/{word}">{word} at the gallery</a></li>' for word in SUBJECTS]
MENUS = [f"<footer><ul>{''.join(LINKS)}</ul></footer>", f"<div><ul>{''.join(LINKS[:5])}</ul></div>"]


def bare(body):
    return f"<!doctype html><html><title>Works</title><body>{body}</body></html>"


CAUSES = {
    "login": (bare(LOGIN), "login_needed", "gleanery scrape {url} --login USER"),
    "redirect": (redirect("/login"), "login_needed", "gleanery login {url}"),
    "401": (Reply(status=401), "login_needed", "--login USER"),
    "403": (Reply(status=403), "access_denied", "gleanery login {url}"),
    "search": (
        bare(SEARCH),
        "search_needed",
        "q (Artist), medium. Try `gleanery scrape {url} --fill q=",
    ),
    "article": (bare(f"<h1>Kilns</h1>{PARAGRAPH * 5}"), "page_is_article", "{url}"),
    "sections": (bare(f"<h1>Kilns</h1>{SECTIONS}"), "list_is_in_article", "selector 'body > h2'"),
    "challenge": (bare(CHALLENGE), "challenged", "gleanery login {url}"),
    "403 challenge": (
        Reply(status=403, headers={"cf-mitigated": "challenge"}),
        "challenged",
        "robots",
    ),
    "contact": (bare(CONTACT), "general", "a form for sending something"),
    "suggestions": (bare(SUGGESTIONS), "general", "says that it has no results"),
    "app": (bare(APP), "page_is_app", "gleanery scrape {url} --engine browser"),
    "other": (bare("<h1>Hello</h1><p>Open daily.</p>"), "no_list", "--item-selector"),
}


@pytest.mark.parametrize(("answer", "code", "advice"), CAUSES.values(), ids=CAUSES)
def test_the_cause_is_named_with_the_command_to_try(answer, code, advice, site, workspace):
    site.pages |= {"/works": answer, "/login": bare(LOGIN)}
    url = f"{site.url}/works"
    with pytest.raises(GleaneryError) as caught:
        workspace.scrape(url, engine="http")
    assert caught.value.code == code
    assert advice.format(url=url) in caught.value.explain("cli")


def analyse(html):
    document = Document(html, "https://example.org/works")
    return analyse_page(document, Context(document.culture, utc_now()))


def has_incidental_list(html):
    found = analyse(html)
    return not found.rows or is_incidental(found.document, found.rows, found.document.url)


@pytest.mark.parametrize("form", [LOGIN, SEARCH])
@pytest.mark.parametrize("menu", MENUS)
def test_a_menu_beside_a_form_is_not_the_listing(form, menu, site, workspace):
    site.pages["/"] = bare(form + menu)
    with pytest.raises(GleaneryError) as caught:
        workspace.scrape(site.url)
    assert caught.value.code == ("login_needed" if form == LOGIN else "search_needed")


@pytest.mark.parametrize("form", [LOGIN, SEARCH])
def test_a_short_listing_beside_a_form_is_the_listing(form):
    assert not has_incidental_list(page(form + cards(1, 4)))


@pytest.mark.parametrize(
    ("item", "is_listing"),
    [
        ("<section><h2>{word}</h2>{text}{text}</section>", False),
        ("<h2>{word}</h2>{text} See <a href=/{n}>this</a>.{text}", False),
        ("<h2>{n}. {word}</h2>{text}{text}", True),
        ("<h2>What is {word}?</h2>{text}{text}", True),
        ("<h2><a href=/{n}>{word}</a></h2>{text}{text}", True),
        ("<h2>{word}</h2>{text}<p><a href=/{n}>Read more</a>", True),
        ("<h2>{word}</h2><p>Open since 19{n}0{text}", True),
        ("<div class=member><h2>{word}</h2>{text}{text}</div>", True),
    ],
)
def test_sections_of_an_article_are_told_from_long_items(item, is_listing):
    items = (item.format(n=n, word=w, text=PARAGRAPH + w) for n, w in enumerate(SUBJECTS[:6], 1))
    html = bare(f"<h1>Kilns</h1><main>{''.join(items)}</main>")
    assert is_part_of_article(analyse(html)) != is_listing


@pytest.mark.parametrize(
    ("head", "count", "is_listing"), [(PUBLISHED, 4, False), (PUBLISHED, 12, True), ("", 4, True)]
)
def test_a_few_related_posts_under_a_long_article_are_no_listing(head, count, is_listing):
    posts = "".join(
        f'<div class=post><h3><a href="/{n}">{title}</a></h3><time>2025-04-1{n % 9}</time></div>'
        for n, title in enumerate(titles(count))
    )
    html = bare(f"{head}<h1>Kilns</h1>{PARAGRAPH * 20}</p><div>{posts}</div>")
    assert is_part_of_article(analyse(html)) != is_listing


def test_an_articles_own_list_is_read_and_said_to_be_a_guess(site, scrape):
    items = (f"<h2>{n}. {word}</h2>{PARAGRAPH}{word}" for n, word in enumerate(SUBJECTS, 1))
    site.pages["/"] = bare(f"{PUBLISHED}<h1>Nine kilns</h1>{''.join(items)}")
    run, rows = scrape(site.url)
    assert len(rows) == 9
    assert [warning.code for warning in run.warnings] == ["page_is_article"]


@pytest.mark.parametrize(
    "choice", [{"item_selector": "body > h2"}, {"examples": {"title": "Help"}}]
)
def test_an_articles_sections_are_scraped_when_they_are_asked_for(site, scrape, choice):
    site.pages["/"] = bare(f"<h1>Kilns</h1>{SECTIONS}")
    assert [row["title"] for row in scrape(site.url, **choice)[1]] == SUBJECTS[:5]


def test_a_close_call_between_two_lists_gives_the_example_that_picks_the_other(site, scrape):
    talks = [f"Talk on {title.lower()}" for title in titles(8, 20)]
    entries = "".join(
        f'<li class="talk"><h3><a href="/talks/{n}">{name}</a></h3><p class="speaker">'
        f'{ARTISTS[n % 4]}</p><p class="room">Room {n + 101}</p></li>'
        for n, name in enumerate(talks)
    )
    site.pages["/"] = page(f"<div>{cards(1, 8)}</div><ol>{entries}</ol>")
    run, taken = scrape(site.url)
    (warning,) = run.warnings
    assert "--example 'title=" in warning.hint_for("cli")
    run, picked = scrape(site.url, examples={"title": warning.values["value"]})
    found = sorted([row["title"] for row in rows] for rows in (taken, picked))
    assert (found, run.warnings) == (sorted([titles(8), talks]), [])
