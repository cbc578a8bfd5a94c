from html import escape

import pytest
from support.catalogue import card, cards, page, titles, work

from gleanery import read_listing

URL = "https://example.org/works/"


def read(body):
    return read_listing(page(body), URL).items


def titles_in(items):
    return [item["title"] for item in items]


def name_for(classes):
    rows = (
        f'<li><h3>{work(n)["title"]}</h3><p class="{classes}">{work(n)["artist"]}</p></li>'
        for n in range(1, 9)
    )
    return list(read(f"<ul>{''.join(rows)}</ul>")[0])[1]


@pytest.mark.parametrize(
    "classes",
    [
        "text-sm text-muted-foreground",
        "qq-cell",
        "acme-typography",
        "AcmeTypography-root AcmeTypography-body",
        "leading-tight tracking-wide",
        "uppercase",
        "kXyzAb",
        "css-qwerty",
        "Card_root__aB3dE",
        "place-self-end user-select-none",
    ],
)
def test_a_frameworks_class_names_no_column(classes):
    assert name_for(classes) == "text"


@pytest.mark.parametrize(
    ("classes", "name"),
    [
        ("luthier", "luthier"),
        ("mt-2 acme-publisher", "publisher"),
        ("Card_publisher__aB3dE", "publisher"),
        ("card__event-organiser", "event_organiser"),
    ],
)
def test_a_class_that_says_what_the_value_is_names_it(classes, name):
    assert name_for(classes) == name


def test_a_grid_of_roles_takes_its_names_from_its_headers():
    def row(role, *texts):
        cells = (f'<div role="{role}" class="qq-cell">{text}</div><i></i>' for text in texts)
        return f'<div role="row" class="qq-row">{"".join(cells)}</div>'

    rows = "".join(row("cell", work(n)["title"], work(n)["artist"], n * 3) for n in range(1, 9))
    items = read(f'<div role="table">{row("columnheader", "Work", "Painter", "Bids")}{rows}</div>')
    assert len(items) == 8
    assert items[0] == {"title": work(1)["title"], "painter": work(1)["artist"], "bids": 3}


def test_declarative_shadow_roots_are_read_through_nested_slots():
    def host(n):
        inner = '<template shadowrootmode="open"><h3><slot name="text"></slot></h3></template>'
        return (
            '<work-card><template shadowrootmode="open"><style>li { display: none }</style>'
            f'<x-title>{inner}<slot name="title" slot="text"></slot></x-title>'
            '<p class="artist"><slot>Unknown</slot></p><template><p>Inert</p></template></template>'
            f'<span slot="title">{work(n)["title"]}</span><b slot="unused">Lot {n}</b>'
            f"{work(n)['artist'] if n > 1 else ''}</work-card>"
        )

    items = read("".join(map(host, range(1, 9))))
    assert titles_in(items) == titles(8)
    assert items[0] == {"title": work(1)["title"], "artist": "Unknown"}
    assert items[1]["artist"] == work(2)["artist"]


def test_a_srcdoc_frame_is_read_with_no_browser():
    assert titles_in(read(f'<iframe srcdoc="{escape(cards(1, 8))}"></iframe>')) == titles(8)


def panels(*contents):
    return "".join(
        f'<div role="tabpanel" id="{"abcd"[n]}" {"hidden" if n else ""}>{content}</div>'
        for n, content in enumerate(contents)
    )


@pytest.mark.parametrize(
    ("other", "count"),
    [
        (cards(9, 16), 16),
        ("".join(map(card, range(8, 0, -1))), 8),
        (cards(1, 12), 12),
        (cards(9, 16).replace("/works/", "/people/"), 8),
        ("".join(card(n, price="Curator", date="Room B") for n in range(9, 17)), 8),
    ],
    ids=["more", "sorted", "all", "other links", "other values"],
)
def test_a_closed_tab_panel_counts_only_if_it_has_more_of_the_list(other, count):
    assert titles_in(read(panels(cards(1, 8), other))) == titles(count)


@pytest.mark.parametrize("panel", ["tabcontent", "box"])
def test_panels_with_no_role_are_known_by_their_class_or_their_tabs(panel):
    tabs = "".join(f'<button class="tablinks">{name}</button>' for name in ("Oil", "Ink", "Both"))
    contents = {"oil": cards(1, 8), "ink": cards(9, 16), "some": cards(7, 10)}
    boxes = (
        f'<div id="{name}" class="{panel}" {"hidden" * (name != "oil")}>{content}</div>'
        for name, content in contents.items()
    )
    assert titles_in(read(f"<div>{tabs}</div>{''.join(boxes)}")) == titles(16)


def test_events_in_a_months_grid_get_the_dates_of_their_cells():
    events = {0: [1], 3: [2, 3], 17: [4], 34: [5]}
    cells = [
        f"<td><b>{day}</b>"
        + "".join(f'<a href="/e/{n}">{work(n)["title"]}</a>' for n in events.get(place, ()))
        + "</td>"
        for place, day in enumerate([30, *range(1, 32), 1, 2, 3])
    ]
    weeks = "".join(f"<tr>{''.join(cells[n : n + 7])}</tr>" for n in range(0, 35, 7))
    items = read(f"<h2>December 2025</h2><table>{weeks}</table>")
    assert titles_in(items) == titles(5)
    days = ["2025-11-30", "2025-12-03", "2025-12-03", "2025-12-17", "2026-01-03"]
    assert [item["date"] for item in items] == days
