"""Finding the main list, in each of the shapes that lists take."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.catalogue import card, cards, page, titles, work

from gleanery import UsageError, read_listing

URL = "https://example.org/list"


def each(template, count=12, start=1):
    return "".join(template.format(n=n, **work(n)) for n in range(start, start + count))


def items_of(body, head=""):
    return read_listing(page(body, head), URL).items


LINK = '<a href="/works/{n}">{title}</a>'
ADVERT = '<div class="promo"><img src="/sale.png"><p>Subscribe and save on framing!</p></div>'
SHAPES = {
    "cards": cards(1, 12),
    "table": "<table><tr><th>Title<th>Artist<th>Price"
    + each(f"<tr><td>{LINK}<td>{{artist}}<td>${{price}}")
    + "</table>",
    "table with a header of plain cells": "<table><tr><td><b>Title<td><b>Artist<td><b>Price"
    + each(f"<tr><td>{LINK}<td>{{artist}}<td>${{price}}")
    + "</table>",
    "table with banner rows": "<table><thead><tr><th>Title<th>Artist<th>Price<tbody>"
    + "".join(
        f'<tr><td colspan="3">Room {start}'
        + each(f"<tr><td>{LINK}<td>{{artist}}<td>${{price}}", 4, start)
        for start in (1, 5, 9)
    )
    + "</table>",
    "grid cut into rows": "".join(
        f'<div class="row">{cards(n, n + 2)}</div>' for n in (1, 4, 7, 10)
    ),
    "grid in a table": "<table>"
    + "".join(
        "<tr>" + each(f"<td>{LINK}<br><i>{{artist}}</i><br><b>${{price}}</b></td>", 3, n) + "</tr>"
        for n in (1, 4, 7, 10)
    )
    + "</table>",
    "items over sibling rows": "<table>"
    + each(
        f'<tr class="head"><td>{LINK}</td></tr><tr><td><span class="artist">{{artist}}</span> '
        '<span class="price">${price}</span></td></tr><tr class="gap"></tr>'
    )
    + "</table>",
    "definition list": "<dl>"
    + each(f"<dt>{LINK}</dt><dd>{{artist}}</dd><dd>${{price}}</dd>")
    + "</dl>",
    "flat headings and paragraphs": each(f"<h2>{LINK}</h2><p>{{artist}}</p><p>${{price}}</p>"),
    "lines of bare text": "<div>" + each(f"{LINK} {{artist}} · ${{price}}<br>") + "</div>",
    "broken by headings": "".join(f"<h2>Room {n}</h2>{cards(n, n + 3)}" for n in (1, 5, 9)),
    "broken into sections": "".join(
        f"<section><h2>Room {a}</h2><div>{cards(a, b)}</div></section>"
        for a, b in ((1, 7), (8, 8), (9, 12))
    ),
    "broken by adverts": cards(1, 4) + ADVERT + cards(5, 9) + ADVERT + cards(10, 12),
    "featured first item": each(
        f'<section class="hero"><h2>{LINK}</h2><p class="artist">{{artist}}</p>'
        "<strong>${price}</strong> <time>{date}</time></section>",
        1,
    )
    + f"<div>{cards(2, 12)}</div>",
    "cards that are links": each(
        '<a class="tile" href="/works/{n}"><img src="/{n}.jpg"><span class="name">{title}</span>'
        "<span>{artist}</span><span>${price}</span></a>"
    ),
    "utility classes only": '<div class="grid grid-cols-3">'
    + each(
        f'<div class="p-4 md:w-1/3 rounded"><div class="text-lg font-bold">{LINK}</div>'
        '<div class="text-sm">{artist}</div><div class="text-sm">${price}</div></div>'
    )
    + "</div>",
    "custom elements": each(
        f"<work-card><work-name>{LINK}</work-name><work-by>{{artist}}</work-by>"
        "<work-cost>${price}</work-cost></work-card>"
    ),
    "beside a longer menu and teasers": "<aside><ul>"
    + "".join(f'<li><a href="/c/{n}">Category {n}</a> <span>({n})</span></li>' for n in range(80))
    + f"</ul>{cards(50, 53)}</aside><div id='results'>{cards(1, 12)}</div>",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_item_is_found_with_its_values(shape):
    items = items_of(SHAPES[shape])
    assert [item["title"] for item in items] == titles(12)
    assert [item["link"] for item in items] == [
        f"https://example.org/works/{n}" for n in range(1, 13)
    ]
    assert [item["price"] for item in items] == [work(n)["price"] for n in range(1, 13)]
    assert all(work(n)["artist"] in item.values() for n, item in enumerate(items, 1))


def test_a_featured_item_has_its_byline_too():
    byline = (
        '<p class="author">By <a class="url" href="/by/{n}">{artist}</a></p><time>{date}</time>'
    )
    featured = each(f"<aside><article><h2>{LINK}</h2>{byline}</article></aside>", 1)
    rest = each(f'<li><h2>{LINK}</h2><div class="body">{byline}</div></li>', 9, 2)
    authors = [item["author"] for item in items_of(f"{featured}<ol>{rest}</ol>")]
    assert authors == [work(n)["artist"] for n in range(1, 11)]


@pytest.mark.parametrize("count", [2, 3, 700])
def test_lists_of_any_length_are_found(count):
    assert [item["title"] for item in items_of(cards(1, count))] == titles(count)


@pytest.mark.parametrize("entry", [f"<li>{LINK}</li>", "<li>{title}</li>"])
def test_a_plain_list_is_a_list(entry):
    assert [item["title"] for item in items_of(f"<ul>{each(entry)}</ul>")] == titles(12)


def test_a_table_of_numbers_needs_no_title():
    rows = "".join(f"<tr><td>{1990 + n}<td>{n * 7.5}<td>{n * 3}" for n in range(1, 9))
    items = items_of(f"<table><tr><th>Year<th>Rain (mm)<th>Storms{rows}</table>")
    assert items[0] == {"year": 1991, "rain_mm": 7.5, "storms": 3}
    assert len(items) == 8


PROSE = "".join(
    f"<p>{title} was painted over {n} weeks, and hung for years in a <a href='/{n}'>corridor</a> "
    "where few people ever stopped to look at it closely.</p>"
    * (n % 2)
    + f"<p>Nobody knows why the painter of {title} then gave up oils for good.</p>"
    for n, title in enumerate(titles(9))
)


@pytest.mark.parametrize(
    "body",
    [
        "",
        f"<article>{PROSE}</article>",
        f"<div>{PROSE}</div>",
        card(1),
        "<p>No products were found.</p><aside><ul>"
        + each('<li><a href="/c/{n}">Colour {n}x</a> <span>({n})</span></li>')
        + "</ul></aside>",
        "<form><p><label>Name <input></label><p><label>Password <input></label><p>"
        "<button>Go</button></form>",
    ],
)
def test_a_page_with_no_list_has_no_items(body):
    assert items_of(body) == []


def json_ld(count):
    def product(n):
        offer = {"price": str(work(n)["price"]), "priceCurrency": "EUR"}
        return {"@type": "Product", "name": work(n)["title"], "url": f"/works/{n}", "offers": offer}

    things = [{"@type": "ListItem", "item": product(n)} for n in range(1, count + 1)]
    data = json.dumps({"@type": "ItemList", "itemListElement": things})
    return (
        f'<script type="application/ld+json">'
        f'{{broken</script><script type="application/ld+json">{data}</script>'
    )


def test_json_ld_gives_the_list_that_the_markup_lacks():
    items = items_of("<div id=app></div>", json_ld(3))
    assert items[0] == {
        "title": work(1)["title"],
        "link": "https://example.org/works/1",
        "price": 137.5,
        "currency": "EUR",
    }
    assert len(items) == 3


def test_json_ld_adds_the_fields_that_the_cards_lack():
    items = items_of(each(f"<article><h2>{LINK}</h2><p>{{artist}}</p></article>", 4), json_ld(4))
    assert [item["price"] for item in items] == [work(n)["price"] for n in range(1, 5)]


_MARKUP = [
    *(f"<{tag}>" for tag in "div li ul tr td th table p b a h2 dt dd br svg x:y select".split()),
    *(f"</{tag}>" for tag in "div li ul tr td table p b a h2".split()),
    '<a href="/p/2" class="next">', '<td rowspan="3">', '<img src="a.png">',
    "<div class='a\\'b c'>",
    "Price:", "$5", "it's", "2", "Next", "3 hours ago", " · ", "by ", "(", "\0",
    card(1), card(2), card(3),
]  # fmt: skip


@given(
    st.lists(st.sampled_from(_MARKUP), max_size=14).map("".join), st.lists(st.sampled_from(_MARKUP))
)
def test_any_markup_gives_rows_with_the_same_keys(repeated, between):
    html = "".join(
        f"{repeated}word{n}{extra}" for n, extra in enumerate([*between[:5], "", "", ""])
    )
    items = read_listing(html, URL).items
    assert len({tuple(item) for item in items}) <= 1


def test_the_short_term_that_opens_an_item_is_no_label():
    entries = "".join(
        f'<dt><a href="/abs/{n}">PP-{n}.17</a></dt><dd><div class="title">{title}</div>'
        f'<div class="subject">Field {"ABC"[n % 3]}</div></dd>'
        for n, title in enumerate(titles(8))
    )
    items = read_listing(page(f"<dl>{entries}</dl>"), "https://example.org/").items
    assert [item["title"] for item in items] == titles(8)
    assert all(None not in item.values() for item in items)


def test_json_ld_is_read_despite_a_trailing_comma():
    things = "".join(f'{{"@type": "Book", "name": "{title}"}},' for title in titles(4))
    items = items_of("", f'<script type="application/ld+json">[{things}]</script>')
    assert [item["title"] for item in items] == titles(4)


def test_html_that_is_no_text_is_refused():
    with pytest.raises(UsageError, match="html is text or bytes"):
        read_listing(None, URL)
