import json
from contextlib import closing, suppress

import pytest
from support.catalogue import card, page
from support.forms import (
    ARTIST,
    OTHER_ARTIST,
    WORKS,
    cookie,
    results,
    route,
    sent,
    titles_by,
    works_by,
)
from support.site import Reply

from gleanery import GleaneryError, UsageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import FetchOptions, checked_access
from gleanery.scrape.pages import Pages
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer

BOX = '<label>Artist <input name="q"></label><button>Search</button>'


def titles_of(rows):
    return [row["title"] for row in rows]


def serve_by_links(site):
    def found(request):
        fields = sent(request)
        number = int(fields.get("page", 1))
        shown, has_more = results(fields["q"], number)
        query = f"q={fields['q'].replace(' ', '+')}&amp;page={number + 1}"
        return page(shown + (f'<a href="/found?{query}">Next</a>' if has_more else ""))

    route(site, {"/": lambda r: page(f'<form action="/found">{BOX}</form>'), "/found": found})
    return f"{site.url}/"


def serve_by_button(site):
    def answer(request):
        fields, token = sent(request), '<input type="hidden" name="csrf" value="t0k">'
        if not request.body:
            return Reply(
                page(f'<form method="post">{token}{BOX}</form>'), 200, {"Set-Cookie": "c=1"}
            )
        if (fields["csrf"], cookie(request, "c")) != ("t0k", "1"):
            return Reply("Forbidden", 403)
        number = int(fields.get("page", 1))
        shown, has_more = results(fields["q"], number)
        button = f'<button name="page" value="{number + 1}">Next</button>' if has_more else ""
        box = BOX.replace('name="q"', f'name="q" value="{fields["q"]}"')
        return page(f'<form method="post">{token}{box}{shown}{button}</form>')

    site.pages["/find"] = answer
    return f"{site.url}/find"


def serve_by_postback(site):
    def answer(request):
        fields, body = sent(request), ""
        artist = fields.get("__VIEWSTATE", "") or fields.get("ctl00$Main$txtArtist")
        if "ctl00$Main$btnFind" in fields or fields.get("__EVENTTARGET") == "grid":
            number = int((fields["__EVENTARGUMENT"] or "Page$1").removeprefix("Page$"))
            link = "<td><a href=\"javascript:__doPostBack('grid','Page${0}')\">{0}</a></td>"
            numbers = range(1, (len(works_by(artist)) + 1) // 2 + 1)
            cells = (
                f"<td><span>{n}</span></td>" if n == number else link.format(n) for n in numbers
            )
            body = f"{results(artist, number)[0]}<table><tr>{''.join(cells)}</tr></table>"
        return page(
            f'<form method="post"><input type="hidden" name="__VIEWSTATE" value="{artist or ""}">'
            '<input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">'
            '<header><input name="u"><input type="password" name="p">'
            '<input type="submit" name="in" value="Log in"></header>'
            '<table><tr><td>Artist:</td><td><input name="ctl00$Main$txtArtist"></td></tr><tr><td>'
            '<input type="submit" name="ctl00$Main$btnFind" value="Go"></td></tr></table>'
            f"{body}</form>"
        )

    site.pages["/Find.aspx"] = answer
    return f"{site.url}/Find.aspx"


def serve_from_session(site):
    """The links to later pages hold nothing of the search, and all pages have one date."""
    searches = {}

    def answer(request):
        fields = sent(request)
        if not (request.body or fields):
            return page(f'<form method="post">{BOX}</form>')
        if "If-Modified-Since" in request.headers:
            return Reply(status=304)
        key = str(len(searches)) if request.body else cookie(request, "s")
        number = int(fields.get("page", 1))
        shown, has_more = results(searches.setdefault(key, fields.get("q", "")), number)
        link = f'<a href="/find?page={number + 1}">Next</a>' if has_more else ""
        headers = {"Set-Cookie": f"s={key}", "Last-Modified": "Wed, 01 Jan 2020 00:00:00 GMT"}
        return Reply(page(shown + link), 200, headers)

    route(site, {"/find": answer})
    return f"{site.url}/find"


SITES = [serve_by_links, serve_by_button, serve_by_postback, serve_from_session]


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("GLEANERY_BROWSER", "/no/browser")


@pytest.mark.parametrize("serve", SITES)
def test_a_search_is_paged_and_run_again_with_no_browser(
    no_browser, serve, site, scrape, workspace
):
    run, rows = scrape(serve(site), fill={"Artist": ARTIST}, name="found")
    assert run.complete, run.warnings
    assert titles_of(rows) == titles_by(ARTIST)
    assert workspace.run("found").complete
    assert titles_of(workspace.rows("found")) == titles_by(ARTIST)
    assert not any("gleanery" in path for path in site.paths)


@pytest.mark.parametrize("serve", SITES)
def test_another_search_gets_none_of_the_first_ones_pages(no_browser, serve, site, scrape):
    url = serve(site)
    scrape(url, fill={"Artist": ARTIST})
    run, rows = scrape(url, fill={"Artist": OTHER_ARTIST})
    assert (run.complete, titles_of(rows)) == (True, titles_by(OTHER_ARTIST))


@pytest.mark.parametrize("serve", SITES)
def test_an_interrupted_search_is_resumed(no_browser, serve, site, workspace):
    def interrupt(progress):
        if progress.pages == 2:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        workspace.scrape(serve(site), fill={"Artist": ARTIST}, name="found", on_progress=interrupt)
    assert [run.complete for run in workspace.resume()] == [True]
    assert titles_of(workspace.rows("found")) == titles_by(ARTIST)


def test_one_run_can_search_for_other_values_in_turn(site):
    url = serve_by_button(site)
    options = FetchOptions(checked_access(url, {}, {}, None), delay=0)
    with (
        closing(Database("pages.db")) as database,
        closing(Pages(Fetcher(options, SharedPacer(database)))) as pages,
    ):
        for artist in (ARTIST, OTHER_ARTIST, ARTIST):
            pages.use_form(url, {"q": artist})
            pages.prefetch([url])
            assert titles_by(artist)[0].encode() in pages.peek(url).body
            assert titles_by(artist)[0] in pages.get(url, keep=True).html
        pages.use_form(url, {})
        assert "works" not in pages.get(url).html


def test_values_are_sent_in_the_charset_of_the_page(site, scrape):
    form = page(f'<form action="/found">{BOX}</form>').replace("utf-8", "windows-1251")
    site.pages["/"] = Reply(form.encode(), headers={"Content-Type": "text/html"})
    site.pages["/found?q=%D0%E5%EF%E8%ED"] = page(results("", 1, size=5)[0])
    assert len(scrape(site.url, fill={"q": "Репин"})[1]) == 5


@pytest.mark.parametrize("serve", [serve_by_links, serve_by_button])
def test_the_browser_engine_fills_in_the_form(chromium, serve, site, scrape):
    run, rows = scrape(serve(site), fill={"q": ARTIST}, engine="browser")
    assert (run.complete, titles_of(rows)) == (True, titles_by(ARTIST))


SHOW = """async function show(artist) {
  works.innerHTML = await (await fetch('/part?q=' + encodeURIComponent(artist))).text() }"""
SCRIPTED = {
    "no form": '<input placeholder="Artist" id="a"><button onclick="show(a.value)">Search</button>',
    "enter": '<input placeholder="Artist" onkeydown="event.key == \'Enter\' && show(this.value)">',
    "a listener": f"<form id=f>{BOX}</form><script>f.addEventListener('submit', "
    "event => { event.preventDefault(); show(f.q.value) })</script>",
    "built by a script": "<p id=p></p><script>p.innerHTML = `<label>Artist <select "
    f'onchange="show(this.value)"><option>Any<option>{ARTIST}</select></label>`</script>',
}


@pytest.mark.parametrize("form", SCRIPTED.values(), ids=SCRIPTED)
def test_a_form_that_only_scripts_handle_goes_through_the_browser(
    chromium, form, site, scrape, workspace
):
    everything = "".join(map(card, WORKS))
    html = page(f'{form}<div id="works">{everything}</div><script>{SHOW}</script>')
    part = lambda request: "".join(map(card, works_by(sent(request)["q"])))  # noqa: E731
    route(site, {"/": lambda request: html, "/part": part})
    run, rows = scrape(site.url, fill={"Artist": ARTIST}, name="found")
    assert (run.complete, titles_of(rows)) == (True, titles_by(ARTIST))
    assert workspace.run("found").complete
    assert titles_of(workspace.rows("found")) == titles_by(ARTIST)


def test_rows_that_a_filter_only_hides_are_left_out(chromium, site, scrape):
    hide = "for (const c of works.children) c.hidden = !c.textContent.includes(this.value)"
    box = f"<input id=q onkeyup={json.dumps(hide)}><script></script>"
    site.pages["/"] = page(f'{box}<div id="works">{"".join(map(card, WORKS))}</div>')
    assert titles_of(scrape(site.url, fill={"q": ARTIST})[1]) == titles_by(ARTIST)


def test_the_http_engine_says_when_a_form_needs_scripts(site, scrape):
    site.pages["/"] = page(SCRIPTED["no form"])
    with pytest.raises(GleaneryError, match="only scripts can send its form"):
        scrape(site.url, fill={"Artist": ARTIST}, engine="http")


def test_an_unknown_field_is_wrong_usage_and_sends_nothing(site, scrape):
    with pytest.raises(UsageError, match=r"a field 'painter'. There are: q \(Artist\)"):
        scrape(serve_by_button(site), fill={"painter": ARTIST})
    assert not any(request.body for request in site.requests)


def test_firecrawl_and_saved_files_take_no_form(monkeypatch, site, workspace, tmp_path):
    (tmp_path / "saved.html").write_text(page(BOX))
    with pytest.raises(UsageError, match="saved file"):
        workspace.scrape("saved.html", fill={"q": ""})
    monkeypatch.setenv("FIRECRAWL_API_KEY", "fc-key")
    with pytest.raises(UsageError, match="cannot fill in a form"):
        workspace.scrape(site.url, fill={"q": ""}, engine="firecrawl")
    assert (site.requests, workspace.resume()) == ([], [])


def test_a_shorter_search_is_not_held_to_the_length_of_another(no_browser, site, scrape):
    url = serve_by_postback(site)
    first, _ = scrape(url, fill={"Artist": "a"})
    second, rows = scrape(url, fill={"Artist": ARTIST})
    assert (second.complete, titles_of(rows)) == (True, titles_by(ARTIST))
    assert first.source_id != second.source_id


@pytest.mark.parametrize("serve", SITES)
def test_a_search_is_made_for_each_value(no_browser, serve, site, scrape):
    run, rows = scrape(serve(site), fill={"Artist": "{who}"}, each={"who": [ARTIST, OTHER_ARTIST]})
    assert run.complete, run.warnings
    assert titles_of(rows) == titles_by(ARTIST) + titles_by(OTHER_ARTIST)
