"""What `gleanery dedupe` writes for lists that have their own columns."""

import csv
import json

import pytest

MEMBERS = """id,given,family,street,zip,phone,title
1,Ada,Okafor,12 Mill Lane,BS1 4DJ,0117 496 0123,Dr
2,Ben,Lindqvist,7 Quay Street,BS2 0AA,0117 496 0456,Mr
3,Cara,Moreau,99 Park Row,BS8 1TH,,Ms
"""
CUSTOMERS = """id;Customer;Postal address;Tel;title
1;Moreau, Cara;99 Park Row, BS8 1TH;+44 117 496 0777;Buyer
2;Zhou, Lin;5 Castle St, BS1 3AD;+44 117 496 0001;Engineer
3;OKAFOR, Ada;12 Mill Lane, BS1 4DJ;+44 117 496 0123;Head of sales
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(MEMBERS)
    (tmp_path / "b.csv").write_text(CUSTOMERS)

    def run(*arguments, output="out.csv"):
        done = cli("dedupe", *arguments, "-o", output)
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader((tmp_path / output).read_text("utf-8").splitlines()))

    return run


def test_one_header_for_two_things_gives_two_columns_and_a_rerun_adds_none(run):
    rows = run("a.csv", "b.csv")
    assert [row["cluster"] for row in rows] == ["1", "2", "3", "3", "4", "1"]
    assert [(row["title"], row["title_2"]) for row in rows[2:4]] == [("Ms", ""), ("", "Buyer")]
    assert run("out.csv", output="again.csv") == rows


def test_a_merged_row_has_both_ids_and_one_column_for_each_thing(run):
    rows = run("a.csv", "b.csv", "--merged")
    assert "Tel" not in rows[0]
    assert [(row["id"], row["id_2"]) for row in rows] == [
        ("1", "3"),
        ("2", ""),
        ("3", "1"),
        ("", "2"),
    ]
    assert (rows[1]["Customer"], rows[2]["phone"]) == ("Ben Lindqvist", "+44 117 496 0777")
    assert json.loads(rows[0]["cluster_conflicts"])["Customer"] == ["OKAFOR, Ada"]


def test_new_rows_are_linked_with_merged_ones_from_either_list(run, tmp_path):
    columns = list(run("a.csv", "b.csv", "--merged")[0])
    (tmp_path / "c.csv").write_text(
        "given,family,street,zip\nLin,Zhou,5 Castle St,BS1 3AD\n"
        "Ben,Lindqvist,7 Quay Street,BS2 0AA\n"
    )
    rows = run("out.csv", "c.csv", "--merged", output="again.csv")
    assert [row["cluster_size"] for row in rows] == ["2", "2", "2", "2"]
    assert list(rows[0]) == columns


def test_a_file_with_none_of_the_chosen_columns_is_refused(run, cli):
    done = cli("dedupe", "a.csv", "b.csv", "--columns", "given,family")
    assert done.returncode == 2
    assert "b.csv has no value in the columns that are compared" in done.stderr
