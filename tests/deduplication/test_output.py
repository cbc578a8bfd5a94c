"""What `gleanery dedupe` writes: how sure it is, merged rows, and its own output read again."""

import json
from pathlib import Path

import pytest
from openpyxl import load_workbook
from support.deduping import ADA, BO, CY, DEE, EVE, HEADER, column, facts, numbers, read, run, write

from gleanery.core.errors import UsageError

ADDED = ["cluster", "cluster_probability", "cluster_reasons"]


def deduped(rows, flags="", header=HEADER):
    write("in.csv", [header, *rows])
    run(f"in.csv -o out.csv {flags}")
    return read("out.csv")


def conflicts(name):
    return [json.loads(cell or "{}") for cell in column(name, "cluster_conflicts")]


def test_each_row_says_how_sure_its_place_is_and_why():
    header, first, alone, second = deduped([ADA, BO, ["Quillfeather, Ada", *ADA[1:]]])
    assert header == HEADER + ADDED
    assert first[4:] == second[4:]
    assert 0.9 < float(first[5]) < 1 and "same email" in first[6]
    assert alone[4:] == ["2", "1.0", "no similar row"]


def test_a_row_that_nearly_joined_names_the_other_cluster():
    _, first, second = deduped([ADA, ADA], "--min-probability 0.9999")
    assert float(first[5]) < 0.1
    assert (first[6], second[6][:25]) == (
        "alone, but like cluster 2: identical",
        "alone, but like cluster 1",
    )


def test_a_column_that_must_match_need_not_be_compared():
    deduped(
        [ADA, [*ADA[:3], "York"], [*ADA[:3], "LEEDS "]] * 3,
        "--columns name,email --must-match Town",
    )
    assert numbers("out.csv") == [1, 2, 1] * 3
    assert min(map(float, column("out.csv", "cluster_probability"))) > 0.9


def test_a_percentage_is_no_probability():
    with pytest.raises(UsageError, match="--min-probability is 90"):
        deduped([ADA], "--min-probability 90")


def test_the_summary_shows_the_largest_cluster_as_plain_text():
    loud = ["[red]Zed\x1b[2J Quux[/red]", *CY[1:]]
    write("in.csv", [HEADER, ADA, loud, ADA, loud, loud, BO])
    said = run("in.csv -o out.csv").stderr
    assert "Largest clusters\n  2: 3 rows, such as [red]Zed[2J Quux[/red] | " in said
    assert [one["size"] for one in facts("in.csv -o out.csv")["largest"]] == [3, 2]


def test_merging_keeps_every_value_also_through_a_second_merge():
    flags = "--merged --id-column id --columns name,email,phone"
    rows = [["7", *ADA[:3], "n/a"], ["8", *BO], ["9", ADA[0].upper(), *ADA[1:]]]
    _, ada, _ = deduped(rows, flags, ["id", *HEADER])
    assert ada[:7] == ["7", *ADA, "1", "2"]
    assert conflicts("out.csv") == [{"id": ["9"], "name": [ADA[0].upper()], "town": ["n/a"]}, {}]
    write("in.csv", [*read("out.csv"), ["12", *ADA[:3], "Otley"], ["13", *CY]])
    run(f"in.csv -o again.csv {flags}")
    assert read("again.csv")[0] == read("out.csv")[0]
    assert column("again.csv", "cluster_size") == ["3", "1", "1"]
    assert conflicts("again.csv")[0] == {
        "id": ["9", "12"], "name": [ADA[0].upper()], "town": ["n/a", "Otley"],
    }  # fmt: skip


def test_labelling_merged_rows_keeps_their_sizes_and_conflicts():
    merged = deduped([ADA, BO, [ADA[0].upper(), *ADA[1:]]], "--merged")
    run("out.csv -o again.csv")
    assert read("again.csv") == merged


def test_conflicts_that_were_edited_out_of_shape_are_still_kept():
    header, row = deduped([ADA, ADA], "--merged")
    write("in.csv", [header, [*row[:-1], "ask Bo about this"]])
    run("in.csv -o out.csv --merged")
    assert conflicts("out.csv") == [{"cluster_conflicts": ["ask Bo about this"]}]


def test_nested_objects_are_merged_key_by_key():
    ada = dict(zip(HEADER, ADA, strict=True))
    records = [
        ada
        | {"home": {"zip": "LS1", "floor": None}, "pets": [{"kind": "cat"}], "cluster": {"a": 1}},
        ada | {"home": {"zip": "LS2", "floor": 0}, "pets": [{"kind": "dog"}], "cluster": "north"},
    ]
    Path("in.json").write_text(json.dumps(records))
    run("in.json -o out.json --merged --columns name,email,phone")
    run("out.json -o again.json --merged")
    (merged,) = json.loads(Path("out.json").read_text("utf-8"))
    assert (merged["home"], merged["cluster"], merged["cluster_2"]) == (
        {"zip": "LS2", "floor": 0},
        "north",
        1,
    )
    assert json.loads(merged["cluster_conflicts"]) == {
        "home.zip": ["LS1"], "pets": [[{"kind": "cat"}]], "cluster": [{"a": 1}],
    }  # fmt: skip
    assert json.loads(Path("again.json").read_text("utf-8")) == [merged]


def test_conflicts_too_long_for_a_workbooks_cell_go_on_in_more_columns():
    texts = [f"{word} " * 9000 + "end" for word in ("first", "ab", "cd")]
    write("in.csv", [[*HEADER, "bio"], *([*ADA, text] for text in texts)])
    run("in.csv -o out.xlsx --merged --columns name,email,phone")
    assert "cluster_conflicts_part_2" in [
        cell.value for cell in load_workbook("out.xlsx").active[1]
    ]
    run("out.xlsx -o again.csv --merged")
    assert read("again.csv")[0][-1] == "cluster_conflicts"
    assert sorted(conflicts("again.csv")[0]["bio"]) == sorted(texts)


def test_a_rerun_keeps_the_numbers_whatever_was_sorted_deleted_or_added():
    header, ada, _, cy, ada_2 = deduped([ADA, BO, CY, ADA])
    write("in.csv", [header, DEE, cy, [*CY, "", "", ""], ada_2, ada, EVE])
    found = facts("in.csv -o out.csv")
    assert read("out.csv")[0] == header
    assert numbers("out.csv") == [4, 3, 3, 1, 1, 5]
    assert (found["numbers_kept"], found["numbers_changed"]) == (3, 0)


def test_clusters_that_join_keep_the_lowest_number_and_the_other_is_never_used_again():
    header, ada, bo, cy = deduped([ADA, BO, CY])
    joined = deduped([bo, [*ADA, *cy[4:]], ada], header=header)
    assert numbers("out.csv") == [2, 1, 1]
    assert joined[2][-1].endswith("formerly cluster 3")
    deduped([*joined[1:], DEE], header=header)
    assert numbers("out.csv") == [2, 1, 1, 4]


def test_the_larger_part_of_a_split_cluster_keeps_its_number():
    header, first, *rest = deduped([ADA, ADA, ADA, BO])
    deduped([[*CY, *first[4:]], *rest], header=header)
    assert numbers("out.csv") == [3, 1, 1, 2]


def test_added_columns_stay_where_the_user_moved_them_and_read_as_a_data_frame_saves_them():
    header, ada, bo = deduped([ADA, BO])
    ada[4], bo[4] = "7.0", "1,204"
    rows = [[*row[4:], *row[:4]] for row in (header, ada, bo, [*CY, "", "", ""])]
    assert deduped(rows[1:], header=rows[0])[0] == rows[0]
    assert numbers("out.csv") == [7, 1204, 1205]


def test_a_rerun_is_known_under_tidied_headers_and_with_dashes_for_blanks():
    header, _, bo = deduped([ADA, BO])
    header = [name.replace("_", " ").title() for name in header]
    assert deduped([[*CY, "-", "-", "-"], bo], header=header)[0] == header
    assert column("out.csv", "Cluster") == ["3", "2"]


def test_a_row_of_units_stays_one_when_a_new_column_is_filled_down():
    rows = deduped([["", "kg"], ["Anvil", "50"], ["Mallet", "1"]], header=["name", "weight"])
    deduped([[*row, "2031"] for row in rows[1:]], header=[*rows[0], "checked"])
    assert numbers("out.csv") == [None, 1, 2]


def test_text_among_the_old_numbers_is_not_written_over():
    header, ada = deduped([ADA])
    with pytest.raises(UsageError, match=r"Row 2 of in\.csv has 'check' under cluster"):
        deduped([[*ADA, "check", *ada[5:]]], header=header)


@pytest.mark.parametrize("own", [["north", "south", ""], ["1", "1", "2"], ["0", "5", "0"]])
def test_a_users_own_column_called_cluster_is_left_alone(own):
    rows = [[*row, cell] for row, cell in zip([ADA, BO, ADA], own, strict=True)]
    first = deduped(rows, header=[*HEADER, "cluster"])
    assert first[0] == [*HEADER, "cluster", "cluster_2", *ADDED[1:]]
    assert deduped([*first[1:], [*CY, "9"]], header=first[0])[0] == first[0]
    assert column("out.csv", "cluster") == [*own, "9"]
    assert column("out.csv", "cluster_2") == ["1", "2", "1", "3"]


def test_a_users_own_column_called_cluster_is_compared_if_it_holds_words():
    deduped([["Pleiades"], ["Hyades"], ["Pleiades"]], header=["cluster"])
    assert column("out.csv", "cluster_2") == ["1", "2", "1"]


def test_output_that_has_only_its_numbers_left_is_carried_on():
    rows = [[*BO, "2"], [*ADA, "1"], [*ADA, ""], [*CY, ""]]
    assert deduped(rows, header=[*HEADER, "cluster"])[0] == HEADER + ADDED
    assert numbers("out.csv") == [2, 1, 1, 3]


@pytest.mark.parametrize("flags", ["", "--merged"])
def test_a_row_of_units_is_written_back_and_not_counted(flags):
    units, anvil = ["", "kg", "(USD)"], ["Blacksmith anvil AV-50", "50", "310"]
    write("in.csv", [["name", "weight", "price"], units, anvil, ["Oak mallet", "1", "12"], anvil])
    found = facts(f"in.csv -o out.csv {flags}")
    assert (found["rows"], found["clusters"], found["units_rows"]) == (3, 2, [2])
    header, first, *rest = read("out.csv")
    assert first[:4] == [*units, ""]
    write("in.csv", [header, *rest, first])
    assert facts(f"in.csv -o out.csv {flags}")["clusters"] == 2
    assert read("out.csv") == [header, *rest, first]
