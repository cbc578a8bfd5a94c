import json
from pathlib import Path

import pytest

from gleanery import read_entities, read_listing

URL = "https://shop.example/list"
NAMES = "Oak frame,Pine shelf,Brass lamp,Linen cloth,Clay jug,Wool rug".split(",")


def page(price, language="en", head=""):
    cards = "".join(
        f'<li><h3><a href="/item/{n}">{name}</a></h3><div class="amount">{price(n + 2)}</div></li>'
        for n, name in enumerate(NAMES)
    )
    return f'<html lang="{language}"><head>{head}</head><body><ul>{cards}</ul></body></html>'


def json_ld(currency):
    offer = {"@type": "Product", "name": "Rug", "offers": {"price": 5, "priceCurrency": currency}}
    return f'<script type="application/ld+json">{json.dumps(offer)}</script>'


@pytest.mark.parametrize(
    ("language", "markup", "first"),
    [
        ("es", "$ #50 <span>mil</span>", 250_000),
        ("es", "<b>$ #50</b> <small>mil</small>", 250_000),
        ("de", "<span class=n>#,5</span> <span class=u>Mio. €</span>", 2_500_000),
        ("ja", "<span class=n>#</span><span class=u>万円</span>", 20_000),
        ("en", "<span class=n>#9</span><sup>¢</sup>", 0.29),
        ("en", "$ #50 <span class=u>mil</span>", "$ 250 mil"),
        ("es", "<b class=a>$ #50</b> <i class=s>mil</i> <i class=p>por mes</i>", 250_000),
        (
            "ja",
            "<span class=l>賃料</span><span class=n>#.5</span><span class=u>万円</span>",
            25_000,
        ),
        ("en", "<span class=n>#9</span><span class=u>¢</span><span class=e>each</span>", 0.29),
        ("nl", "€ #50.000 <span class=u>k.k.</span>", 250_000),
        ("en", "<span class=n>$#5</span><span class=t>Million Dollar Baby</span>", 25),
        ("en", "$#<sup>.99</sup>+", "$2.99+"),
    ],
)
def test_a_price_in_pieces_is_one_price(language, markup, first):
    items = read_listing(page(lambda n: markup.replace("#", str(n)), language), URL).items
    assert items[0]["price"] == first


@pytest.mark.parametrize(
    ("language", "markup", "first"),
    [
        ("en", '$#9<span class="cents">95</span>', 29.95),
        ("en", "$#9<small>95</small>", 29.95),
        ("en", "<span class=c>$</span><span class=x>#9</span><span class=y>95</span>", 29.95),
        ("en", "<b>$#9</b>95", 29.95),
        ("en", "$#,199<small>00</small>", 2199),
        ("en", "<span class=w>$#9</span>\n <span class=priceCents>\n95</span>", 29.95),
        ("en", "<div class=w>$#9</div><div class=fraction>95</div>", 29.95),
        ("en", "$#9<small>95<span class=sr-only> cents</span></small>", 29.95),
        ("en", "$#9<small>95</small> <span class=per>per month</span>", 29.95),
        ("de", "#.199<small>95</small> €", 2199.95),
        ("pl", "<span class=a>#9</span><span class=b>95 zł</span>", 29.95),
        ("de", "1,#5<sup>9</sup> €", 1.259),
        ("en", "1,#5<sup>9</sup> €", 1.259),
        ("en", "€1.#5<sup>9</sup>", 1.259),
        ("en", "$#.95<sup>1</sup>", 2.95),
        ("en", "$#.95<sup><a href=/note>9</a></sup>", 2.95),
        ("en", "$#9<mark>95</mark>", 2995),
        ("en", "$#9<!-- -->95", 2995),
        ("en", "$#,1<span>95</span>", 2195),
        ("en", "<span class=price>$#9</span><div class=left>12</div>", 29),
    ],
)
def test_cents_that_only_styling_sets_off_are_cents(language, markup, first):
    items = read_listing(page(lambda n: markup.replace("#", str(n)), language), URL).items
    assert items[0]["price"] == first


def test_a_letter_beside_a_number_is_its_scale_unless_it_is_a_size():
    counts = page(lambda n: f"<b class=n>{n}.5</b><i class=u>M</i> <i class=w>followers</i>")
    assert 2_500_000 in read_listing(counts, URL).items[0].values()
    sizes = page(lambda n: f"<b class=n>${n}5</b><i class=u>{'MSL'[(n - 2) % 3]}</i>")
    assert read_listing(sizes, URL).items[0]["price"] == 25


@pytest.mark.parametrize(
    ("sign", "head", "currency"),
    [
        ("$", json_ld("CAD"), "CAD"),
        ("$", '<meta property="product:price:currency" content="AUD">', "AUD"),
        ("$", '<meta itemprop="priceCurrency" content="mxn">', "MXN"),
        ("¥", json_ld("CNY"), "CNY"),
        ("kr ", json_ld("NOK"), "NOK"),
        ("£", json_ld("CAD"), "GBP"),
        ("$", json_ld("EUR"), "USD"),
        ("$", json_ld("CAD") + json_ld("AUD"), "$"),
    ],
)
def test_the_currency_in_the_markup_settles_a_shared_sign(sign, head, currency):
    items = read_listing(page(lambda n: f"{sign}{n}.50", head=head), URL).items
    assert {item["currency"] for item in items} == {currency}


def test_each_row_has_the_currency_of_its_own_markup():
    codes = ["CAD", "AUD", "USD"] * 2
    inline = page(lambda n: f'${n}.50<meta itemprop="priceCurrency" content="{codes[n - 2]}">')
    products = [
        {"@type": "Product", "name": name, "offers": {"price": n + 2.5, "priceCurrency": codes[n]}}
        for n, name in enumerate(NAMES)
    ]
    script = f'<script type="application/ld+json">{json.dumps(products)}</script>'
    for html in (inline, page(lambda n: f"${n}.50", head=script)):
        assert [item["currency"] for item in read_listing(html, URL).items] == codes


@pytest.mark.parametrize(
    ("language", "text", "price"),
    [("es-MX", "$ 850 mil", 850_000), ("de", "1.250 €", 1250), ("en", "$ 850 mil", None)],
)
def test_an_entitys_number_is_read_in_its_pages_language(tmp_path, language, text, price):
    kind = Path(tmp_path, "houses.toml")
    kind.write_text('name = "houses"\n[fields.name]\n[fields.town]\n[fields.price]\nkind="number"')
    html = f'<html lang="{language}"><h1>Casa Azul</h1><p>Town: Puebla<p>Price: {text}</html>'
    (house,) = read_entities(html, URL, types=[kind])["houses"]
    assert house["price"] == price
