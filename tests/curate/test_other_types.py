from pathlib import Path

from support.curation import clusters

from gleanery import Workspace

BOOKS = """
name = "books"
singular = "book"
identity = ["title"]

[fields.title]
kind = "name"

[fields.author]
kind = "person"

[fields.price]
kind = "number"

[fields.link]
kind = "url"
"""

NORTH = [
    ("The Salt Ledger", "Maren Okafor", "12.50"),
    ("Winter Apiary", "Jun Halloran", "9.00"),
    ("A Field Guide to Fog", "Petra Lindqvist", "21.00"),
    ("Nine Lighthouses", "Tomas Brel", "15.00"),
]
SOUTH = [
    ("Salt Ledger, The", "Okafor, Maren", "12.50"),
    ("A field guide to fog", "P. Lindqvist", "21.00"),
    ("Clockwork Orchards", "Odile Marchetti", "18.00"),
    ("The Ferryman's Almanac", "Ines Valcarcel", "7.25"),
]


def shop(books):
    rows = "".join(
        f'<tr><td><a href="/b/{number}">{title}</a><td>{author}<td>€{price}'
        for number, (title, author, price) in enumerate(books)
    )
    return f"<table><tr><th>Title<th>Author<th>Price{rows}</table>"


def test_books_go_from_two_recipes_to_golden_records(location, site, other_site, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")
    Path("books.toml").write_text(BOOKS)
    site.pages["/"], other_site.pages["/"] = shop(NORTH), shop(SOUTH)
    with Workspace.open(location) as workspace:
        workspace.add_type("books.toml")
        for name, each in (("north", site), ("south", other_site)):
            workspace.scrape(each.url, name=name)
            workspace.import_dataset(name, "books")
        workspace.approve(type="books")
        assert workspace.find_duplicates("books").pairs == 2
        workspace.merge_above(0.85, commit=True)
        assert sorted(map(len, clusters(workspace))) == [1, 1, 1, 1, 2, 2]

        site.pages["/"] = shop([NORTH[0], ("Winter Apiary", "Jun Halloran", "6.00"), *NORTH[2:]])
        workspace.run("north")
        workspace.import_dataset("north", "books")
        (changed,) = workspace.entities(status="changed")
        record = workspace.golden_record(changed["golden_id"])
        assert (record["title"], record["price"]) == ("Winter Apiary", 6.0)
        assert record["lineage"]["sources"][0]["page_url"].startswith(site.url)
        assert len(workspace.golden_records("books")) == 6
