"""A source that is read again: which rows keep their entity, and with it the curator's work."""

from pathlib import Path

import pytest
from support.venue import marked, page

TYPE = """
name = "things"
identity = ["name", "hall", "edition"]
fields.name.kind = "name"
fields.hall.kind = "text"
fields.edition.kind = "number"
fields.isbn.kind = "code"
fields.year.kind = "year"
fields.last_seen.kind = "year"
fields.geburtsdatum.kind = "date"
fields.posted.kind = "date"
fields.authors = { kind = "person", multiple = true }
fields.price.kind = "number"
fields.link.kind = "url"
"""
NEW_YORK, LONDON = "555 West 24th Street; New York", "20 Grosvenor Hill; London"


def load(workspace, type, header, *rows):
    Path("things.toml").write_text(TYPE)
    Path("rows.csv").write_text("\n".join([header, *rows, ""]), "utf-8")
    kind = Path("things.toml") if type == "things" else type
    workspace.import_file("rows.csv", kind, separator=",", header_row=1)
    return [one for one in workspace.entities(type) if not one["vanished_at"]]


@pytest.mark.parametrize(
    ("type", "header", "before", "after"),
    [
        ("artists", "name,born,bio", "John Smith,1950,painter", "John Smith,1999,painter"),
        ("artists", "name,born,bio", "John Smith,1950,painter", "John Smith,1951,poet"),
        ("artists", "name,died", "王伟,1890", "王伟,1975"),
        ("artists", "name,born,web", "Jo Li,1950,li.example", "Jo Li Jr,1980,li.example"),
        ("artists", "name,nationality,web", "Jo Li,Irish,a.example", "Jo Li,Thai,b.example"),
        ("artists", "name,born", "Jo Li,1950", "Jo Lin,1950"),
        ("artists", "name,born,died", "Jo Li,,1900", "Jo Li,1985,"),
        ("things", "name,year,price", "Widget Model A,2020,5", "Widget Model B,2020,5"),
        ("galleries", "name,address", f"Kiln,{NEW_YORK}", f"Kiln,{LONDON}"),
        ("things", "name,isbn", "Emma,9780141439587", "Emma,9780199535521"),
        ("things", "name,isbn,price", "Bolt,PROD-00123,2", "Bolt,PROD-00124,2"),
        ("things", "name,year", "Dune,1984", "Dune,2021"),
        ("things", "name,geburtsdatum", "Jo Li,1950-03-04", "Jo Li,1950-11-20"),
        ("things", "name,authors,price", "Poems,Ada Marr,5", "Poems,Bo Lind,5"),
        ("things", "name,edition", "Atlas,1", "Atlas,12"),
        ("things", "name,hall", "Fair,Hall 1", "Fair,Hall 12"),
    ],
)
def test_a_namesake_is_a_new_entity(workspace, type, header, before, after):
    (old,) = load(workspace, type, header, before)
    workspace.approve(old["id"])
    (new,) = load(workspace, type, header, after)
    assert new["review_status"] == "pending_review"
    assert workspace.entity(old["id"])["extracted"] == old["extracted"]
    assert [one["id"] for one in load(workspace, type, header, before)] == [old["id"]]


@pytest.mark.parametrize(
    ("type", "header", "before", "after"),
    [
        ("artists", "name,born,bio", "John Smith,,painter", "John Smith,1950,painter and poet"),
        ("artists", "name,born,bio", "John Smith,1950,painter", "John Smith,,poet"),
        ("artists", "name,born,bio", "John Smith,1950,painter", "John Smith,1951,painter"),
        ("artists", "name,born,bio", "Jonh Smith,1950,painter", "John Smith,1950,painter"),
        ("artists", "name,web", "Jo Li,a.example", "Jo Li,b.example"),
        ("galleries", "name,address", f"Kiln,{NEW_YORK}", "Kiln,555 W 24th St; New York 10011"),
        ("galleries", "name,address", "Kiln,Hauptstraße 12", "Kiln,Hauptstr. 12; Köln"),
        ("galleries", "name,address", "Kiln,12 Quay Road", "Kiln,21 Quay Road"),
        ("galleries", "name,address,web", f"K,{NEW_YORK},k.example", f"K,{LONDON},k.example"),
        ("events", "title,date,venue", "Salt,2031-03-04,Klin Hall", "Salt,2031-03-04,Kiln Hall"),
        ("things", "name,isbn", "Emma,9780141439587", "Emma,978-0-14-143958-7"),
        ("things", "name,isbn", "Emma,9780141349587", "Emma,9780141439587"),
        ("things", "name,geburtsdatum", "Jo Li,1950", "Jo Li,1950-11-20"),
        ("things", "name,authors", "Poems,A. Marr", "Poems,Ada Marr; Bo Lind"),
        ("things", "name,last_seen,posted", "Ark,2001,2001-01-05", "Ark,2020,2020-06-06"),
    ],
)
def test_a_correction_or_an_added_value_keeps_the_entity(workspace, type, header, before, after):
    (old,) = load(workspace, type, header, before)
    workspace.approve(old["id"])
    (new,) = load(workspace, type, header, after)
    assert (new["id"], new["changed_since_review"]) == (old["id"], True)


def test_namesakes_that_change_places_keep_their_own_decisions(workspace):
    elder, _ = load(workspace, "artists", "name,born,bio", "Jo Li,1950,a", "Jo Li,1999,b")
    workspace.reject(elder["id"])
    found = load(workspace, "artists", "name,born,bio", "Jo Li,1999,c", "Jo Li,1950,d")
    assert [(one["bio"], one["review_status"]) for one in found] == [
        ("d", "rejected"),
        ("c", "pending_review"),
    ]


def test_a_year_that_went_missing_for_a_while_still_counts(workspace):
    (old,) = load(workspace, "artists", "name,born", "Jo Li,1950")
    assert load(workspace, "artists", "name,born", "Jo Li,")[0]["id"] == old["id"]
    assert load(workspace, "artists", "name,born", "Jo Li,1999")[0]["id"] != old["id"]


def test_a_source_may_take_up_the_curators_correction(workspace):
    (old,) = load(workspace, "artists", "name,born", "Jo Li,1850")
    workspace.edit(old["id"], {"birth_year": 1950})
    assert load(workspace, "artists", "name,born", "Jo Li,1950")[0]["id"] == old["id"]
    assert load(workspace, "artists", "name,born", "Jo Li,1999")[0]["edits"] == {}


def test_a_namesake_on_a_page_that_is_crawled_again_is_new(site, workspace):
    for born in ("1950-02-01", "1999-07-08"):
        person = {"@type": "Person", "name": "John Smith", "birthDate": born}
        site.pages = {"/": marked("Paintings", performer=person)}
        workspace.crawl(site.url, refresh=True)
        pending = workspace.entities("artists", status="pending")
        assert [one["birth_year"] for one in pending] == [int(born[:4])]
        workspace.approve(status="pending")


def test_a_namesake_in_a_recipes_next_run_is_new_although_its_link_is_the_same(site, workspace):
    for born, new in ((1950, 6), (1999, 1)):
        people = [("John Smith", born), *((f"Ada {name}", 1960) for name in "VWXYZ")]
        rows = "".join(
            f'<tr><td><a href="/p/{number}">{name}</a><td>{year}'
            for number, (name, year) in enumerate(people)
        )
        site.pages = {"/": page("Roster", f"<table><tr><th>Name<th>Born{rows}</table>")}
        workspace.scrape(site.url, name="roster")
        report = workspace.import_dataset("roster", "artists")
        assert (report["new"], report["changed"]) == (new, 0)


def test_a_token_that_changes_in_each_link_changes_no_entity(workspace):
    for token in ("9f3ac1d27be04c55a1", "c07e55b1aa9d4f3210"):
        rows = [f"Ada {name},https://a.example/{name}?sid={token}" for name in "VWXYZ"]
        found = load(workspace, "artists", "name,website", *rows)
        workspace.approve(status="pending")
    assert [one["changed_since_review"] for one in found] == [False] * 5
    assert len(workspace.entities()) == 5
