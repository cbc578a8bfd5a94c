"""The main list, beside others that say more, and where tables cut it up."""

import pytest
from support.catalogue import ARTISTS, cards, page, titles, work

from gleanery import read_listing

URL = "https://example.org/list"
SENTENCE = "and the rest of this sentence only goes on to make it about as long as real ones are"


def each(template, numbers):
    return "".join(template.format(n=n, more=SENTENCE, **work(n)) for n in numbers)


def read(html):
    return read_listing(html, URL).items


def column(rows, name="title"):
    return [row[name] for row in rows]


OFFERS = each(
    '<div class="offer"><h4><a href="/offer/{n}">{title}</a></h4><p>{artist} {more}</p>'
    "<b>${price}</b></div>",
    range(40, 48),
)
QUESTIONS = each(
    '<div class="entry"><h3>Is {title} framed?</h3><p>{artist} says so, {more}, {more}.</p></div>',
    range(40, 49),
)


@pytest.mark.parametrize(
    "other",
    [
        f'<cart-drawer class="drawer">{OFFERS}</cart-drawer>',
        f'<div class="fixed right-0 translate-x-full">{OFFERS}</div>',
        f'<div aria-hidden="true">{OFFERS}</div>',
        f"<section>{QUESTIONS}</section>",
    ],
    ids=["drawer", "off the screen", "hidden from readers", "questions"],
)
def test_longer_list_beside_the_content_is_passed_over(other):
    assert column(read(page(cards(1, 6)).replace("<main>", f"{other}<main>"))) == titles(6)


def test_list_in_main_is_content_though_a_wrapper_is_named_for_the_sidebar():
    posts = each(
        '<article><h2><a href="/p/{n}">{title}</a></h2><img src="/{n}.jpg"></article>', range(1, 13)
    )
    intro = each('<p>{artist} {more} <a href="/tip/{n}">{title}</a> {more}.</p>', range(40, 45))
    html = page(posts).replace(
        "<main>", f'<div>{intro}</div><div class="content-sidebar-wrap"><main>'
    )
    assert column(read(html)) == titles(12)


def test_table_is_the_list_and_not_the_prose_above_it():
    prose = each("<h2>About {title}</h2><p>{artist} {more}, {more}.</p>", range(40, 45))
    rows = each("<tr><td>{title}<td>{n}<td>{date}", range(1, 13))
    table = f"<table><tr><th>Work<th>Room<th>Hung{rows}</table>"
    assert column(read(page(prose + table))) == titles(12)


def test_page_heading_with_its_introduction_is_no_first_item():
    intro = '<div><h1>All works</h1><p>Since 1990</p><a href="/works/all">Search</a></div>'
    items = each(
        '<div><h3>{title}</h3><p>{artist}</p><a href="/works/{n}">View</a></div>', range(1, 9)
    )
    assert column(read(f"<main>{intro}<section>{items}</section></main>")) == titles(8)


ROW = '<tr><td>{date}<td><a href="/works/{n}">{title}</a><td>{artist}'
HEADER = "<tr><th>Date<th>Title<th>Artist"
BOLD_HEADER = "<tr><td><b>Date</b><td><b>Title</b><td><b>Artist</b>"


@pytest.mark.parametrize(
    ("headers", "wrappers"),
    [
        ([HEADER] * 3, ["{}", "<details>{}</details>", '<div class="scroll">{}</div>']),
        ([BOLD_HEADER] * 3, ["{}"] * 3),
        ([HEADER, "", ""], ["<div>{}</div>", "{}", "<center>{}</center>"]),
    ],
    ids=["in different wrappers", "with headers of bold cells", "with one header"],
)
def test_list_cut_into_tables_is_read_whole(headers, wrappers):
    parts = zip(headers, wrappers, (range(1, 8), range(8, 11), range(11, 13)), strict=True)
    body = "".join(w.format(f"<table>{head}{each(ROW, own)}</table>") for head, w, own in parts)
    rows = read(page(body))
    assert column(rows) == titles(12)
    assert column(rows, "artist") == [ARTISTS[n % 4] for n in range(1, 13)]


def labelled(row):
    facts = {"Ref": "PA/26/4{n}", "Title": "{title}", "Artist": "{artist}", "Hung": "{date}"}
    return "".join(row.replace("LABEL", name).replace("VALUE", x) for name, x in facts.items())


RECORDS = {
    "headers in rows": ("{}", f"<table>{labelled('<tr><th>LABEL:<td>VALUE')}</table>"),
    "labels with no colon": ("{}", f"<table>{labelled('<tr><td><b>LABEL</b><td>VALUE')}</table>"),
    "all in one table": ("<table>{}</table>", labelled("<tr><td>LABEL:<td>VALUE")),
    "rows of a grid": ("{}", f"<div>{labelled('<p><i>LABEL:</i><span>VALUE</span></p>')}</div>"),
    "headers above one row": (
        "{}",
        "<h3>{title}</h3><table><tr><th>Ref<th>Artist<th>Hung<tr><td>A{n}<td>{artist}<td>{date}"
        "</table>",
    ),
}


@pytest.mark.parametrize("kind", RECORDS)
def test_small_table_for_each_record_is_one_row(kind):
    around, record = RECORDS[kind]
    rows = read(page(around.format(each(record, range(1, 7)))))
    assert column(rows) == titles(6)
    assert column(rows, "artist") == [ARTISTS[n % 4] for n in range(1, 7)]


def test_like_cards_under_a_heading_of_recommendations_are_no_part_of_the_list():
    body = f"<div>{cards(1, 7)}</div><h2>You may also like</h2><div>{cards(40, 47)}</div>"
    assert column(read(page(body))) == titles(7)


def test_plain_items_are_read_with_the_featured_ones_that_say_more():
    item = '<div class="job{}"><h3><a href="/j/{{n}}">{{title}}</a></h3><i>{{artist}}</i>{}</div>'
    featured = each(item.format(" featured", "<p>{title} {more}, {more}</p>"), range(1, 6))
    assert column(read(page(featured + each(item.format("", ""), range(6, 13))))) == titles(12)


def test_total_in_the_foot_of_a_table_is_no_row():
    table = f"<table>{HEADER}{each(ROW, range(1, 9))}<tfoot><tr><td>2025<td>Total<td>4</table>"
    assert column(read(page(table))) == titles(8)


TOWNS = [
    start + end
    for start in "Al Bex Cor Dun El Fal Gor Hal Il Kel".split()
    for end in "bury ford mouth ton".split()
]
TEASERS = each(
    '<div class="teaser"><h3><a href="/news/{n}">{title}</a></h3><p>{artist} {more} {n}</p></div>',
    range(3),
)


def links(names, folder="town"):
    return "<ul>" + "".join(f'<li><a href="/{folder}/{n}">{n}</a></li>' for n in names) + "</ul>"


@pytest.mark.parametrize(
    "index",
    [
        links(TOWNS),
        "".join(f"<h2>{TOWNS[n][0]}</h2>{links(TOWNS[n : n + 4])}" for n in range(0, 40, 4)),
    ],
    ids=["one list", "under letters"],
)
def test_alphabetical_index_outweighs_a_few_teasers(index):
    assert column(read(page(TEASERS + index))) == TOWNS


@pytest.mark.parametrize(
    "other",
    [f"<aside>{links(TOWNS)}</aside>", links(TOWNS, "tag"), links("ABCDEFGHIJKLMNOPQRSTUVWXYZ")],
    ids=["sidebar", "tags", "letters"],
)
def test_alphabetical_navigation_is_no_index(other):
    assert column(read(page(TEASERS + other))) == titles(3, start=0)


def test_table_of_linked_names_outweighs_its_references():
    def cell(n, count):
        names = (f"{TOWNS[(n + k) % 40]} {n}" for k in range(count))
        wrapped = (f'<span><span class="fn"><a href="/w/{x}">{x}</a></span></span>' for x in names)
        return f"<td>{';<br>'.join(wrapped)}</td>"

    rows = "".join(
        f"<tr><th>{1950 + n}</th>{cell(n, 1)}{cell(n + 50, 1 + n % 3)}"
        f"{cell(n + 99, 1 + n % 2)}</tr>"
        for n in range(40)
    )
    header = "<tr><th>Year</th><th>Winner</th><th>Second</th><th>Third</th></tr>"
    notes = each(
        '<li><cite class="web"><a href="https://news.example/a/{n}">{title} {more}</a> '
        '<span class="date">{date}</span></cite></li>',
        range(20),
    )
    table = f'<table class="sortable sticky-header">{header}{rows}</table>'
    found = read(page(f'{table}<ol class="references">{notes}</ol>'))
    assert column(found, "year") == list(range(1950, 1990))
    assert [len(names) for names in column(found, "second")[:3]] == [1, 2, 3]


def test_drawn_logo_with_a_class_of_the_items_is_no_item():
    tiles = each('<a class="part tile" href="/works/{n}"><span>{title}</span></a>', range(1, 7))
    logo = '<header><a class="part logo" href="/"><svg></svg></a></header>'
    assert column(read(page(tiles).replace("<main>", f"{logo}<main>"))) == titles(6)
