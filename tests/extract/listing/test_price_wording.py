"""Amounts whose part only their words, or their place beside another, can tell."""

import pytest
from support.catalogue import page, work

from gleanery import read_listing

NUMBERS = range(8)
PRICES = [20 + n for n in NUMBERS]


def read(lines):
    cards = "".join(
        f'<li class="card"><h3><a href="/works/{n}">{work(n)["title"]}</a></h3>{lines(n)}</li>'
        for n in NUMBERS
    )
    return read_listing(page(f"<ul>{cards}</ul>"), "https://example.org/list").items


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("postage", ["Delivery $6.95", "+ $6.95 shipping", "$6.95 postage"])
@pytest.mark.parametrize("otherwise", ["", "Free delivery"])
@pytest.mark.parametrize("size", ["text-xs", "text-sm"])
def test_postage_above_an_unlabelled_price_is_not_the_price(postage, otherwise, size):
    def lines(n):
        above = postage if n % 3 else otherwise
        line = f'<p class="{size}">{above}</p>' if above else ""
        return f'{line}<p class="text-sm">${PRICES[n]}.00</p><p class="text-sm">Room {n}b</p>'

    rows = read(lines)
    assert column(rows, "price") == PRICES
    assert rows[1]["shipping"] == 6.95


@pytest.mark.parametrize("words", ["+ shipping", "inc delivery", "& postage"])
def test_a_price_that_only_mentions_postage_is_the_price(words):
    rows = read(lambda n: f"<p>${PRICES[n]} {words}</p>")
    assert "price" in rows[0]
    assert "shipping" not in rows[0]


@pytest.mark.parametrize(
    ("reduced", "regular"),
    [
        (
            '<span class="kq">{now}</span><span class="vz">Compare at {was}</span>',
            "<span>{now}</span>",
        ),
        ("<p>Reg. {was}</p><p>{now}</p>", "<p>{now}</p>"),
        (
            '<span class="kq">{now}</span><div>Save 20%</div>'
            '<span class="vz"><span class="sy">compared to </span><span>{was}</span></span>',
            "<span>{now}</span>",
        ),
        (
            '<span data-cy="was-price">{was}</span><span data-cy="now-price">{now}</span>',
            '<span data-cy="price">{now}</span>',
        ),
        ('<div class="zt"><div class="bx">{was}</div><div>{now}</div></div>', "<div>{now}</div>"),
    ],
    ids=["caption", "caption first", "caption apart", "test hooks", "bare pair"],
)
def test_grid_with_some_reduced_items_has_one_price_column(reduced, regular):
    def lines(n):
        shown = regular if n % 3 else reduced
        return f"<div>{shown.format(now=f'${PRICES[n]}.00', was=f'${PRICES[n] + 9}.50')}</div>"

    rows = read(lines)
    assert column(rows, "price") == PRICES
    assert column(rows, "old_price") == [None if n % 3 else PRICES[n] + 9.5 for n in NUMBERS]


def test_upper_end_of_a_range_is_no_former_price():
    def lines(n):
        ends = f'<p class="zt"><span>${PRICES[n]}</span> to <span>${PRICES[n] + 9}</span></p>'
        return f"<div>{f'<span>${PRICES[n]}</span>' if n % 3 else ends}</div>"

    assert "old_price" not in read(lines)[0]


def test_price_in_a_second_currency_is_no_former_price():
    rows = read(
        lambda n: (
            f'<p><span class="sale-price">€{PRICES[n]}</span> '
            f'<span class="kq">SEK {PRICES[n] * 11}</span></p>'
        )
    )
    assert column(rows, "price") == PRICES
    assert "old_price" not in rows[0]


@pytest.mark.parametrize("markup", ["{}", '<span class="kq">{}</span>'])
def test_terms_before_a_price_are_a_note(markup):
    terms = ["Offers over", None, "Offers in the region of", None] * 2
    rows = read(lambda n: f"<p>{markup.format(terms[n]) if terms[n] else ''} £{PRICES[n]},000</p>")
    assert column(rows, "price") == [1000 * price for price in PRICES]
    assert column(rows, "price_note") == terms


def test_price_is_one_column_though_only_some_open_with_from():
    rows = read(lambda n: f"<p>{'<small>From</small>' * (n % 2)} ${PRICES[n]}</p>")
    assert column(rows, "price") == PRICES


def test_struck_number_without_a_currency_is_the_former_price():
    rows = read(
        lambda n: f'<div><del class="base-price">{PRICES[n] + 9}</del></div><p>${PRICES[n]}</p>'
    )
    assert column(rows, "old_price") == [price + 9 for price in PRICES]


def test_like_lines_are_told_apart_by_what_they_hold():
    def line(name, text):
        return f'<div class="line"><span class="{name}">{text}</span></div>'

    def lines(n):
        offer = line("terms", "or nearest offer") * (n % 2)
        post = line("carriage", f"+ ${n}.50 shipping" if n % 4 else "Collect in person")
        return f"<div>{line('price', f'${PRICES[n]}')}{offer}{post}</div>"

    rows = read(lines)
    assert column(rows, "price") == PRICES
    assert column(rows, "terms") == [None, "or nearest offer"] * 4
    assert rows[1]["shipping"] == 1.5
