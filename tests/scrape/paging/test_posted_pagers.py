"""Pagers that send a form, and pagers whose pages also grow as they are scrolled."""

import json
from urllib.parse import parse_qs

import pytest
from support.catalogue import cards, next_link, page, path_of, titles, work

pytestmark = pytest.mark.usefixtures("chromium")

POST = (
    "<script>function post(n) { const f = document.forms[0]; f.at.value = n; f.submit() }</script>"
)
CONTROLS = {
    "links": lambda n, text: f'<a href="javascript:post({n})">{text}</a>',
    "handlers": lambda n, text: f'<a href="#" onclick="post({n}); return false">{text}</a>',
    "buttons": lambda n, text: f'<button name="to" value="{n}">{text}</button>',
    "inputs": lambda n, text: f'<input type="submit" formaction="?to={n}" value="{text}">',
}


def block_of_numbers(control, at, last, size=3):
    start = (at - 1) // size * size + 1
    numbers = range(start, min(start + size, last + 1))
    cells = [f"<span>{n}</span>" if n == at else control(n, n) for n in numbers]
    return (
        [control(start - 1, "...")] * (start > 1)
        + cells
        + [control(start + size, "...")] * (start + size <= last)
    )


def serve_form(site, body):
    def answer(request):
        sent = parse_qs(f"{request.path.partition('?')[2]}&{request.body.decode()}")
        at = int((sent.get("to") or sent.get("at") or [1])[0])
        return page(f'<form method="post"><input type="hidden" name="at">{body(at)}</form>')

    site.pages |= {f"/list{query}": answer for query in ("", *(f"?to={n}" for n in range(9)))}
    return f"{site.url}/list"


def grid(at, pager_row, above=False):
    rows = "".join(
        f'<tr><td><a href="/w/{n}">{work(n)["title"]}</a></td><td>{work(n)["artist"]}</td></tr>'
        for n in range(at * 5 - 4, at * 5 + 1)
    )
    return (
        f"<table>{pager_row * above}<tr><th>Title</th><th>Artist</th></tr>{rows}{pager_row}</table>"
    )


def outcome(result):
    run, rows = result
    return run.complete, [row["title"] for row in rows]


@pytest.mark.parametrize("kind", CONTROLS)
def test_numbers_that_post_a_form_are_followed_through_their_dots(site, scrape, kind):
    def body(at):
        cells = "".join(f"<td>{one}</td>" for one in block_of_numbers(CONTROLS[kind], at, 7))
        row = f'<tr><td colspan="2"><table><tr>{cells}</tr></table></td></tr>'
        return POST * (kind in ("links", "handlers")) + grid(at, row, above=kind == "links")

    assert outcome(scrape(serve_form(site, body))) == (True, titles(35))


def test_a_next_that_jumps_a_block_skips_no_page(site, scrape):
    def body(at):
        controls = " ".join(block_of_numbers(CONTROLS["links"], at, 5)).replace("...", "Next")
        return f'{POST}{cards(at * 5 - 4, at * 5)}<div class="paging">{controls}</div>'

    assert outcome(scrape(serve_form(site, body)))[1][:15] == titles(15)


def test_numbers_that_mark_no_current_page_are_counted_through(site, scrape):
    def body(at):
        buttons = "".join(f'<button name="to" value="{n}">{n}</button>' for n in (1, 2, 3))
        return f'{cards(at * 5 - 4, at * 5)}<p class="pager">{buttons}</p>'

    assert outcome(scrape(serve_form(site, body))) == (True, titles(15))


def test_a_menu_of_pages_is_followed(site, scrape):
    def body(at):
        options = "".join(f"<option{' selected' * (n == at)}>{n}</option>" for n in (1, 2, 3))
        menu = f'<p>Seite <select onchange="post(this.value)">{options}</select></p>'
        return POST + cards(at * 5 - 4, at * 5) + menu

    assert outcome(scrape(serve_form(site, body))) == (True, titles(15))


def serve_growing(site, more=lambda n: cards(n * 12 - 5, n * 12)):
    site.pages["/app.js"] = (
        "addEventListener('scroll', async () => works.insertAdjacentHTML('beforeend',"
        "await (await fetch(works.dataset.more)).json()), {once: true})"
    )
    for n in (1, 2, 3):
        site.pages[f"/more/{n}"] = json.dumps(more(n))
        site.pages[path_of(n)] = page(
            f'<div id="works" data-more="/more/{n}">{cards(n * 12 - 11, n * 12 - 6)}</div>'
            f'<div style="height:2000px"></div>{next_link(n, 3)}<script src="/app.js"></script>'
        )
    return f"{site.url}/list"


@pytest.mark.usefixtures("loopback_allowed")
def test_each_page_of_a_pager_is_scrolled_also_from_a_recipe_file(
    site, scrape, workspace, tmp_path
):
    run, rows = scrape(serve_growing(site), name="works")
    assert (outcome((run, rows)), run.pages) == ((True, titles(36)), 3)
    file = tmp_path / "copy.toml"
    file.write_text(workspace.export_recipe("works").replace('"works"', '"copy"'), "utf-8")
    assert workspace.run(file).items == 36


def test_scrolling_that_only_brings_the_next_page_needs_no_browser(site, workspace):
    run = workspace.scrape(serve_growing(site, lambda n: cards(n * 12 + 1, n * 12 + 6)))
    assert (run.items, workspace.source(run.source_id)["engine"]) == (18, "http")
