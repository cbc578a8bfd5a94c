import csv
import json
import subprocess
import sys
from pathlib import Path

PEOPLE = "Name;Born;Town\nPablo Picasso;1881;\nJoan Miró;1893;Palma\nPicasso, Pablo;1881;Málaga\n"


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=";"))


def test_dedupe_adds_a_cluster_column_or_merges_the_rows(cli):
    Path("in.csv").write_text(PEOPLE, "utf-8")
    done = cli("dedupe", "in.csv", "-o", "out.csv", "--json")
    assert (done.returncode, json.loads(done.stdout)["duplicates"]) == (0, 1)
    assert [row[3] for row in rows_of("out.csv")] == ["cluster", "1", "2", "1"]
    cli("dedupe", "in.csv", "-o", "out.csv", "--merged")
    assert rows_of("out.csv")[1][:5] == ["Picasso, Pablo", "1881", "Málaga", "1", "2"]
    assert not Path("workspace.db").exists()


def test_dedupe_obeys_answers_at_the_terminal():
    Path("in.csv").write_text("name;town\nAda Reyl;Lyon\nA. Reyl;Lyon\n", "utf-8")
    command = [sys.executable, "-m", "gleanery", "dedupe", "in.csv", "-o", "out.csv", "--ask"]
    for reply, clusters in (("n\n", ["1", "2"]), ("y\n", ["1", "1"])):
        done = subprocess.run(command, input=reply, capture_output=True, text=True, timeout=120)
        assert "after 1 answer" in done.stderr
        assert [row[2] for row in rows_of("out.csv")[1:]] == clusters


def test_dedupe_does_not_write_over_its_input(cli):
    Path("in.csv").write_text(PEOPLE, "utf-8")
    assert cli("dedupe", "in.csv", "-o", "./in.csv").returncode == 2
    assert Path("in.csv").read_text("utf-8") == PEOPLE


def test_dedupe_names_every_format_that_it_writes(cli):
    Path("in.csv").write_text(PEOPLE, "utf-8")
    refused = cli("dedupe", "in.csv", "-o", "out.doc")
    assert (refused.returncode, "parquet, ics, atom, tsv" in refused.stderr) == (2, True)
    assert cli("dedupe", "in.csv", "-o", "out.tsv").returncode == 0
    assert Path("out.tsv").read_text("utf-8").startswith("Name\tBorn")


def test_import_shows_its_mapping_and_types_counts_the_entities(cli):
    Path("in.csv").write_text(PEOPLE, "utf-8")
    tried = cli("import", "in.csv", "--as", "artist", "--dry-run")
    assert "birth_year" in tried.stdout
    assert "Nothing was stored" in tried.stderr
    assert "3 new" in cli("import", "in.csv", "--as", "artist").stderr
    types = json.loads(cli("types", "--json").stdout)["items"]
    assert {one["name"]: one["entities"] for one in types}["artists"] == 3
    assert "[fields.birth_year]" in cli("types", "show", "artists").stdout
    assert cli("import", "in.csv", "--as", "artist", "--map", "name").returncode == 2
