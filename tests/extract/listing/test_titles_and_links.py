"""Which of an item's texts is its title, and which of its links is its own."""

import pytest
from support.catalogue import page, titles

from gleanery import read_listing

SITE = "https://example.org"
JOBS = ["Data Analyst", "Nurse", "Senior Engineer", "Nurse", "Chef", "Accountant"]
FIRMS = [
    "Northwind Logistics Ltd",
    "St Brigid Community Hospital",
    "Orrery Software Inc.",
    "Greenacre Care Homes",
    "The Copper Kettle Hotel",
    "Marsh Lowther LLP",
]
NAMES = ["Biscuit", "Luna", "Max", "Pepper", "Ziggy", "Olive"]
PEOPLE = ["Maya Okafor", "Jon Lindgren", "Priya Nair", "Tom Beck", "Elena Rossi", "Sam Whitlock"]
WORKS = titles(6)


def read(item, around="<div>{}</div>"):
    items = (
        item.format(
            n=n + 1,
            job=JOBS[n],
            firm=FIRMS[n],
            name=NAMES[n],
            person=PEOPLE[n],
            work=WORKS[n],
            slug=WORKS[n].lower().replace(" ", "-"),
        )
        for n in range(6)
    )
    return read_listing(page(around.format("".join(items))), f"{SITE}/list").items


def column(rows, name):
    return [row[name] for row in rows]


TITLES = {
    "code in a heading": (
        '<a href="/p/{slug}"><div>{work}</div><h3><span>Item:</span> AB-10{n}</h3></a>',
        WORKS,
    ),
    "numbered heading": (
        '<h4>Lot no. 23{n}</h4><p><b>{work}</b></p><a href="/p/{n}">View</a>',
        WORKS,
    ),
    "day and hour in a heading": (
        "<h3>Tuesday, March {n}, 7:30pm - doors at 6</h3><p><b>{work}</b></p><p>{person}</p>",
        WORKS,
    ),
    "company in a heading": (
        '<h4><a href="/companies/{name}">{firm}</a></h4><a href="/jobs/{n}">{job}</a>',
        JOBS,
    ),
    "company first, with no heading": (
        '<a href="/jobs/{n}"><div class="x">{firm}</div><div class="y">{job}</div></a>',
        JOBS,
    ),
    "person above a job title": (
        '<img src="/{n}.jpg" alt="{person}"><p class="staff-name">{person}</p>'
        '<p class="staff-title">{job}, second floor</p>',
        PEOPLE,
    ),
    "short name before labelled facts": (
        '<a href="/p/{n}"><div>{name}</div><div><b>Found by:</b> <span>{firm}</span></div></a>',
        NAMES,
    ),
    "name repeated on a button": (
        '<strong>{name}</strong><p>Aged {n}</p><a href="/p/{n}">Meet {name}</a>',
        NAMES,
    ),
    "class of a CSS module": (
        '<p class="Card_company__a8Xk2">{firm}</p><p class="Card_title__Zq3Lm">{name}</p>',
        NAMES,
    ),
    "short heading above a longer, lower one": ("<h2>{name}</h2><h3>{work}</h3>", NAMES),
    "card that is styled as a button": (
        '<a class="ButtonBase" href="/p/{n}"><span class="Type-overline">{firm}</span>'
        '<p class="Type-h6">{person}</p><p class="Type-body">Room {n}</p></a>',
        PEOPLE,
    ),
    "heading in pieces": (
        '<h2><a href="/p/{n}"><span class="year">201{n}</span> <span class="make">{name}</span> '
        '<span class="model">GT{n}</span></a></h2><p>{firm}</p>',
        [f"201{n} {name} GT{n}" for n, name in enumerate(NAMES, 1)],
    ),
}


@pytest.mark.parametrize("kind", TITLES)
def test_title_is_what_names_the_item(kind):
    item, wanted = TITLES[kind]
    assert column(read(f'<div class="entry">{item}</div>'), "title") == wanted


def test_title_in_a_table_is_the_column_that_its_header_says_is_listed():
    row = '<tr><td><a href="/v/{n}">VN3100{n}</a><td>{firm}<td>{work}'
    rows = read(row, "<table><tr><th>Ref<th>Buyer<th>Project</tr>{}</table>")
    assert column(rows, "title") == WORKS
    assert column(rows, "link") == [f"{SITE}/v/{n}" for n in range(1, 7)]


def test_line_up_of_linked_names_is_one_title():
    acts = [NAMES[n : n + n % 3 + 1] for n in range(6)]
    rows = "".join(
        f'<tr><td>{n + 1} May 2026<td class="name"><span class="artists">'
        + ", ".join(f'<a href="/artist/{act}">{act}</a>' for act in own)
        + f"</span><td>{n + 2} seats"
        for n, own in enumerate(acts)
    )
    found = read_listing(page(f"<table><tr><th>Date<th>Name<th>Left{rows}</table>"), SITE).items
    assert column(found, "title") == [", ".join(own) for own in acts]


@pytest.mark.parametrize("marked", ["{badge} {work}", "{work}{badge}"])
def test_badge_within_some_titles_is_no_part_of_them(marked):
    items = "".join(
        f'<li><a href="/p/{n}">'
        + marked.format(badge='<span class="badge">New</span>' * (n < 2), work=work)
        + f'</a> <span class="by">{PEOPLE[n]}</span></li>'
        for n, work in enumerate(WORKS)
    )
    assert column(read_listing(page(f"<ul>{items}</ul>"), SITE).items, "title") == WORKS


@pytest.mark.parametrize(
    "links",
    [
        '<a href="https://ats.example/{n}">Apply</a><a class="inset-0" href="/p/{n}"></a>',
        '<a href="/go/{n}">Jetzt bewerben</a> <a class="more" href="/p/{n}">Mehr erfahren</a>',
        '<a href="/company/{name}">Profile</a> <a href="/p/{n}">Open</a>',
        '<a href="/cart?add={n}">+</a> <a href="/p/{n}"><img src="/{n}.jpg"></a>',
    ],
)
def test_link_leads_to_the_item_and_not_to_an_action_or_its_company(links):
    rows = read(f'<div class="entry"><h3>{{work}}</h3><p>{{firm}}</p>{links}</div>')
    assert column(rows, "link") == [f"{SITE}/p/{n}" for n in range(1, 7)]


@pytest.mark.parametrize("click", ['data-href="/p/{n}"', "onclick=\"location.href='/p/{n}'\""])
def test_row_that_a_script_makes_clickable_has_its_link(click):
    rows = read(f"<tr {click}><td>{{work}}<td>{{firm}}", "<table><tr><th>Title<th>By{}</table>")
    assert column(rows, "link") == [f"{SITE}/p/{n}" for n in range(1, 7)]


@pytest.mark.parametrize(
    ("markup", "field", "wanted"),
    [
        ('<p data-author="{person}">{firm}</p>', "author", PEOPLE),
        ('<img class="avatar" src="/a/{n}.png" title="{person}"><p>{firm}</p>', "author", PEOPLE),
        ('<p data-rating="4.{n}">{firm}</p>', "rating", [4.1, 4.2, 4.3, 4.4, 4.5, 4.6]),
        ('<p aria-label="3.{n} out of 5 stars">★★★★★</p><p>{firm}</p>', "rating", [3.1, 3.2]),
        ('<i class="stars" style="--rating: 2.{n}"></i><p>{firm}</p>', "rating", [2.1, 2.2]),
    ],
)
def test_author_or_rating_that_only_an_attribute_states_is_a_field(markup, field, wanted):
    rows = read(f'<div class="entry"><h3><a href="/p/{{n}}">{{work}}</a></h3>{markup}</div>')
    assert column(rows, field)[: len(wanted)] == wanted


def test_attribute_adds_no_second_author_beside_the_one_that_shows():
    item = '<div data-author="user{name}"><h3>{work}</h3><p class="author">{person}</p></div>'
    assert read(item)[0] == {"title": WORKS[0], "author": PEOPLE[0]}
