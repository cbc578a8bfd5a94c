"""The price is what is asked now, in grids that mix reduced items with regular ones."""

import pytest
from support.catalogue import page, titles

from gleanery import read_listing

PRICES = [20.5 + 7 * n for n in range(9)]
PLAIN = '<div class="p"><span class="price">{now}</span></div>'

# The markup of a regular item, and that of a reduced one.
GRIDS = {
    "was and now in one text": ("<p>{now}</p>", "<p>Was {was} Now {now}</p>"),
    "was after the price": ("<p>{now}</p>", "<p>{now} (was {was})</p>"),
    "two bare amounts": ("<p><i>{now}</i></p>", "<p><span>{was}</span> <span>{now}</span></p>"),
    "bare amount added": (
        '<p><span class="a">{now}</span></p>',
        '<p><span class="a">{was}</span><span class="b">{now}</span><span class="c">-9%</span></p>',
    ),
    "former price named far out": (
        '<span class="box"><span class="wrap"><span class="price">{now}</span></span></span>',
        '<span class="old-price"><span class="box"><span class="wrap"><span class="price">{was}'
        '</span></span></span></span><span class="special-price"><span class="box">'
        '<span class="wrap"><span class="price">{now}</span></span></span></span>',
    ),
    "list price within the price": (
        '<span class="price">{now}</span>',
        '<span class="price">{now} <span class="list-price">{was} (9% off)</span></span>',
    ),
    "regular price with no element": (
        '<p class="price">{now} <span class="tax">Ex Tax: $1{n}.00</span></p>',
        '<p class="price"><span class="price-new">{now}</span> <span class="price-old">{was}</span>'
        ' <span class="tax">Ex Tax: $1{n}.00</span></p>',
    ),
    "discount between the prices": (
        PLAIN,
        '<div class="p"><span class="regular-price">{was}</span><span class="discount">-$9.00'
        '</span><span class="price">{now}</span></div>',
    ),
    "saving first": ('<p class="flag">Save ${n}.00</p>' + PLAIN,) * 2,
    "unit price first": ('<p class="ref">(${n}.10 / 1 kg)</p>' + PLAIN,) * 2,
    "instalment first": ('<p class="finance">$1.{n}0 per month</p>' + PLAIN,) * 2,
    "remark that opens with the word": ("<p>Price: ask {who}</p><b>{now}</b>",) * 2,
}


def read(regular, reduced):
    items = "".join(
        f'<div class="tile"><h3><a href="/p/{n}">{title}</a></h3>'
        + (reduced if n % 3 == 1 else regular).format(
            n=n + 1,
            now=f"${PRICES[n]:.2f}",
            was=f"${PRICES[n] + 9:.2f}",
            who=f"the owner of {title.partition(',')[0]}",
        )
        + "</div>"
        for n, title in enumerate(titles(9))
    )
    return read_listing(page(items), "https://shop.example/all").items


@pytest.mark.parametrize("kind", GRIDS)
def test_price_is_the_one_that_is_asked(kind):
    assert [row["price"] for row in read(*GRIDS[kind])] == PRICES


def test_former_price_in_the_same_text_is_a_field_of_the_reduced_items():
    rows = read(*GRIDS["was and now in one text"])
    assert [row["old_price"] for row in rows[:3]] == [None, PRICES[1] + 9, None]


def test_text_that_only_opens_with_the_word_price_is_no_price():
    row = read(*("<p>Price: ask {who}</p>",) * 2)[0]
    assert "price" not in row
    assert row["price_note"] == "ask the owner of Orchard in fog"


@pytest.mark.parametrize("reduced", [{4}, set(range(9))], ids=["one", "all"])
def test_price_is_the_lower_however_many_items_are_reduced(reduced):
    def amounts(n):
        now = f'<span class="sum now">${PRICES[n]:.2f}</span>'
        if n not in reduced:
            return now.replace(" now", "")
        return f'<span class="sum {"was" if len(reduced) == 1 else "usual"}">$99.00</span>{now}'

    items = "".join(
        f'<li><a href="/p/{n}">{title}</a><p>{amounts(n)}</p></li>'
        for n, title in enumerate(titles(9))
    )
    rows = read_listing(page(f"<ul>{items}</ul>"), "https://shop.example/all").items
    assert [row["price"] for row in rows] == PRICES
