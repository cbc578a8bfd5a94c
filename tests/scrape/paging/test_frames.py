from html import escape

import pytest
from support.catalogue import cards, page, serve_listing, titles
from support.site import Reply

from gleanery import GleaneryError

pytestmark = pytest.mark.usefixtures("chromium")

HEADLINES = ["New opening hours", "The roof is mended", "Summer school is full", "A gift to us"]
NEWS = "".join(
    f'<li><a href="/news/{n}">{text}</a> <time>2025-0{n}-14</time></li>'
    for n, text in enumerate(HEADLINES, 1)
)
SCRIPTED = """<!doctype html><div id=works></div><button id=next>Next</button><script>
let page = 0;
next.onclick = async () => {
  works.innerHTML = (await (await fetch(`batch/${++page}`)).text());
  next.disabled = page == 3;
};
next.onclick()</script></html>"""


def host(frame):
    return page(f"<p>{frame}</p><h2>News</h2><ul>{NEWS}</ul>")


def frame_of(url, height=700):
    return f'<iframe src="{url}" width="900" height="{height}"></iframe>'


def serve_scripted(site):
    site.pages["/embed/list"] = SCRIPTED
    site.pages |= {f"/embed/batch/{n}": cards(n * 8 - 7, n * 8) for n in (1, 2, 3)}


@pytest.fixture
def foreign(other_site, monkeypatch):
    """The other site under another name, which gives its frames a process of their own."""
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "localhost")
    return f"http://localhost:{other_site.port}"


def titles_in(rows):
    return [row["title"] for row in rows]


def test_a_list_in_a_frame_wins_over_its_hosts_news_and_is_paged(site, scrape):
    serve_scripted(site)
    site.pages["/"] = host(frame_of("/embed/list"))
    run, rows = scrape(site.url + "/")
    assert (run.strategy, run.complete, run.warnings) == ("spa", True, [])
    assert titles_in(rows) == titles(24)


def test_a_frame_from_another_site_is_paged_and_keeps_its_own_links(
    site, other_site, foreign, scrape
):
    serve_scripted(other_site)
    site.pages["/"] = host(frame_of(f"{foreign}/embed/list"))
    run, rows = scrape(site.url + "/")
    assert (run.complete, titles_in(rows)) == (True, titles(24))
    assert rows[0]["link"] == f"{foreign}/works/1"


def test_a_failed_request_in_a_frame_from_another_site_fails_the_run(
    site, other_site, foreign, scrape
):
    serve_scripted(other_site)
    other_site.pages["/embed/batch/3"] = Reply(status=500)
    other_site.pages["/embed/list"] = SCRIPTED.replace("works.innerHTML = (", "show(").replace(
        "let page", "const show = (html) => { if (html) works.innerHTML = html }; let page"
    )
    site.pages["/"] = host(frame_of(f"{foreign}/embed/list"))
    run, rows = scrape(site.url + "/")
    assert (run.stop_reason, titles_in(rows)) == ("page_failed", titles(16))


def test_a_frame_whose_data_fails_does_not_leave_its_hosts_news_as_the_list(site, workspace):
    serve_scripted(site)
    site.pages["/embed/batch/1"] = Reply(status=500)
    site.pages["/"] = host(frame_of("/embed/list"))
    with pytest.raises(GleaneryError, match="500"):
        workspace.scrape(site.url + "/")


def test_the_links_of_a_frames_pager_are_followed(site, other_site, foreign, scrape):
    serve_listing(other_site, pages=3, size=8)
    site.pages["/"] = host(frame_of(f"{foreign}/list"))
    run, rows = scrape(site.url + "/")
    assert (run.strategy, run.complete, titles_in(rows)) == ("next_link", True, titles(24))


@pytest.mark.parametrize("pages", [1, 3])
@pytest.mark.parametrize(
    "markup",
    [host(frame_of("/list")), frame_of("/list"), '<frameset><frame src="/list"></frameset>'],
    ids=["beside news", "alone", "frameset"],
)
def test_a_plain_frame_needs_no_browser(site, workspace, monkeypatch, markup, pages):
    monkeypatch.setenv("GLEANERY_BROWSER", "no-browser")
    serve_listing(site, pages=pages, size=8)
    site.pages["/"] = markup
    for run in (workspace.scrape(site.url + "/", name="works"), workspace.run("works")):
        assert (run.complete, run.warnings) == (True, [])
        assert titles_in(workspace.rows(run.dataset_id)) == titles(8 * pages)
    assert workspace.source(site.url + "/")["engine"] == "http"
    site.pages["/list"] = Reply(status=500)
    assert workspace.run("works").stop_reason == "page_failed"


def test_a_srcdoc_frame_is_read_and_its_script_is_clicked(site, scrape):
    site.pages |= {f"/batch/{n}": cards(n * 8 - 7, n * 8) for n in (1, 2, 3)}
    site.pages["/"] = host(f'<iframe srcdoc="{escape(SCRIPTED)}" width=900 height=700></iframe>')
    run, rows = scrape(site.url + "/")
    assert (run.complete, titles_in(rows)) == (True, titles(24))


def test_a_frame_that_loads_lazily_far_down_the_page_is_read(site, scrape):
    serve_scripted(site)
    lazy = frame_of("/embed/list").replace("src=", "loading=lazy src=")
    site.pages["/"] = page(f'<div style="height:20000px"></div>{lazy}')
    assert titles_in(scrape(site.url + "/", engine="browser")[1]) == titles(24)


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_frame_that_robots_txt_forbids_is_not_asked_for(site, workspace, engine):
    serve_scripted(site)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /embed/"
    site.pages["/"] = host(frame_of("/embed/list"))
    with pytest.raises(GleaneryError, match=r"a frame in it .*robots\.txt"):
        workspace.scrape(site.url + "/", engine=engine)
    assert "/embed/list" not in site.paths


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_frame_at_a_private_address_is_refused(site, other_site, workspace, engine):
    serve_scripted(other_site)
    site.pages["/"] = host(frame_of(f"{other_site.url}/embed/list"))
    with pytest.raises(GleaneryError, match=r"a frame in it .*private address"):
        workspace.scrape(site.url + "/", engine=engine)
    assert other_site.requests == []


def test_a_small_frame_that_fails_costs_the_pages_own_list_only_a_warning(site, scrape):
    site.pages["/"] = page(frame_of("/map", height=300) + cards(1, 12))
    run, rows = scrape(site.url + "/")
    assert (run.complete, titles_in(rows)) == (True, titles(12))
    assert "a frame in it could not be read" in run.warnings[0]


def test_a_rerun_whose_frame_is_down_does_not_take_the_hosts_list(site, workspace):
    serve_scripted(site)
    site.pages["/"] = host(frame_of("/embed/list"))
    workspace.scrape(site.url + "/", name="works", pages=1)
    site.pages["/embed/list"] = Reply(status=500)
    run = workspace.run("works")
    assert (run.stop_reason, run.items) == ("page_failed", 0)


def test_a_frame_that_leaves_out_its_end_tags_is_not_cut_off(site, scrape):
    for number, link in ((1, '<a href="/inner?page=2">Next</a>'), (2, "")):
        path = "/inner" if number == 1 else "/inner?page=2"
        site.pages[path] = f"<!doctype html><div>{cards(10 * number - 9, 10 * number)}</div>{link}"
    site.pages["/host"] = host(frame_of("/inner"))
    run, rows = scrape(f"{site.url}/host")
    assert (run.complete, titles_in(rows)) == (True, titles(20))
