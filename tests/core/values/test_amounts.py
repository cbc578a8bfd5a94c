from datetime import UTC, datetime

import pytest

from gleanery.core.values.context import Context, Culture
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.typed_rows import convert_row, decide_formats, gather_evidence


def rows(language, texts, attribute=None):
    context = Context(Culture.of_page(language, "https://shop.example/"), datetime.now(UTC))
    fields, evidence = [Field(name="price", selector="b", attribute=attribute)], {}
    cells = [{"price": text} for text in texts]
    gather_evidence(evidence, fields, cells, context)
    fields = decide_formats(fields, evidence, context)
    return [convert_row(one, fields, context) for one in cells]


def values(language, texts):
    return [row["price"] for row in rows(language, texts)]


@pytest.mark.parametrize(
    ("language", "amounts"),
    [
        ("es-MX", {"$ 850 mil": 850_000, "$ 2 millones": 2e6, "$1.5 mil millones": 1.5e9}),
        ("es", {"2 millones de euros": 2e6, "1,2 billones €": 1.2e12, "3 M€": 3e6}),
        ("pt-BR", {"R$ 850 mil": 850_000, "R$ 1,2 mi": 1.2e6, "R$ 2 bilhões": 2e9}),
        ("en", {"R$ 850 mil": 850_000, "R$ 1,2 milhão": 1.2e6}),
        ("de", {"1,2 Mio. €": 1.2e6, "850 Tsd. €": 850_000, "1 Billion €": 1e12, "40 TEUR": 4e4}),
        ("en", {"$1 Billion": 1e9, "£5m": 5e6, "$2.5B": 2.5e9, "$3 million": 3e6, "$7 K": 7000}),
        ("fr", {"1,5 Md€": 1.5e9, "2 millions d’euros": 2e6, "45 k€": 45_000, "3€50": 3.5}),
        ("it", {"250 mila euro": 250_000, "1,2 mln €": 1.2e6}),
        ("nl", {"€ 250.000 k.k.": 250_000, "€ 1,2 miljoen": 1.2e6}),
        ("ro", {"2 mil. lei": 2e6, "850 mii lei": 850_000}),
        ("pl", {"850 tys. zł": 850_000, "1,2 mln zł": 1.2e6}),
        ("sv", {"850 tkr": 850_000, "1,2 Mkr": 1.2e6, "3 miljoner kronor": 3e6}),
        ("ru", {"850 тыс. руб.": 850_000, "1,2 млрд ₽": 1.2e9}),
        ("tr", {"850 bin TL": 850_000, "1,2 milyon TL": 1.2e6}),
        ("id", {"Rp 850 rb": 850_000, "Rp 15 jt": 15e6, "Rp 1,5 M": 1.5e9}),
        ("vi", {"2 tỷ 500 triệu đồng": 2.5e9, "850 nghìn đ": 850_000}),
        (
            "ja",
            {"3万円": 30_000, "1億2,000万円": 1.2e8, "3万5000円(税込)": 35_000, "２千万円": 2e7},
        ),
        ("zh", {"1.5万元": 15_000, "¥3亿": 3e8}),
        ("ko", {"1억 5,000만원": 1.5e8, "3천원": 3000}),
        ("th", {"2.5 ล้านบาท": 2.5e6, "฿๕๐๐": 500}),
        ("en", {"₹2 lakh": 200_000, "₹1.2 Cr": 1.2e7, "₹ 45 L": 4.5e6, "Rs. 500/-": 500}),
        ("hi", {"₹2 लाख": 200_000, "₹1.5 करोड़": 1.5e7}),
        ("ar", {"٨٥٠ ألف ر.س": 850_000, "1.2 مليون ر.س": 1.2e6}),
        ("en", {"2 lakh": 200_000, "3 crore": 3e7, "5 thousand": 5000}),
        ("es", {"3 mil visitas": 3000, "1,2 M visitas": 1.2e6, "17 visitas": 17}),
        ("ja", {"1.2万人": 12_000, "300人": 300}),
    ],
)
def test_words_of_scale_mean_what_they_do_in_the_pages_language(language, amounts):
    assert values(language, amounts) == list(amounts.values())


@pytest.mark.parametrize(
    ("language", "amounts", "currency"),
    [
        ("en", {"$1.29": 1.29, "89¢": 0.89, "5 cents": 0.05}, "USD"),
        ("en-CA", {"89¢": 0.89, "129.9¢/L": 1.299}, "CAD"),
        ("en", {"£1.20": 1.2, "45p": 0.45, "£1.50p": 1.5, "99p each": 0.99}, "GBP"),
        ("en-GB", {"45p": 0.45, "89p": 0.89}, "GBP"),
        ("en", {"€1.20": 1.2, "89c": 0.89}, "EUR"),
        ("de", {"1,29 €": 1.29, "89 Cent": 0.89, "79 ct": 0.79}, "EUR"),
        ("de-CH", {"Fr. 1.20": 1.2, "80 Rp.": 0.8}, "CHF"),
        ("pl", {"1,20 zł": 1.2, "99 gr": 0.99}, "PLN"),
        ("ru", {"5 руб.": 5, "50 коп.": 0.5}, "RUB"),
    ],
)
def test_minor_units_are_hundredths_of_their_columns_currency(language, amounts, currency):
    assert rows(language, amounts) == [{"price": n, "currency": currency} for n in amounts.values()]


@pytest.mark.parametrize(
    ("language", "amounts"),
    [
        ("en-GB", {"£1.245": 1.245, "£12.330": 12.33}),
        ("en", {"$3.459": 3.459, "$3.599": 3.599}),
        ("de", {"1,659 €": 1.659, "1,729 €": 1.729}),
        ("en", {"KWD 1.250": 1.25, "KWD 12.500": 12.5}),
        ("en", {"$1.245 million": 1_245_000}),
        ("en-GB", {"£1,245": 1245, "£980": 980}),
        ("de", {"1.245 €": 1245, "2.118 €": 2118}),
        ("de", {"$1,245": 1245}),
        ("en-DE", {"€1,299": 1299}),
        ("en", {"Rp 15.999": 15_999, "Rp 120.500": 120_500}),
        ("en", {"$ 15.990": 15_990, "$ 2.500": 2500}),
        ("es-CL", {"$1.245": 1245}),
    ],
)
def test_three_digits_after_a_mark_follow_the_page_and_the_currency(language, amounts):
    assert values(language, amounts) == list(amounts.values())


def test_markup_has_a_decimal_point_in_every_language():
    assert rows("de", ["1.659 EUR"], "json-ld:price") == [{"price": 1.659, "currency": "EUR"}]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", ["$ 850 mil", "$ 640 mil"]),
        ("en", ["850 mil", "640 mil"]),
        ("en", ["Rp 1.5 M", "Rp 2 M"]),
        ("nl", ["€ 2 billion", "€ 3 billion"]),
        ("en", ["₦5 miliyan", "₦7 miliyan"]),
        ("en", ["5 miliyan €", "7 miliyan €"]),
        ("en", ["£5 m", "£7 m"]),
        ("en", ["€1,5 Md", "€2,5 Md"]),
        ("en", ["$5 off", "$7 off"]),
        ("en", ["up to $50", "under $70"]),
        ("en", ["$50+", "$70+"]),
        ("en", ["Price in millions: $5", "Price in millions: $7"]),
        ("en", ["$5 BIN", "$7 BIN"]),
        ("en", ["<5", ">100"]),
        ("en", ["1½", "2½"]),
        ("en", ["10⁶", "10⁹"]),
        ("en", ["▼ 1.2%", "▼ 3.5%"]),
        ("en", ["5-", "7-"]),
        ("en", ["₿5", "₿7"]),
        ("en", ["¢5000", "¢7000"]),
        ("en", [".99¢", ".79¢"]),
        ("en", ["1.2m followers", "3m followers"]),
        ("en-GB", ["720p", "1080p"]),
        ("en", ["12 ct", "24 ct"]),
        ("en", ["2700K", "6500K"]),
        ("en", ["2700 K warm", "3000 K warm"]),
        ("en", ["14K", "18K", "24K"]),
        ("en", ["14k white gold", "18k white gold"]),
        ("en", ["4K", "8K"]),
        ("en", ["3.9", "3.10", "3.11"]),
        ("zh", ["1万5", "2万3"]),
        ("ja", ["3万円台", "5万円台"]),
        ("en", ["€1.245", "€2.118"]),
        ("en-GB", ["£1.250", "£2.500"]),
    ],
)
def test_what_is_not_all_understood_stays_text(language, texts):
    assert values(language, texts) == texts


def test_a_cell_that_is_no_price_is_not_typed_as_one_among_prices():
    prices = ["€1", "€2", "€3", "€4", "from €5", "€6 per night", "€7 incl. VAT"]
    assert values("en", [*prices, "3 left", "45p"]) == [1, 2, 3, 4, 5, 6, 7, None, None]


def test_units_that_look_like_words_of_scale_stay_units():
    assert values("en", ["5 m", "12 m"]) == [5, 12]
    assert values("en", ["5 mi", "12 mi"]) == [5, 12]
    assert values("de", ["85 m²", "120 m²"]) == [85, 120]
    assert values("en", ["500 gr", "250 gr"]) == [500, 250]


@pytest.mark.parametrize(
    "amounts",
    [
        {"1.2k": 1200, "14k": 14_000},
        {"14K": 14_000, "950": 950},
        {"14K": 14_000, "37K": 37_000},
        {"14K followers": 14_000, "18K followers": 18_000},
        {"$14K": 14_000, "$2700K": 2_700_000},
        {"3.10": 3.1, "3.25": 3.25},
        {"3.10": 3.1, "3.5": 3.5, "3.99": 3.99},
    ],
)
def test_amounts_that_resemble_grades_or_versions_are_numbers(amounts):
    assert values("en", amounts) == list(amounts.values())


def test_a_code_beside_a_sign_names_the_currency():
    found = rows("en", ["CAD $5", "$6 AUD", "7 $ NZD"])
    assert [tuple(row.values()) for row in found] == [(5, "CAD"), (6, "AUD"), (7, "NZD")]
