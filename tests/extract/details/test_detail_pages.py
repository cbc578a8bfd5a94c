import json
from datetime import UTC, datetime

import pytest
from pydantic import TypeAdapter
from support import item_pages as made
from support.item_pages import artwork, framed, json_ld, rail, story

from gleanery.core.values.context import Context
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.plan import (
    DetailPlan,
    Sample,
    extend_plan,
    learn_plan,
    read_fields,
    read_markdown,
)
from gleanery.html.document import Document

KINDS = [artwork, made.product, made.job, made.event, made.article, made.museum_object, made.flat]


def page_of(html, n=1):
    return DetailPage(Document(html, f"https://northlight.test/works/{n}"))


def learned(make, count=5, listed=lambda n: {}):
    pages = {n: page_of(make(n), n) for n in range(1, count + 1)}
    samples = [Sample(page, {"title": page.title} | listed(n)) for n, page in pages.items()]
    context = Context(pages[1].document.culture, datetime(2026, 1, 1, tzinfo=UTC))
    return learn_plan(samples, list(samples[0].listed), context)


def read(make, count=5, n=1, **options):
    return read_fields(page_of(make(n), n), learned(make, count, **options))


def markdown(make, count=5):
    return read_markdown(page_of(make(1)), learned(make, count))


def within(body, head=""):
    return lambda n: framed(f"Item {n}", f"<main><h1>Item {n}</h1>{body(n)}</main>", head)


def test_a_shop_page_gives_each_fact_once():
    assert read(made.product) == {
        "sku": "0017",
        "image": "https://northlight.test/img/1.jpg",
        "brand": "Brisk",
        "description": story(1),
        "rating": "4.1",
        "review_count": "13",
        "price": "1210.5 USD",
        "availability": "In stock",
        "colour": "Sage",
        "capacity": "1.1 litres",
        "old_price": "$1,919.00",
    }


def test_a_job_ad_gives_its_nested_properties_its_sidebar_and_its_sections():
    assert read(made.job) == {
        "date_posted": "2025-03-11",
        "company": "Forge Porto Ltd",
        "city": "Porto",
        "country": "GB",
        "salary_period": "year",
        "salary_min": "30001 GBP",
        "salary_max": "40001 GBP",
        "contract": "Permanent",
        "team_size": "5",
        "requirements": ["2 years of practice", "A steady hand"],
    }


def test_an_event_is_read_from_microdata_and_plain_lines():
    assert read(made.event) == {
        "start_date": "2026-05-01T19:30",
        "location": "Porto Hall",
        "performer": ["Tomás Brel", "Noor Hadid"],
        "doors": "18:30",
        "age_limit": "11 years",
    }


def test_an_article_gives_its_author_by_reference_and_nothing_from_its_body():
    assert read(made.article) == {
        "author": "Tomás Brel",
        "date_published": "2025-06-01T08:00:00Z",
        "tags": ["sea", "Porto"],
        "section": "Town",
    }


def test_labels_are_matched_by_their_words_and_not_their_order():
    assert read(made.museum_object, n=2) == {
        "object_number": "1922.4.2",
        "medium": "Gouache on paper",
        "department": "Prints",
        "maker": ["Ines Varga"],
        "credit_line": "Gift of the Graz Society",
    }
    assert read(made.museum_object, n=3)["inscription"] == "Signed"


def test_a_german_page_laid_out_in_a_table_is_read():
    assert read(made.flat) == {
        "kaltmiete": "1.150,00 €",
        "wohnfläche": "61,5 m²",
        "frei_ab": "01.09.2026",
        "description": story(1),
    }
    assert markdown(made.flat, 1).startswith("## Wohnung 1\n\n**Kaltmiete:**")


def test_labels_in_japanese_name_their_columns():
    page = within(lambda n: f"<ul><li>価格：{n},200円</li><li>産地：青森{n}区</li></ul>")
    assert read(page) == {"価格": "1,200円", "産地": "青森1区"}


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("make", KINDS)
def test_nothing_comes_from_menus_banners_comments_or_rails(make, count):
    everything = markdown(make, count) + json.dumps(read(make, count))
    strays = "cookies Privacy About © Neighbour Rarity .77 Toaster Fitter Gala Tweet Reader basket"
    assert [word for word in [*strays.split(), "Impressum"] if word in everything] == []
    assert page_of(make(1)).title in everything


@pytest.mark.parametrize(
    "opening",
    [
        "<section>",
        "<section><h2>Das könnte Ihnen auch gefallen</h2>",
        '<section class="upsells">',
    ],
)
def test_a_rail_does_not_stand_in_for_a_value_that_the_item_lacks(opening):
    page = within(lambda n: f'<span class="price">${n}.00</span>' * (n != 9) + rail(n, opening))
    assert read(page) == {"price": "$1.00"}
    assert read(page, n=9) == {}


def test_one_page_gives_what_is_named_on_it():
    assert {"artist", "price", "description", "medium", "weight"} <= read(artwork, 1).keys()


def test_what_the_listing_has_is_not_repeated_unless_the_page_says_more():
    def listed(n):
        return {
            "cost": f"{1200 + n * 10.5:,.2f} $",
            "description": story(n)[:50] + "…",
            "brand": ["Alba", "Brisk"][n % 2],
        }

    row = read(made.product, listed=listed)
    assert not {"price", "brand", "detail_brand", "description"} & row.keys()
    assert row["detail_description"] == story(1)


def test_two_labels_stay_two_columns_though_their_values_agree():
    page = within(lambda n: f"<p><b>Net:</b> £{n}1.50</p><p><b>Gross:</b> £{n}1.50</p>")
    assert read(page) == {"net": "£11.50", "gross": "£11.50"}


def test_a_badge_or_a_colon_does_not_hide_a_value_of_the_template():
    def body(n):
        badge = '<span class="label">Sale</span>' * (n == 7)
        subtitle = "Part two: the return" if n == 7 else f"A tale of {n} towns"
        return f'<p class="subtitle">{subtitle}</p>{badge}<span class="price">${n}.00</span>'

    assert read(within(body), n=7) == {"subtitle": "Part two: the return", "price": "$7.00"}


def test_a_place_known_only_by_position_is_left_empty_where_its_neighbour_is_missing():
    page = within(lambda n: "<div>" + f"<p>Oak no. {n}</p>" * (n != 9) + f"<p>{n}0 cm</p></div>")
    assert list(read(page).values()) == ["Oak no. 1", "10 cm"]
    assert read(page, n=9) == {}


def test_a_label_first_met_later_gets_a_column_while_there_is_room():
    plan = learned(artwork)
    rows = "<tr><th>Frame</th><td>Gilt</td></tr><tr><th>Title</th><td>Draft</td></tr>"
    sample = Sample(page_of(artwork(8, rows)), {"title": "Eighth"})
    wider, left_out = extend_plan(plan, sample, ["title"], room=5)
    assert wider.fields[: len(plan.fields)] == plan.fields
    row = read_fields(sample.page, wider)
    assert (row["frame"], row["detail_title"], left_out) == ("Gilt", "Draft", [])
    assert extend_plan(plan, sample, ["title"], room=0) == (plan, ["frame", "title"])


def test_a_plan_survives_json():
    plan, form = learned(made.product), TypeAdapter(DetailPlan)
    assert form.validate_json(form.dump_json(plan)) == plan


def test_markdown_has_absolute_links_real_pictures_and_labels_set_apart():
    page = within(
        lambda n: (
            f'<p>See <a href="/essay">essay {n}</a>.</p>'
            '<img src="data:image/gif;base64,AAAA" data-src="/big.jpg"><p hidden>Secret</p>'
        )
    )
    assert markdown(page) == (
        "# Item 1\n\nSee [essay 1](https://northlight.test/essay).\n\n"
        "![](https://northlight.test/big.jpg)"
    )
    assert "Team size: 5" in markdown(made.job)
    assert "Write to us." in markdown(made.job)


def test_making_markdown_leaves_the_page_as_it_was():
    page = page_of(made.flat(1))
    before = page.document.parser.html
    read_markdown(page, DetailPlan())
    assert page.document.parser.html == before


LOOP = {"@type": "Product", "@id": "a", "name": "Item 1", "offers": {"@id": "a"}}
LOOP |= {key: {"@id": "a"} for key in ("address", "geo", "location", "value", "nutrition")}
AWKWARD = {
    "empty": "",
    "frames": "<frameset><frame src=a></frameset>",
    "deep": "<div><b>Size:</b> " * 900 + "x",
    "deep tables": "<table><tr><td>a" * 450,
    "many labels": "<h1>A</h1>" + "".join(f"<b>Label {n}:</b> v{n}<br>" for n in range(20_000)),
    "many headings": "<h2>Related</h2><a href='/x'>y</a>" * 20_000,
    "many classes": "".join(f"<p class='a{n % 90}x'>{n}</p>" for n in range(20_000)),
    "looping references": json_ld(LOOP),
    "odd json": json_ld(
        None, 7, {"@type": [], "@id": []}, {"@type": "Event", "name": {}, "image": [[]], "": 1}
    )
    + json_ld({"@type": "Product", "sku": "a\0\ud800", "offers": [], "url": 3, "brand": [None]})
    + '<script type="application/ld+json">{"broken</script>',
    "odd names": '<p class="a:b 1x" id="x y" itemprop="@type">v</p><o:p>w</o:p>',
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_pages_are_read_within_bounds(name):
    plan = learned(lambda n: AWKWARD[name], 2)
    page = page_of(AWKWARD[name])
    assert len(plan.fields) <= 80
    assert (
        "\0"
        not in f"{read_markdown(page, plan)}{''.join(map(str, read_fields(page, plan).values()))}"
    )


def test_a_lone_card_or_a_row_of_block_links_is_a_rail():
    def body(n):
        link = '<a href="/works/7{0}"><div>Villa {0}</div><div>£9{0},000</div></a>'
        return f"<h2>Rooms</h2><div><p>Has {n} rooms</p>{link.format(n) * (1 + n % 2)}</div>"

    assert read(within(body), n=2) == {"rooms": "Has 2 rooms"}
    assert "Villa" not in markdown(within(body))


def test_a_price_is_the_current_one_with_or_without_a_sale():
    def body(n):
        now = f'<span class="amount"><span class="sign">$</span>4{n}.00</span>'
        return f'<p class="price">{f"<del>$9{n}.00</del> <ins>{now}</ins>" if n % 2 else now}</p>'

    assert read(within(body)) == {"price": "$41.00", "old_price": "$91.00"}
    assert read(within(body), n=2) == {"price": "$42.00"}


def test_labels_and_values_that_alternate_in_a_grid_or_wait_behind_a_tab_are_read():
    page = within(
        lambda n: (
            f'<div><div class="font-bold">Tax band</div><div>Band {"ABCDEF"[n]}</div>'
            '<div class="font-bold">Parking</div><div>Street</div></div>'
            f'<div style="display:none"><dl><dt>Built</dt><dd>19{n}0</dd></dl></div>'
        )
    )
    assert read(page) == {"tax_band": "Band B", "parking": "Street", "built": "1910"}
    assert "1910" in markdown(page)


def test_the_name_of_the_site_and_of_a_section_are_not_fields():
    def page(n):
        notes = f'<h2 id="notes"><a class="self" href="#notes">Notes</a></h2><p>Cast {n} times</p>'
        return (
            f"<title>B{n} - The great register of bells</title><h1>The great register of bells</h1>"
            f'<main><h1><a class="self" href="#top">Bell B{n}</a></h1>{notes * (n % 2)}</main>'
        )

    assert read(page) == {"notes": "Cast 1 times"}
    assert markdown(page).startswith("# Bell B1\n")
