import pytest
from support.catalogue import page, titles

from gleanery import read_listing

URL = "https://cinema.example/programme"
FILMS = titles(40)
WEEKDAYS = "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag".split()


def link(n):
    return f'<a href="/film/{n}">{FILMS[n]}</a>'


def line(n, time):
    return f'<li><span class="time">{time}</span> {link(n)} <i>Hall {"ABC"[n % 3]}</i></li>'


def card(n, time):
    poster = f'<img src="/poster/{n}.jpg">'
    return f'<div class="show">{poster}<h3>{link(n)}</h3><p class="time">{time}</p></div>'


def row(n, time):
    return f"<tr><td>{time}</td><td>{link(n)}</td></tr>"


def run(n, time):
    return f"<h3>{link(n)}</h3><p>Doors open at {time}, with seats for {n + 40} guests</p>"


HEADER = "<tr><th>Time</th><th>Film</th></tr>"
LAYOUTS = {
    "lists": ("{}", "<h2>{day}</h2><ul>{items}</ul>", line),
    "sections": ("{}", '<section class="day"><h2>{day}</h2><ul>{items}</ul></section>', line),
    "under a hall": ("{}", "<h2>{day}</h2><h3>Main hall</h3><ul>{items}</ul>", line),
    "cards": ("{}", '<h2>{day}</h2><div class="grid">{items}</div>', card),
    "bare cards": ("{}", "<h2>{day}</h2>{items}", card),
    "tables": ("{}", f"<h2>{{day}}</h2><table>{HEADER}{{items}}</table>", row),
    "rows": (f"<table>{HEADER}{{}}</table>", '<tr><td colspan="2">{day}</td></tr>{items}', row),
    "runs of siblings": ("{}", "<h2>{day}</h2>{items}", run),
}
PROGRAMMES = {
    "a week": {day: range(4) for day in range(1, 8)},
    "two days": {day: range(4) for day in (1, 2)},
    "a month": {day: range(3) for day in range(1, 29)},
    "two films": {day: range(2) for day in range(1, 8)},
    "overlapping": {day: range(day, day + 4) for day in range(1, 4)},
    "uneven": {1: [0, 1, 2, 3, 4], 2: [1], 3: [0, 2], 4: [4, 1, 0]},
}
HEADINGS = {
    "dated": "{} March 2027".format,
    "yearless": "March {}".format,
    "weekdays": lambda day: WEEKDAYS[day - 1],
    "numeric": "{:02}.03.".format,
    "japanese": "3月{}日".format,
    "relative": lambda day: {1: "Today", 2: "Tomorrow"}.get(day, f"{day} March 2027"),
}


def programme(layout, days, heading=HEADINGS["dated"], shift=0):
    whole, section, item = LAYOUTS[layout]
    sections = (
        section.format(
            day=heading(day),
            items="".join(item(n, f"{10 + (n + shift * day) % 5 * 2}:00") for n in films),
        )
        for day, films in days.items()
    )
    return whole.format("".join(sections))


@pytest.mark.parametrize("shift", [0, 1], ids=["same times", "other times"])
@pytest.mark.parametrize("days", PROGRAMMES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_film_has_a_row_on_each_of_its_days(layout, days, shift):
    rows = read_listing(page(programme(layout, PROGRAMMES[days], shift=shift)), URL).items
    assert [(row.get("title"), row.get("link"), row.get("date")) for row in rows] == [
        (FILMS[n], f"https://cinema.example/film/{n}", f"2027-03-{day:02}")
        for day, films in PROGRAMMES[days].items()
        for n in films
    ]


def test_a_poster_that_comes_back_each_day_is_kept():
    rows = read_listing(page(programme("cards", PROGRAMMES["a week"])), URL).items
    assert rows[-1]["image"] == "https://cinema.example/poster/3.jpg"


@pytest.mark.parametrize(
    "opening", ["<time>{day}</time><h2>{link}</h2>", "<h2>{title}</h2><time>{day}</time>"]
)
def test_tags_that_dated_posts_share_are_not_the_list(opening):
    tags = "".join(f'<li><a href="/tag/{n}">{FILMS[30 + n]}</a></li>' for n in range(4))
    heads = (
        opening.format(day=f"{n + 1} March 2027", link=link(n), title=FILMS[n]) for n in range(8)
    )
    posts = "".join(f"<article>{head}<ul>{tags}</ul></article>" for head in heads)
    assert [row["title"] for row in read_listing(page(posts), URL).items] == FILMS[:8]


@pytest.mark.parametrize("days_a_page", [1, 2])
@pytest.mark.parametrize("heading", HEADINGS)
def test_the_same_films_under_another_day_are_new_rows(site, scrape, heading, days_a_page):
    for number in range(3):
        days = {number * days_a_page + day + 1: range(4) for day in range(days_a_page)}
        pager = f'<a rel="next" href="/days/{number + 1}">Next</a>' * (number < 2)
        site.pages[f"/days/{number}"] = page(programme("lists", days, HEADINGS[heading]) + pager)
    _, rows = scrape(f"{site.url}/days/0", engine="http")
    assert [row["title"] for row in rows] == FILMS[:4] * 3 * days_a_page
