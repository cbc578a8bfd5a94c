"""Finding, naming and reading the fields of items."""

import re

import pytest
from support.catalogue import ARTISTS, page, titles, work

from gleanery import UsageError, read_listing
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.html.document import Document

URL = "https://example.org/list"
N = range(1, 9)


def listing_with(extra):
    """Eight cards, each with a title and then `extra(n)`."""
    cards = (
        f'<li class="work"><h3><a href="/w/{n}">{work(n)["title"]}</a></h3>{extra(n)}</li>'
        for n in N
    )
    return read_listing(page(f"<ul>{''.join(cards)}</ul>"), URL)


def column(name, extra):
    return [item[name] for item in listing_with(extra).items]


def test_constant_text_buttons_and_icons_are_dropped():
    items = listing_with(
        lambda n: (
            f'<img class="icon" src="/new.png"><span>Original work</span>'
            f'<a href="/w/{n}">Read more</a>'
            f'<a class="btn" href="/cart?add={n}">Add to cart</a><button>Save</button> | <i>★</i>'
        )
    ).items
    assert list(items[0]) == ["title", "link"]


@pytest.mark.parametrize(
    "markup",
    [
        "<p><b>Medium:</b> {0}<br><b>Room:</b> {1}</p>",
        "<dl><dt>Medium</dt><dd>{0}</dd><dt>Room</dt><dd>{1}</dd></dl>",
        "<div>Medium: {0}</div><div>Room: {1}</div>",
        "<div><span>Medium:</span> <span>{0}</span></div><div>"
        "<span>Room:</span> <span>{1}</span></div>",
        "<p>Medium: {0} | Room: {1}</p>",
        "<table><tr><th>Medium</th><td>{0}</td></tr><tr><th>Room</th><td>{1}</td></tr></table>",
    ],
)
def test_labels_name_fields_and_are_no_part_of_their_values(markup):
    item = listing_with(
        lambda n: markup.format(["oil", "ink", "clay"][n % 3], "ABCD"[n % 4] + " wing")
    ).items[0]
    assert item == {
        "title": work(1)["title"],
        "link": "https://example.org/w/1",
        "medium": "ink",
        "room": "B wing",
    }


def test_a_missing_labelled_value_does_not_shift_the_next_into_its_place():
    items = listing_with(
        lambda n: "<ul>" + f"<li>Height: {n}0 cm</li>" * (n % 2) + f"<li>Width: {n}5 cm</li></ul>"
    ).items
    assert [(item["height"], item["width"]) for item in items[:2]] == [(10, 15), (None, 25)]


def test_fields_are_named_by_their_kind_and_unit():
    item = listing_with(
        lambda n: (
            f"<span>{n}0 points</span> <span>by {ARTISTS[n % 4]}</span> <span>€{n},50</span> "
            f"<span>{n} May 2025</span> <span>{n + 3} comments</span>"
        )
    ).items[0]
    assert list(item.items())[2:] == [
        ("points", 10),
        ("author", ARTISTS[1]),
        ("price", 1.5),
        ("currency", "EUR"),
        ("date", "2025-05-01"),
        ("comments", 4),
    ]


def test_several_values_are_a_list_even_where_an_item_has_one():
    tags = column(
        "tags",
        lambda n: "".join(
            f'<a class="tag" href="/t/{t}">{t}</a>' for t in ["sea", "ink", "sky"][: n % 4]
        ),
    )
    assert tags[:4] == [["sea"], ["sea", "ink"], ["sea", "ink", "sky"], None]


@pytest.mark.parametrize(
    "image",
    [
        '<img src="data:image/gif;base64,R0lG" data-src="/i/{0}.jpg">',
        '<img src="/blank.gif" data-lazy-src="/i/{0}.jpg">',
        '<img srcset="/s/{0}.jpg 300w, /i/{0}.jpg 1200w">',
        '<picture><source srcset="/i/{0}.jpg"><img src="/placeholder.png"></picture>',
        '<span><img src="/spacer.gif"><noscript><img src="/i/{0}.jpg"></noscript></span>',
        "<div style=\"background-image: url('/i/{0}.jpg')\"></div>",
    ],
)
def test_the_real_image_is_found_however_it_is_loaded(image):
    assert column("image", image.format) == [f"https://example.org/i/{n}.jpg" for n in N]


def test_a_title_cut_short_is_completed_from_its_attribute():
    cards = (
        f'<li><a href="/w/{n}" title="{t}">{t[:9]}…</a> <b>${n}</b></li>'
        for n, t in enumerate(titles(6))
    )
    assert [
        item["title"] for item in read_listing(page(f"<ul>{''.join(cards)}</ul>"), URL).items
    ] == titles(6)


@pytest.mark.parametrize(
    "holder", ["<a href='/w/{n}'>{}</a>", "<a href='/w/{n}'><span>{}</span></a>"]
)
def test_highlighted_words_do_not_split_a_text(holder):
    texts = [
        "Ink on paper",
        "Dry ink",
        "Ink and ink wash",
        "Red ink, thinned",
        "Ink",
        "Old ink pot",
    ]
    marked = (re.sub("(?i)ink", r"<span class=q7>\g<0></span>", text) for text in texts)
    results = "".join(
        f"<li>{holder.format(t, n=n)}<p>Seen {t} in room {n}.</p>" for n, t in enumerate(marked)
    )
    items = read_listing(page(f"<ol>{results}</ol>"), URL).items
    assert [item["title"] for item in items] == texts
    assert "Seen Dry ink in room 1." in items[1].values()


def test_a_title_is_whole_and_never_typed():
    cards = (
        f'<li><h3><a href="/w/{n}"><b>19</b>{n}0</a></h3><p>{work(n)["artist"]}</p></li>' for n in N
    )
    assert read_listing(page(f"<ul>{''.join(cards)}</ul>"), URL).items[0]["title"] == "1910"


@pytest.mark.parametrize(
    ("usual", "reduced"),
    [
        ('<p class="price">${0}.00</p>', '<p class="price"><del>$99.00</del> ${0}.00</p>'),
        ('<p class="price"><bdi>${0}.00</bdi></p>', '<p class="price"><del><bdi>$99.00</bdi>'
         '</del><ins><bdi>${0}.00</bdi></ins></p>'),
        ('<p class="price">${0}.00</p>', '<p class="old-price">$99.00</p>'
         '<p class="sale">${0}.00</p>'),
    ],
)  # fmt: skip
def test_a_reduced_price_is_the_price(usual, reduced):
    items = listing_with(lambda n: (usual if n % 3 else reduced).format(n)).items
    assert [item["price"] for item in items] == list(N)
    assert [item["old_price"] for item in items[1:3]] == [None, 99]


def test_a_reduced_price_is_read_past_its_spoken_text_and_a_range_is_no_price():
    def price(n):
        amount = "<span class=amount><bdi><span>$</span>{}.00</bdi></span>".format
        said = "<span class=screen-reader-text>{} price is: ${}.00.</span>".format
        reduced = f"<del>{amount(99)}</del>{said('Original', 99)}<ins>{amount(n)}</ins>"
        shown = {2: reduced + said("Current", n), 5: reduced, 6: f"{amount(6)} – {amount(9)}"}
        return f"<span class=price>{shown.get(n, amount(n))}</span>"

    assert column("price", price) == [1, 2, 3, 4, 5, None, 7, 8]
    assert column("old_price", price)[:2] == [None, 99]


def test_a_missing_count_does_not_shift_the_next_into_its_place():
    def rooms(n):
        return "<div>" + f"<span>{n} beds</span>" * (n != 2) + f"<span>{n + 1} baths</span></div>"

    assert column("beds", rooms)[:3] == [1, None, 3]


def test_a_badge_on_one_item_is_kept():
    assert column("badge", lambda n: "<span class=badge>Sold out</span>" * (n == 2))[:2] == [
        None,
        "Sold out",
    ]


@pytest.mark.parametrize("price", ["CHF {}<sup>50</sup>", "₹{}<sup>50</sup>", "{}<sup>50</sup> zł"])
def test_raised_cents_are_read_in_any_currency(price):
    assert column("price", lambda n: f"<p>{price.format(n)}</p>")[:2] == [1.5, 2.5]


def test_values_that_end_like_a_label_are_kept():
    states = column(
        "status", lambda n: f"<p class=status>{'Checked in' if n % 2 else 'Moved on'}</p>"
    )
    assert states[:2] == ["Checked in", "Moved on"]


def test_a_footnote_mark_is_no_digit():
    values = column("visitors", lambda n: f"<p>Visitors: {n}2,345{'<sup>1</sup>' * (n == 2)}</p>")
    assert values[:2] == [12345, 22345]


def test_headers_in_two_tiers_are_joined():
    head = (
        "<tr><th rowspan=2>Name<th colspan=2>Spring<th colspan=2>Autumn<tr>" + "<th>In<th>Out" * 2
    )
    rows = "".join(f"<tr><td>{work(n)['title']}<td>{n}<td>1{n}<td>2{n}<td>3{n}" for n in N)
    item = read_listing(page(f"<table>{head}{rows}</table>"), URL).items[0]
    assert list(item) == ["title", "spring_in", "spring_out", "autumn_in", "autumn_out"]


def test_a_price_in_pieces_is_put_together():
    assert (
        column("price", lambda n: f"<p><span>$</span><span>{n}</span><sup>99</sup></p>")[0] == 1.99
    )


def test_an_exact_time_in_the_markup_outranks_its_wording():
    dates = column("date", lambda n: f'<time datetime="2025-03-0{n}T10:00:00Z">{n} days ago</time>')
    assert dates[0] == "2025-03-01T10:00:00+00:00"


def test_the_displayed_text_is_kept_beside_the_value():
    listing = listing_with(
        lambda n: f"<p class=price>{'Price on request' if n == 2 else f'1.{n}38,16 €'}</p>"
    )
    assert [item["price"] for item in listing.items[:2]] == [1138.16, None]
    assert [item["price"] for item in listing.displayed[:2]] == ["1.138,16 €", "Price on request"]


def test_a_script_link_is_no_link():
    cards = (f'<li><a href="javascript:show({n})">{work(n)["title"]}</a> ${n}</li>' for n in N)
    assert "link" not in read_listing(page(f"<ul>{''.join(cards)}</ul>"), URL).items[0]


def test_a_cell_that_spans_rows_belongs_to_each():
    rows = "".join(
        "<tr>" + f'<td rowspan="2">{ARTISTS[n // 2]}</td>' * (n % 2 == 0) + f"<td>{title}<td>0{n}1"
        for n, title in enumerate(titles(8))
    )
    items = read_listing(page(f"<table><tr><th>Artist<th>Name<th>Lot{rows}</table>"), URL).items
    assert items[3] == {"title": work(4)["title"], "artist": ARTISTS[1], "lot": "031"}


def cells(html, item_selector, selector, span=1):
    plan = ListPlan(item_selector, (Field(name="value", selector=selector),), span)
    return [row.cells["value"] for row in extract(Document(html, URL), plan)]


def test_selectors_may_use_contains_scope_and_siblings():
    html = (
        "<h2>A</h2><p><a>hide</a><a><b>3</b> com<i>ments</i></a></p><h2>B</h2><p>"
        "<a>it's, (so)</a></p>"
    )
    assert cells(html, "h2", "a:contains('3 comments')", span=2) == ["3 comments"]
    assert cells(html, "p", 'a:contains("it\'s, (so)")') == ["it's, (so)"]
    assert cells(html, "h2", ":scope") == ["A", "B"]
    assert cells(html, "h2", "+ p > a", span=2) == ["hide", "it's, (so)"]
    assert cells(html, "p", "b, a") == ["3", "it's, (so)"]


def test_a_malformed_selector_is_named():
    with pytest.raises(UsageError, match=r"'p\[' is not a CSS selector"):
        cells("<p>", "p[", "a")


def test_a_cell_that_spans_both_ways_leaves_the_next_row_in_its_columns():
    rows = "<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c"
    assert cells(f"<table><tr><th>X<th>Y<th>Z{rows}</table>", "tr", "td:nth-child(3)") == ["b", "c"]


def test_what_is_never_shown_is_no_part_of_an_item():
    html = "<h3>a</h3><noscript></noscript><p>1</p><h3>b</h3><p>2</p>"
    assert cells(html, "h3", "p", span=2) == ["1", "2"]


def test_a_column_keeps_the_vowels_of_its_header():
    rows = "".join(f"<tr><td>{title}<td>{n}" for n, title in enumerate(titles(8)))
    assert "कीमत" in read_listing(page(f"<table><tr><th>Name<th>कीमत{rows}</table>"), URL).items[0]
