from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context, Culture

NOW = datetime(2025, 9, 10, 12, 0, tzinfo=UTC)


def context(language="en", url="https://example.org/", order=None):
    return Context(Culture.of_page(language, url), NOW, order)


def column(*texts, **where):
    here = context(**where)
    format = ColumnEvidence.of(texts, here).decide(here)
    return [format.convert(text, here) for text in texts]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1.738,16 €", "12,50 €", "Preis auf Anfrage"], [1738.16, 12.5, None]),
        (["Asking price: $1,234.00", "Asking price: Price on request"], [1234.0, None]),
        (["90 points", "1 point"], [90, 1]),
        (["1.234 €", "2.500 €"], [1234, 2500]),
        (["1,234", "5,678.5"], [1234, 5678.5]),
        (["1,234", "5,5"], [1.234, 5.5]),
        (["2 199,00 zł", "CHF 1'250.50", "₹1,23,456"], [2199.0, 1250.5, 123456]),
        (["R$39,90", "49,- €"], [39.9, 49]),
        (["¥4,122", "¥980"], [4122, 980]),
        (["-$5.00", "$-6.00", "−7 €"], [-5, -6, -7]),
        (["$10", "Free", "Sold"], [10, 0, None]),
        (["1.2k views", "3M views", "17 views"], [1200, 3_000_000, 17]),
        (["4.5 out of 5 stars", "3 out of 5 stars"], [4.5, 3]),
        (["(23)", "(1,024)"], [23, 1024]),
        (["(3,400)", "1,200"], [-3400, 1200]),
        (["($3,400.00)", "$(2.50)", "$5.00"], [-3400, -2.5, 5]),
        (["1.", "2.", "10."], [1, 2, 10]),
        (["12%", "0.5%", "-"], [12, 0.5, None]),
        ([".550", "0", "-3"], [0.55, 0, -3]),
        (["64 comments", "1 comment", "discuss"], [64, 1, None]),
    ],
)
def test_numbers_are_read_as_their_column_writes_them(texts, values):
    assert column(*texts) == values


def test_the_pages_language_settles_a_mark_that_no_cell_does():
    assert column("1.234", "2.500", language="de") == [1234, 2500]
    assert column("1.234", "2.500", language="en") == [1.234, 2.5]


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "120", "451"],
        ["12345678901234567890", "5"],
        ["+441234567890", "+331234567890"],
        ["Room 12", "Room 14"],
        ["A-12", "A-14"],
        ["12 High Street", "14 High Street"],
        ["5 kg", "300 g"],
        ["1.2.10", "1.3.11"],
        ["192.168.1.10", "10.1.1.12"],
        ["3rd", "4th"],
        ["10:30", "11:45"],
        ["555-1234", "555-9876"],
        ["May", "June"],
        ["March 3", "April 5"],
        ["3–5 March 2025", "7–9 April 2025"],
        ["by Ines on March 3, 2025", "by Noor on March 4, 2025"],
        ["1984", "Emma", "Ulysses", "Dune", "Kim", "It"],
    ],
)
def test_what_a_number_or_date_would_damage_stays_text(texts):
    assert column(*texts) == texts


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "Sept. 3, 2025", "2025-09-03"),
        ("en", "Published: Mon 29 December 2025", "2025-12-29"),
        ("en", "on the 3rd of March 2025 at 7:30 p.m.", "2025-03-03T19:30:00"),
        ("en", "Dec. 1, 2025, midnight", "2025-12-01T00:00:00"),
        ("en", "03-Mar-25", "2025-03-03"),
        ("en", "March 2025", "2025-03"),
        ("en", "2025-03-03T10:00:00Z", "2025-03-03T10:00:00+00:00"),
        ("en", "2025-03-03T10:00:00.123-05:00", "2025-03-03T10:00:00-05:00"),
        ("en", "Wed, 03 Sep 2025 08:00:00 GMT", "2025-09-03T08:00:00+00:00"),
        ("en", "2025-03-03T19:30-05:00", "2025-03-03T19:30:00-05:00"),
        ("en", "3 May 2025, 19:00-21:00", "2025-05-03T19:00:00"),
        ("en", "3. März 2025", "2025-03-03"),
        ("de", "Mi., 03.09.2025, 20:00 Uhr", "2025-09-03T20:00:00"),
        ("fr", "mar. 1er avril 2025 à 20h30", "2025-04-01T20:30:00"),
        ("es", "3 de septiembre de 2025", "2025-09-03"),
        ("pl", "3 listopada 2025", "2025-11-03"),
        ("hr", "3. listopada 2025.", "2025-10-03"),
        ("ru", "22 апреля 2021, 08:00", "2021-04-22T08:00:00"),
        ("hu", "2025. szeptember 3.", "2025-09-03"),
        ("ja", "2025年9月3日", "2025-09-03"),
        ("en", "3 hours ago", "2025-09-10T09:00:00+00:00"),
        ("en", "Posted an hour ago", "2025-09-10T11:00:00+00:00"),
        ("en", "2d ago", "2025-09-08"),
        ("en", "Yesterday at 9:15", "2025-09-09T09:15:00"),
        ("en", "30+ days ago", "2025-08-11"),
        ("de", "So., 14. März 2027, 20 Uhr", "2027-03-14T20:00:00"),
        ("de", "Fr., 01.10.2027, 18.30 Uhr", "2027-10-01T18:30:00"),
        ("de", "vor 2 Tagen", "2025-09-08"),
        ("fr", "il y a 3 semaines", "2025-08-20"),
        ("ru", "5 минут назад", "2025-09-10T11:55:00+00:00"),
        ("zh", "3天前", "2025-09-07"),
    ],
)
def test_dates_become_iso_8601_at_their_own_precision(language, text, value):
    assert column(text, language=language) == [value]


def test_one_telling_date_settles_day_and_month_for_its_column():
    assert column("01/02/2025", "13/02/2025") == ["2025-02-01", "2025-02-13"]
    assert column("01/02/2025", "02/13/2025", language="fr") == ["2025-01-02", "2025-02-13"]


def test_an_open_order_follows_the_setting_and_then_the_pages_country():
    assert column("01/02/2025") == ["2025-01-02"]
    assert column("01/02/2025", url="https://example.co.uk/") == ["2025-02-01"]
    assert column("01/02/2025", order="dmy") == ["2025-02-01"]
    assert column("01.02.2025") == ["2025-02-01"]


def test_a_missing_year_is_supplied_only_beside_dates_that_have_one():
    assert column("Sep 3", "Dec 30", "Mar 3, 2024") == ["2025-09-03", "2024-12-30", "2024-03-03"]


@pytest.mark.parametrize(
    ("text", "where", "code"),
    [
        ("£5", {}, "GBP"),
        ("5,00 €", {}, "EUR"),
        ("$5", {}, "USD"),
        ("$5", {"url": "https://shop.example.ca/"}, "CAD"),
        ("5 kr", {"language": "sv"}, "SEK"),
        ("5 kr", {}, "kr"),
        ("Price on request", {}, None),
    ],
)
def test_a_currency_is_its_iso_code_where_the_page_settles_it(text, where, code):
    assert Format("currency").convert(text, context(**where)) == code


_PIECES = [
    *"0123456789 .,:/-+$€%T",
    "31",
    "2025",
    "Mar",
    "ago",
    "hours",
    "pm",
    "k",
    "٣",
    "²",
    "today",
]


@given(
    st.lists(st.lists(st.sampled_from(_PIECES)).map("".join) | st.text(), max_size=4),
    st.text(max_size=8),
)
def test_any_text_in_any_language_gives_a_valid_value_or_none(texts, language):
    here = context(language)
    for kind in ("number", "date"):
        format = ColumnEvidence.of(texts, here).as_type(kind, here, Format())
        for value in filter(None, (format.convert(text, here) for text in texts)):
            if kind == "number":
                assert isinstance(value, int | float)
            else:
                assert datetime.fromisoformat(value if len(value) > 7 else f"{value}-01")
