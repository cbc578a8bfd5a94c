import pytest
from support.catalogue import page, titles

from gleanery import read_listing

URL = "https://hall.example/events"
TITLES = titles(16)
UNEVEN = {5: [0, 1, 2], 7: [3], 9: [4, 5], 11: [6, 7, 8], 13: [9, 10, 11]}
SPARSE = {day + 1: [day] for day in range(9)} | {20: [9, 10]}
ONE_A_DAY = {day + 1: [day] for day in range(9)}
TWO_DAYS = {5: range(7), 6: range(7, 12)}
ONE_DAY = {5: range(8)}


def link(n):
    return f'<a href="/e/{n}">{TITLES[n]}</a>'


def div(n):
    return f'<div class="event"><h3>{link(n)}</h3><p class="venue">Hall {"ABC"[n % 3]}</p></div>'


def li(n):
    return f"<li>{link(n)} <span>Hall {'ABC'[n % 3]}</span></li>"


def tr(n):
    return f"<tr><td>Hall {'ABC'[n % 3]}</td><td>{link(n)}</td></tr>"


def dd(n):
    return li(n).replace("li>", "dd>")


def run(n):
    return f"<h3>{link(n)}</h3><p>Hall {'ABC'[n % 3]}, with seats for {n + 40} guests</p>"


HEADER = "<tr><th>Venue</th><th>Title</th></tr>"
LAYOUTS = {
    "headings between items": ("{}", "<h2>{day}</h2>{items}", div),
    "headings between lists": ("{}", "<h2>{day}</h2><ul>{items}</ul>", li),
    "sections": ("{}", "<section><header><h2>{day}</h2></header>{items}</section>", div),
    "nested lists": ("<ul>{}</ul>", "<li><strong>{day}</strong><ul>{items}</ul></li>", li),
    "sticky items": ("<ul>{}</ul>", '<li class="sticky top-0">{day}</li>{items}', li),
    "items of one class": (
        "<ul>{}</ul>",
        '<li class="entry active">{day}</li>{items}',
        lambda n: li(n).replace("<li>", '<li class="entry">'),
    ),
    "rows with empty cells": (
        f"<table>{HEADER}{{}}</table>",
        '<tr class="g"><td><b>{day}</b></td><td></td></tr>{items}',
        tr,
    ),
    "definitions": ("<dl>{}</dl>", "<dt>{day}</dt>{items}", dd),
    "header rows": ("<table>{}</table>", '<tr><th colspan="2">{day}</th></tr>{items}', tr),
    "plain rows": (
        f"<table>{HEADER}{{}}</table>",
        '<tr><td colspan="2">{day}</td></tr>{items}',
        tr,
    ),
    "a table a day": ("{}", f"<table><caption>{{day}}</caption>{HEADER}{{items}}</table>", tr),
    "runs of siblings": ("{}", "<h2>{day}</h2>{items}", run),
    "with a count": ("{}", "<h2>{day} <small>3 events</small></h2>{items}", div),
    "in an attribute": ("{}", '<h2><time datetime="{iso}">Day {n}</time></h2>{items}', div),
}


def programme(layout, days):
    whole, section, item = LAYOUTS[layout]
    sections = (
        section.format(
            day=f"May {day}, 2027", iso=f"2027-05-{day:02}", n=day, items="".join(map(item, held))
        )
        for day, held in days.items()
    )
    return page(whole.format("".join(sections)))


def column(html, *names):
    return [(row["title"], *map(row.get, names)) for row in read_listing(html, URL).items]


@pytest.mark.parametrize(
    "days", [UNEVEN, SPARSE, ONE_A_DAY, TWO_DAYS], ids=["uneven", "sparse", "daily", "two"]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_item_has_the_date_of_the_heading_above_it(layout, days):
    wanted = [(TITLES[n], f"2027-05-{day:02}") for day, held in days.items() for n in held]
    assert column(programme(layout, days), "date") == wanted


@pytest.mark.parametrize("layout", ["headings between lists", "definitions", "plain rows"])
def test_a_page_of_one_day_is_dated(layout):
    assert column(programme(layout, ONE_DAY), "date") == [(t, "2027-05-05") for t in TITLES[:8]]


def test_an_outer_heading_ends_the_inner_one():
    html = page(
        f"<h2>Malerei (4)</h2><h4>Öl</h4>{div(0)}{div(1)}<h4>Aquarell</h4>{div(2)}{div(3)}"
        f"<h2>Skulptur (4)</h2>{div(4)}{div(5)}<h4>Bronze</h4>{div(6)}{div(7)}",
        lang="de",
    )
    assert [row[1:] for row in column(html, "section", "subsection")][::2] == [
        ("Malerei", "Öl"),
        ("Malerei", "Aquarell"),
        ("Skulptur", None),
        ("Skulptur", "Bronze"),
    ]


def test_an_empty_day_an_advert_and_an_unheaded_section_lend_no_heading():
    advert = "<aside><h2>Join the club</h2><p>Save on every ticket.</p></aside>"
    sections = [
        f"<h2>May 5, 2027</h2>{div(0)}{advert}{div(1)}",
        "<h2>May 6, 2027</h2><p>Closed</p>",
        f"<h2>May 7, 2027</h2>{div(2)}{div(3)}",
        div(4) + div(5),
    ]
    html = page("".join(f"<section>{section}</section>" for section in sections))
    days = [date and date[-2:] for _, date in column(html, "date")]
    assert days == ["05", "05", "07", "07", None, None]


def test_the_title_of_a_whole_list_is_no_column():
    html = page("<h2>Our events</h2>" + "".join(map(div, range(8))))
    assert list(read_listing(html, URL).items[0]) == ["title", "link", "venue"]


def test_a_row_that_spans_the_table_with_a_total_is_no_item():
    rows = "".join(map(tr, range(12)))
    html = page(f'<table>{HEADER}{rows}<tr><td colspan="2">1 to 12 of 120</td></tr></table>')
    assert [row["title"] for row in read_listing(html, URL).items] == TITLES[:12]


def test_plain_lines_under_days_are_the_items():
    lists = {day: "".join(f"<li>{TITLES[n]}</li>" for n in held) for day, held in UNEVEN.items()}
    html = page("".join(f"<h2>May {day}, 2027</h2><ul>{held}</ul>" for day, held in lists.items()))
    assert column(html, "date")[3:5] == [(TITLES[3], "2027-05-07"), (TITLES[4], "2027-05-09")]
