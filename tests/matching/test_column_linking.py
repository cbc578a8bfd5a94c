"""Aligning the columns of lists that have their own."""

from datetime import date, timedelta
from random import Random

import pytest
from support.lists import f1, people, two_lists

from gleanery import dedupe
from gleanery.core.errors import UsageError
from gleanery.matching.columns.table import Table
from gleanery.matching.linking.linker import link_lists
from gleanery.matching.linking.rules import parse_rules

OVERLAPS = {"much": ((120, 120), 60), "little": ((120, 120), 2), "none": ((120, 120), 0)}
SIZES = OVERLAPS | {"four rows": ((4, 4), 2), "short and long": ((8, 1500), 4)}


def in_parts(p):
    name = {"first": p.given, "middle": p.middle, "last": p.family}
    home = {"house no": p.number, "street": p.street, "zip": p.zip, "city": p.town}
    born = {"day": p.born.day, "month": p.born.month, "year": p.born.year}
    return name | home | born | {"phone": p.phone, "lat": f"{p.north:.5f}", "lon": f"{p.east:.5f}"}


def in_wholes(p):
    return {
        "Customer": f"{p.family}, {p.given} {p.middle}",
        "Postal address": f"{p.street} {p.number}, {p.zip} {p.town}",
        "DOB": p.born.strftime("%m/%d/%y"),
        "Tel": f"+1 ({p.phone[:3]}) {p.phone[3:6]}-{p.phone[6:]}",
        "Position": f"{p.north:.5f}, {p.east:.5f}",
    }


def as_member(p):
    return {"given": p.given, "family": p.family, "street": f"{p.number} {p.street}", "zip": p.zip}


def as_customer(p):
    return {
        "Customer": f"{p.given} {p.family}",
        "Postal address": f"{p.number} {p.street}, {p.zip}",
    }


def unheaded(write):
    return lambda p: {f"col{n}": value for n, value in enumerate(write(p).values(), 1)}


def link(*lists, align=(), no_align=()):
    records = [row for rows in lists for row in rows]
    sources = [name for name, rows in zip("abc", lists, strict=False) for _ in rows]
    rules = parse_rules(align, no_align, {column for row in records for column in row})
    return link_lists(records, sources, separate=True, align=rules)


def links(linking):
    return {"=".join("+".join(part) for part in one.parts.values()) for one in linking.aligned}


@pytest.mark.parametrize(("sizes", "common"), SIZES.values(), ids=SIZES)
def test_parts_are_aligned_with_their_wholes(sizes, common):
    lists, _ = two_lists(in_parts, in_wholes, sizes, common)
    assert links(link(*lists)) == {
        "first+middle+last=Customer",
        "street+house no+zip+city=Postal address",
        "day+month+year=DOB",
        "phone=Tel",
        "lat=Position",
        "lon=Position",
    }


def test_an_amount_is_no_part_of_a_name_whatever_its_header():
    lists, _ = two_lists(lambda p: as_member(p) | {"total_given": 10 * p.born.day}, as_customer)
    assert "given+family=Customer" in links(link(*lists))


def test_one_person_reads_the_same_in_both_lists():
    lists, real = two_lists(in_parts, in_wholes)
    records = link(*lists).records
    first, second = (r for r, key in zip(records, real, strict=True) if key == real[119])
    assert {name for name in first if first[name] != second[name]} == {"phone"}
    assert first["DOB"] == people(180)[119].born.isoformat()


def test_values_align_columns_without_headers():
    lists, _ = two_lists(unheaded(in_parts), unheaded(in_wholes))
    linking = link(*lists)
    assert linking.records[0]["person name"].endswith(people(180)[0].family)
    assert set(linking.aligned[0].parts[0]) == {"col1", "col2", "col3"}
    assert links(linking) > {
        "col5+col4+col6+col7=col2",
        "col8+col9+col10=col3",
        "col11=col4",
        "col12=col5",
        "col13=col5",
    }


@pytest.mark.parametrize(("sizes", "common"), SIZES.values(), ids=SIZES)
def test_values_outweigh_swapped_headers(sizes, common):
    lists, _ = two_lists(
        lambda p: {"name": p.town, "city": p.firm, "phone": p.phone},
        lambda p: {"name": p.firm, "city": p.town, "phone": p.phone},
        sizes,
        common,
    )
    linking = link(*lists)
    assert links(linking) == {"name=city", "city=name", "phone=phone"}
    assert all(record["name"].endswith("Ltd") for record in linking.records)


@pytest.mark.parametrize(("sizes", "common"), OVERLAPS.values(), ids=OVERLAPS)
def test_headers_in_two_languages(sizes, common):
    lists, _ = two_lists(
        lambda p: {"Prénom": p.given, "Nom": p.family, "Né le": p.born, "Courriel": p.email},
        lambda p: {
            "Kunde": f"{p.given} {p.family}",
            "Geburtsdatum": p.born.strftime("%d.%m.%Y"),
            "E-Mail": p.email.upper(),
        },
        sizes,
        common,
    )
    assert links(link(*lists)) == {"Prénom+Nom=Kunde", "Né le=Geburtsdatum", "Courriel=E-Mail"}


def test_a_date_and_a_time_become_one_start():
    def day(p):
        return date(2025, 1, 1) + timedelta(p.key)

    lists, _ = two_lists(
        lambda p: {"title": p.firm, "date": day(p).strftime("%d/%m/%Y"), "time": "7:30 pm"},
        lambda p: {"Titel": p.firm, "Beginn": f"{day(p)}T19:30:00"},
    )
    linking = link(*lists)
    assert links(linking) == {"title=Titel", "date+time=Beginn"}
    assert linking.records[0]["Beginn"] == "2025-01-01T19:30"


def test_the_other_list_tells_whether_the_day_comes_first():
    first = [{"name": "Ada Okafor", "born": "1980-03-04"}, {"name": "Li Wu", "born": "1971-01-09"}]
    second = [{"who": "Ada Okafor", "dob": "03/04/1980"}, {"who": "Bo Berg", "dob": "05/06/1990"}]
    assert link(first, second).records[3]["born"] == "1990-05-06"


def test_row_numbers_are_not_aligned_even_where_they_agree():
    rows = [{"id": p.key + 1} | as_member(p) for p in people(40)]
    linking = link(rows, [{"id": p.key + 1} | as_customer(p) for p in people(40)])
    assert linking.unmatched == [["id"], ["id"]]
    assert "id" not in linking.records[0]


def test_one_header_for_different_things_is_not_aligned():
    chance = Random(1)

    def more(titles, day):
        return {"title": chance.choice(titles), "ref": f"K{chance.randrange(10**6)}", "date": day}

    lists, _ = two_lists(
        lambda p: as_member(p) | more(["Dr", "Prof"], p.born),
        lambda p: as_customer(p) | more(["Buyer", "Nurse"], date(2025, 1, 1) + timedelta(p.key)),
    )
    assert link(*lists).unmatched == [["title", "ref", "date"]] * 2


def test_dates_that_never_agree_still_tell_two_seasons_apart():
    def season(year):
        return [
            {"title": p.firm, "venue": p.street, "date": date(year, 1, 1) + timedelta(3 * p.key)}
            for p in people(40)
        ]

    assert links(link(season(2024), season(2025))) == {"title=title", "venue=venue", "date=date"}


def test_a_third_list_joins_what_two_had_in_parts():
    everyone = people(90)
    french = [{"Prénom": p.given, "Nom": p.family, "Tél": p.phone} for p in everyone[20:70]]
    wholes = [as_customer(p) | {"x": p.phone} for p in everyone[40:]]
    assert links(link([*map(as_member, everyone[:50])], french, wholes)) == {
        "given+family=Prénom+Nom=Customer",
        "street+zip=Postal address",
        "Tél=x",
    }


@pytest.mark.parametrize("way", ["with sources", "without", "blank cells", "shuffled"])
def test_lists_stacked_in_one_call_are_linked(way):
    lists, real = two_lists(as_member, as_customer)
    blanks = dict.fromkeys([*lists[0][0], *lists[1][0]], float("nan")) if "blank" in way else {}
    records = [blanks | row for rows in lists for row in rows]
    order = Random(1).sample(range(240), 240) if way == "shuffled" else range(240)
    if way == "with sources":
        found = dedupe([r | {"from": n < 120} for n, r in enumerate(records)], source_field="from")
    else:
        found = dedupe([records[n] for n in order])
    assert f1(found, [real[n] for n in order]) > 0.95


@pytest.mark.parametrize(
    "optional",
    [
        lambda p: {"email": p.email} if p.key % 2 else {"phone": p.phone},
        lambda p: {"phone": p.phone} if p.key % 2 else {"mobile": p.phone},
        lambda p: {"email": p.email} if p.key < 30 else {"born": p.born},
        lambda p: {"given": p.given, "family": p.family} if p.key % 3 else {"company": p.firm},
        lambda p: {"note": "Call first"} if p.key == 7 else {"zip": p.zip},
    ],
)
def test_optional_columns_make_no_lists(optional):
    records = [{"address": f"{p.number} {p.street}"} | optional(p) for p in people(60)]
    assert link_lists(records) is None
    assert link_lists([*records, {"total": 60}]) is None
    assert link_lists(records, [n % 5 for n in range(60)]) is None


def test_lists_with_no_name_in_common_are_refused():
    lists, _ = two_lists(
        lambda p: {"who": f"{p.given} {p.family}", "city": p.town},
        lambda p: {"product": f"Drill {p.key}X Pro", "colour": "red"},
    )
    with pytest.raises(UsageError, match=r"align=\{'who': 'product'\}"):
        link(*lists)
    with pytest.raises(UsageError, match=r"align=\{'who': 'product'\}"):
        dedupe(lists[0] + lists[1])
    assert len(dedupe(lists[0] + lists[1], align={"who": "product"})) == 240


def test_the_user_overrules():
    lists, _ = two_lists(as_member, as_customer)
    linking = link(*lists, align=["FAMILY, given=customer"], no_align=["zip"])
    assert links(linking) == {"family+given=Customer", "street=Postal address"}
    assert "  family + given = Customer, as you said" in linking.describe()


def test_sides_go_by_the_order_of_lists_that_have_the_same_headers():
    rows = [{"a": p.firm, "b": p.street} for p in people(20)]
    assert "a=b" in links(link(rows, rows, align=["a=b"]))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("given", "both sides"),
        ("given=Custmer", "no column 'Custmer'"),
        ("given=family", "different lists"),
        ("given,Customer=zip", "no one list fills"),
    ],
)
def test_a_wrong_rule_is_explained(rule, message):
    with pytest.raises(UsageError, match=message):
        link(*two_lists(as_member, as_customer, (4, 4), 2)[0], align=[rule])


def test_a_header_in_a_rule_may_hold_a_comma():
    (rule,) = parse_rules(["lat,lon=lat, lon"], [], ["lat", "lon", "lat, lon"])
    assert rule.sides == (("lat", "lon"), ("lat, lon",))


@pytest.mark.parametrize(
    "write",
    [
        lambda day: day.strftime("%d%m%Y"),
        lambda day: day.strftime("%b %d, %Y"),
        lambda day: day.strftime("%d.%m.%y"),
        lambda day: (day - date(1899, 12, 30)).days,
    ],
)
def test_dates_are_read_in_each_lists_own_format(write):
    lists, real = two_lists(
        lambda p: {"name": p.firm, "dob": write(p.born)}, lambda p: {"firm": p.firm, "x": p.born}
    )
    born = [p.born.isoformat() for p in people(180)]
    assert [record["dob"] for record in link(*lists).records] == [born[key] for key in real]


def test_an_initial_stands_for_a_given_name():
    def unheaded_name(p):
        return {"a": p.given, "b": p.family, "c": p.phone}

    for write, expected in [
        (lambda p: {"x": f"{p.given[0]}. {p.family}", "z": p.phone}, {"a+b=x", "c=z"}),
        (lambda p: {"x": p.given[0], "y": p.family, "z": p.phone}, {"a=x", "b=y", "c=z"}),
    ]:
        assert links(link(*two_lists(unheaded_name, write)[0])) == expected


def test_a_name_is_joined_in_the_order_of_the_other_list():
    lists, _ = two_lists(as_member, lambda p: {"Customer": f"{p.family} {p.given}"})
    assert links(link(*lists)) == {"family+given=Customer"}


def test_numbers_that_the_user_aligns_are_compared():
    lists, _ = two_lists(
        lambda p: {"no": p.key + 1, "name": f"{p.given} Smith"},
        lambda p: {"member": p.key + 1, "who": f"{p.given} Smith"},
    )
    linking = link(*lists, align=["no=member"])
    table = Table(linking.records, sources=linking.sources)
    assert {column.name: column.kind for column in table.columns}["shared code"] == "code"


def test_two_exports_of_one_table_keep_the_codes_that_tell_lookalikes_apart():
    chance = Random(1)
    lists, _ = two_lists(
        *[lambda p: as_customer(p) | {"licence": f"L-{chance.randrange(10**6)}"}] * 2, common=8
    )
    assert link(*lists).unmatched == [[], []]
