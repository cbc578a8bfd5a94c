from datetime import UTC, datetime

import pytest

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context, Culture


def typed(language, text):
    context = Context(Culture.of_page(language, "https://news.example/"), datetime.now(UTC))
    return ColumnEvidence.of([text], context).decide(context).convert(text, context)


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("th", "13/03/2568", "2025-03-13"),
        ("th", "29/02/2567", "2024-02-29"),
        ("th", "2568-03-13", "2025-03-13"),
        ("th", "13/03/68", "2025-03-13"),
        ("th", "13/03/2025", "2025-03-13"),
        ("th", "13/03/25", "2025-03-13"),
        ("th", "13 มี.ค. 68", "2025-03-13"),
        ("th", "๑๓ มีนาคม ๒๕๖๘", "2025-03-13"),
        ("th", "วันพฤหัสบดีที่ 13 มีนาคม พ.ศ. 2568 เวลา 10.30 น.", "2025-03-13T10:30:00"),
        ("en", "13 ธันวาคม 2568", "2025-12-13"),
        ("en", "13 March 2568 BE", "2025-03-13"),
        ("en-TH", "13 March 2568", "2025-03-13"),
        ("ja", "令和7年3月13日", "2025-03-13"),
        ("ja", "令和元年5月1日", "2019-05-01"),
        ("ja", "H25.03.13", "2013-03-13"),
        ("zh-TW", "民國114年3月13日", "2025-03-13"),
        ("zh-TW", "114/03/13", "2025-03-13"),
        ("fa", "۱۴۰۳/۱۲/۲۳", "2025-03-13"),
        ("fa", "1403/12/30", "2025-03-20"),
        ("fa", "1404/01/01", "2025-03-21"),
        ("fa", "1357/11/22", "1979-02-11"),
        ("en", "15 April 1452", "1452-04-15"),
    ],
)
def test_a_date_of_another_calendar_is_converted_where_that_is_sure(language, text, value):
    assert typed(language, text) == value


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "13/03/2568"),
        ("th", "13/03/45"),
        ("ar", "1446/09/13"),
        ("en", "1403/12/23"),
        ("fa", "1402/12/30"),
        ("ne", "2081-11-29"),
        ("en-NP", "2081/11/29"),
        ("am", "04/07/2017"),
        ("ja", "25/03/13"),
        ("zh", "农历2025年2月14日"),
        ("en", "15 March 44 BC"),
    ],
)
def test_any_other_stays_text(language, text):
    assert typed(language, text) == text
