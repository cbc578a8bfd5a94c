import pytest
from support.catalogue import cards, page

from gleanery.extract.pagination.calendars import find_calendar
from gleanery.extract.pagination.pager import Pager
from gleanery.extract.pagination.tabs import find_tabs
from gleanery.html.document import Document


def listing(above="", below="", lang="en"):
    html = page(f"{above}<div>{cards(1, 8)}</div>{below}", lang=lang)
    document = Document(html, "https://example.org/list")
    return document, document.select_elements(".card")


def icons(*names, first=""):
    buttons = (
        f'<button id="b{n}" {"" if n else first}><svg class="{name}"></svg></button>'
        for n, name in enumerate(names)
    )
    return f"<div>{''.join(buttons)}</div>"


@pytest.mark.parametrize(
    ("below", "chosen"),
    [
        (icons("", "", first="disabled"), "b1"),
        (f"<div>1-8 of 40{icons('', '', '', '')}</div>", "b2"),
        (icons("chevrons-left", "chevron-left", "chevron-right", "chevrons-right"), "b2"),
        ("<p><button>chevron_left</button><button id=b1>chevron_right</button></p>", "b1"),
        (icons("share", "print"), None),
        (f'<div class="carousel">{icons("arrow-left", "arrow-right")}</div>', None),
    ],
)
def test_the_next_of_a_row_of_bare_icons_is_found(below, chosen):
    control = Pager(*listing(below=below)).scripted
    assert (control and control.element.get("id")) == chosen


@pytest.mark.parametrize(
    ("above", "labels"),
    [
        ("<p><a role=tab>Oil (8)</a><a role=tab>Ink (3)</a></p>", ["Oil", "Ink"]),
        ('<ul class="tabs"><li class="active">Oil</li><li>Ink</li></ul>', ["Oil", "Ink"]),
        ("<p><a role=tab>Newest</a><a role=tab>Most popular</a></p>", []),
        ('<p><a role=tab href="/oil">Oil</a><a role=tab href="/ink">Ink</a></p>', []),
        (
            '<p class="table-tools"><button class="active">Edit</button><button>Drop</button></p>',
            [],
        ),
    ],
)
def test_only_tabs_that_may_divide_the_list_are_found(above, labels):
    assert [tab.label for tab in find_tabs(*listing(above))] == labels


@pytest.mark.parametrize(
    ("caption", "lang", "month"),
    [
        ("May 2025", "en", "2025-05"),
        ("März 2026", "de", "2026-03"),
        ("2025年5月", "ja", "2025-05"),
        ("Dec 28 - Jan 3, 2026", "en", "2025-12"),
        ("12/01/2025 - 12/31/2025", "en", "2025-12"),
    ],
)
def test_a_calendars_month_is_read_from_its_caption(caption, lang, month):
    toolbar = f"<div><button>&lt;</button><h2>{caption}</h2><button>&gt;</button></div>"
    assert str(find_calendar(*listing(toolbar, lang=lang)).month) == month


def test_an_archives_pager_is_no_calendar():
    links = '<h2>May 2025</h2><a href="?page=1">Previous</a> <a href="?page=3">Next</a>'
    assert find_calendar(*listing(f"<div>{links}</div>")) is None


def test_icons_in_plain_elements_beside_a_counter_are_a_pager():
    back, forward = (f'<div id="{n}" style="cursor:pointer"><svg></svg></div>' for n in "az")
    below = f"<div>{back}<span>1 / 3</span>{forward}</div><script src=app.js></script>"
    assert Pager(*listing(below=below)).scripted.element.get("id") == "z"


def test_a_link_that_names_the_next_month_moves_a_calendar_on():
    toolbar = '<div><a href="?m=0">« December</a><h2>January 2027</h2><a href="?m=2">{} »</a></div>'
    assert find_calendar(*listing(toolbar.format("February"))).forward.url.endswith("?m=2")
    assert find_calendar(*listing(toolbar.format("Archive"))) is None


@pytest.mark.parametrize(
    ("labels", "are_tabs"),
    [
        (("Day 1", "Day 2", "Day 3"), True),
        (("All", "Oil", "Ink"), False),
        (("Newest", "Oldest", "Price"), False),
        (("Open", "Archive", "Delete"), False),
        (("1", "2", "3"), False),
        (("Yes", "No"), False),
    ],
)
def test_plain_buttons_are_tabs_if_the_first_stands_out_and_none_does_more(labels, are_tabs):
    buttons = (
        f'<button class="{"dim" if n else "bold"}">{t}</button>' for n, t in enumerate(labels)
    )
    found = find_tabs(*listing(above=f"<div>{''.join(buttons)}</div><script>start()</script>"))
    assert tuple(tab.label for tab in found) == (labels if are_tabs else ())


def test_a_show_more_after_an_earlier_section_is_found_once_the_last_is_whole():
    html = f"<div>{cards(1, 4)}</div><button id=more>Show more</button><div>{cards(5, 16)}</div>"
    document = Document(page(html), "https://example.org/list")
    assert Pager(document, document.select_elements(".card")).scripted.element.get("id") == "more"
