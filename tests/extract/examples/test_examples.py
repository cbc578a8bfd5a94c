"""Which list and column an example's value points at."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from support.catalogue import page

from gleanery import UsageError
from gleanery.core.values.context import Context
from gleanery.extract.examples.lists import ExampleNotFoundError, ExampleSearch
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.html.document import Document

URL = "https://shop.example/list/"
NAMES = ["Oak desk", "Tin lamp", "Wool rug", "Glass jar", "Cane chair", "Iron bed"]
PEOPLE = ["Ann O’Lee", "Bo Chen", "Zoë van Dam", "Di Evans", "Ed Fox", "Flo Gray"]
TOWNS = ["Leeds", "New Malden", "York", "Stoke-on-Trent", "Bath", "St Ives"]
COLOURS = ["red", "sky blue", "green", "black"]


def listing(inner, beside=""):
    """`inner` gives each item's own markup, by its number."""
    items = (
        f'<li class="item"><h3><a href="/p/{70 + n}">{name}</a></h3>{inner(n)}</li>'
        for n, name in enumerate(NAMES)
    )
    return page(f"<main><ul>{''.join(items)}</ul></main>{beside}")


def choose(html, **examples):
    document = Document(html, URL)
    context = Context(document.culture, datetime(2025, 6, 1, tzinfo=UTC))
    search = ExampleSearch(document, examples, context)
    plan = search.choose_list(learn_list(document, context))
    return document, plan, search.choose_columns(plan)


def columns(html, **examples):
    document, plan, choices = choose(html, **examples)
    fields = [replace(choice.field, name=f" {name}") for name, choice in choices.items()]
    rows = extract(document, plan.with_fields(*fields))
    return [[row.cells.get(field.name) for row in rows] for field in fields]


def column(html, value, name="wanted"):
    return columns(html, **{name: value})[0]


def rich(n):
    return (
        f'<span class="who">{PEOPLE[n]}</span> <span class="price">${1234.5 + 100 * n:,.2f}</span>'
        f'<span class="when">March {n + 3}, 2024</span><img src="/i/{n}.jpg" alt="">'
        f'<p class="about">A fine {NAMES[n].lower()} that was made in {TOWNS[n]} long ago.</p>'
    )


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("  ann   o'lee ", "who"),
        ("Bo\xa0Chen", "who"),
        ("ZOE VAN DAM", "who"),
        ("“Ed Fox”", "who"),
        ("1234.5", "price"),
        ("$1334.50", "price"),
        ("2024-03-05", "date"),
        ("5 Mar 2024", "date"),
        ("A fine tin lamp th…", "description"),
        ("A fine tin...", "description"),
        ("/p/72", "link"),
        ("../p/72", "link"),
        ("https://shop.example/p/72", "link"),
        ("shop.example/p/72", "link"),
        ("/i/3.jpg", "image"),
    ],
)
def test_a_value_is_known_however_it_was_copied(value, name):
    _, plan, choices = choose(listing(rich), wanted=value)
    selectors = {"who": ".who", "description": ".about"}
    field = choices["wanted"].field
    assert field in plan.fields and (field.name == name or field.selector == selectors[name])


@pytest.mark.parametrize(
    ("text", "values", "shown"),
    [
        ("Sold by {} since 20{n}1", PEOPLE, 1),
        ("{} · {n} miles · used", TOWNS, 3),
        ("Used, {}, UK", TOWNS, 0),
        ("Maker {n} ({})", TOWNS, 5),
        ("{n}1 beds, {} baths", ["7", "2", "3", "2", "4", "5"], 0),
        ("Ref {} added by user{n}", ["AB-12", "C-7", "XY-100", "AB-13", "Q-1", "ZZ-9"], 0),
        ("Ends {} at {n} bids", [f"{day} May 2025" for day in range(11, 17)], 2),
        ("Postage {} from seller {n}x", ["£3.50", "£12.00", "£1,000.00", "£4", "£5.25", "£6"], 0),
    ],
)
def test_a_part_of_a_text_is_cut_out_of_every_row(text, values, shown):
    html = listing(lambda n: f"<p>{text.format(values[n], n=n + 1)}</p>")
    assert column(html, values[shown]) == values


def test_a_typed_date_finds_its_part_of_a_text():
    html = listing(lambda n: f"<p>Posted by {PEOPLE[n]} on {n + 8} May 2025 in {TOWNS[n]}</p>")
    assert column(html, "2025-05-09") == [f"{n + 8} May 2025" for n in range(6)]


def test_a_label_outranks_a_position():
    facts = [
        "2 beds, 8 baths",
        "3 baths",
        "4 beds, 1 bath, 2 cars",
        "1 bed, 2 baths",
        "5 beds",
        "6 beds, 4 baths",
    ]
    assert column(listing(lambda n: f"<p>{facts[n]}</p>"), "8") == ["8", "3", "1", "2", None, "4"]


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ('<span class="flag" title="{}"></span>', "York"),
        ('<button data-town="{}">Buy</button>', "York"),
        ('<input type="hidden" value="{}">', "york"),
        ('<button class="btn">{}</button>', "York"),
    ],
)
def test_a_value_that_analysis_passes_over_gets_a_column(markup, value):
    assert column(listing(lambda n: markup.format(TOWNS[n])), value) == TOWNS


def test_a_value_that_every_row_has_gets_a_column():
    assert column(listing(lambda n: "<span>In stock</span>"), "in stock") == ["In stock"] * 6


def test_an_id_is_cut_out_of_the_link():
    assert column(listing(lambda n: ""), "72") == [str(70 + n) for n in range(6)]


def test_the_text_of_a_date_points_at_its_exact_form():
    html = listing(lambda n: f'<time datetime="2025-05-0{n + 1}">{30 - n} days ago</time>')
    assert choose(html, day="29 days ago")[2]["day"].field.name == "date"


def test_one_tag_gives_them_all():
    tags = [[COLOURS[(n + k) % 4] for k in range(1 + n % 3)] for n in range(6)]
    html = listing(lambda n: "".join(f'<a class="tag" href="/t/{t}">{t}</a> ' for t in tags[n]))
    assert column(html, "Green") == tags
    html = listing(lambda n: f"<p>{', '.join(tags[n])}</p>")
    assert column(html, "green") == [", ".join(own) for own in tags]


def test_a_section_heading_is_a_column():
    def item(n):
        return f'<li><a href="/p/{n}">{NAMES[n % 6]} {PEOPLE[n % 5]}</a> <i>${n + 9}</i></li>'

    sections = {"Leeds": range(4), "York": range(4, 7), "Bath": range(7, 12)}
    html = "".join(
        f"<h2>{town}</h2><ul>{''.join(map(item, own))}</ul>" for town, own in sections.items()
    )
    assert column(page(html), "York") == [town for town, own in sections.items() for _ in own]


def test_a_long_excerpt_gives_the_whole_text_with_a_warning():
    texts = [" ".join(NAMES[n:] + PEOPLE[:n] + TOWNS[n:]) for n in range(6)]
    [choice] = choose(
        listing(lambda n: f"<p>{texts[n]}</p>"),
        text="Iron bed Leeds New Malden York Stoke-on-Trent",
    )[2].values()
    assert choice.field.name and "taken whole" in choice.warnings[0]


def json_ld(names, **more):
    things = [
        {"@type": "Product", "name": name} | {key: values[n] for key, values in more.items()}
        for n, name in enumerate(names)
    ]
    return f'<script type="application/ld+json">{json.dumps(things)}</script>'


def test_json_ld_gives_a_column_or_a_list():
    assert (
        column(listing(rich, json_ld(NAMES, brand=TOWNS[::-1])), "Stoke-on-Trent", "brand")
        == TOWNS[::-1]
    )
    others = ["Red kite", "Blue moon", "Old map"]
    assert column(listing(rich, json_ld(others)), "Old map") == others


def table():
    rows = "".join(
        f"<tr><td>{TOWNS[n]}</td><td>{20 + 3 * n}</td><td>{29 - 2 * n}</td></tr>" for n in range(6)
    )
    return page(f"<table><tr><th>Team</th><th>Wins</th><th>Losses</th></tr>{rows}</table>")


def test_a_value_in_two_columns_is_refused():
    with pytest.raises(UsageError, match=r"in 2 columns: wins \('20', .*; losses \('29', "):
        choose(table(), score="23")


def test_the_name_or_the_other_examples_tell_two_columns_apart():
    assert column(table(), "23", "losses")[0] == "29"
    assert columns(table(), side="New Malden", won="23")[1][0] == "20"
    assert "also in wins" in choose(table(), losses="23")[2]["losses"].warnings[0]


def test_examples_may_come_from_different_rows():
    assert columns(listing(rich), who="Di Evans", what="Oak desk") == [PEOPLE, NAMES]


def test_two_examples_cannot_share_a_column():
    with pytest.raises(UsageError, match="same column"):
        choose(listing(rich), a="Di Evans", b="Ed Fox")


def test_a_reduced_price_corrects_the_price_only_where_there_is_one():
    def prices(n):
        reduced = f'<em class="member">${5 + n}.25</em>' if n % 2 else ""
        return f'<div class="price">${20 + n}.00</div>{reduced}'

    assert column(listing(prices), "$6.25", "price")[:4] == ["$20.00", "$6.25", "$22.00", "$8.25"]


def aside(texts):
    links = "".join(f'<li><a href="/s/{n}">{text}</a></li>' for n, text in enumerate(texts))
    return f"<aside><ul>{links}</ul></aside>"


def test_a_value_beside_the_main_list_chooses_its_own():
    assert column(listing(rich, aside(COLOURS)), "green") == COLOURS


def test_the_main_list_is_preferred_to_a_menu_of_its_values():
    html = listing(lambda n: f"<p>Sold by {PEOPLE[n]} for {n + 2} years</p>", aside(PEOPLE[:3]))
    assert column(html, "Bo Chen") == PEOPLE


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("Bo Chan", "not on the first page. The nearest text is 'Bo Chen'"),
        ("Cane", "only a part of 'Cane chair'"),
        ("234.5", "not on the first page"),
        ("€1,234.50", "not on the first page"),
        ("Open all hours", "on the page, but in no column"),
    ],
)
def test_a_value_in_no_column_is_an_error(value, message):
    with pytest.raises(ExampleNotFoundError, match=message) as raised:
        choose(listing(rich, "<footer><p>Open all hours</p></footer>"), wanted=value)
    assert raised.value.code == "example_not_found"


def test_a_word_of_a_title_is_not_cut_out_of_its_link():
    html = listing(lambda n: f'<a href="/buy/{NAMES[n].replace(" ", "-")}">Buy</a>')
    with pytest.raises(ExampleNotFoundError, match="only a part"):
        choose(html, wanted="lamp")
