from pathlib import Path

import pytest

from gleanery import UsageError

TYPE = (
    'name = "lots"\n[fields.title]\n[fields.price]\nkind = "number"\n[fields.sold]\nkind = "date"'
)


def imported(workspace, field, cells, title="Lot", **options):
    rows = "".join(f"{title} {n};{cell}\n" for n, cell in enumerate(cells))
    Path("lots.csv").write_text(f"title;{field}\n{rows}", "utf-8")
    Path("lots.toml").write_text(TYPE)
    workspace.import_file(Path("lots.csv"), Path("lots.toml"), **options)
    return [lot[field] for lot in sorted(workspace.entities("lots"), key=lambda lot: lot["title"])]


@pytest.mark.parametrize(
    "amounts",
    [
        {"$1.29": 1.29, "89¢": 0.89},
        {"£1.20": 1.2, "45p": 0.45},
        {"1,2 Mio. €": 1_200_000, "3万円": 30_000, "2 lakh": 200_000},
        {"$1,245": 1245},
        {"1.245 €": 1245},
    ],
)
def test_amounts_are_imported_at_their_size(workspace, amounts):
    assert imported(workspace, "price", amounts) == list(amounts.values())


@pytest.mark.parametrize(
    ("field", "cells", "reason"),
    [
        ("price", ["$ 850 mil"], "not understood"),
        ("price", ["720p"], "not understood"),
        ("price", ["£1.245", "£2.118"], "(?s)two ways.*`decimal`"),
        ("price", ["1,659 €"], "(?s)two ways.*`decimal`"),
        ("price", ["5 kg", "300 g"], "mixes units"),
        ("sold", ["13/03/2568"], "Buddhist year.*2025"),
        ("sold", ["2568-03-13"], "Buddhist year.*2025"),
    ],
)
def test_what_is_not_understood_stops_the_import(workspace, field, cells, reason):
    with pytest.raises(UsageError, match=reason):
        imported(workspace, field, cells)


def test_the_users_decimal_mark_settles_three_digits(workspace):
    assert imported(workspace, "price", ["£1.245"], decimal="point") == [1.245]


def test_a_file_in_thai_has_buddhist_years(workspace):
    cells = ["13/03/2568", "04/03/2568", "2568-03-15", "16 มี.ค. 68"]
    days = ["2025-03-13", "2025-03-04", "2025-03-15", "2025-03-16"]
    assert imported(workspace, "sold", cells, title="ภาพ") == days
