import io
from pathlib import Path

import pytest
from support.hubs import BEES, ON_BEES, ON_SAILING, SAILING, address, hub, pdf, stored
from support.site import Reply, redirect

from gleanery import UsageError
from gleanery.files.readers.taxonomy import read_taxonomy

TAXONOMY = "Health: mites, diseases and their treatment\nHarvest: extracting and selling honey\n"


def article(title):
    return f"""<meta name=citation_title content="{title}"><meta name=citation_date content=2024>
    <meta name=citation_author content="Varga, Ines">
    <meta name=citation_abstract content="{title}.">"""


@pytest.fixture
def collected(site, each_workspace):
    site.pages = {address(title, ""): article(title) for title in ON_BEES + ON_SAILING}
    site.pages["/hub"] = hub(*ON_BEES, *ON_SAILING, base=site.url)
    each_workspace.add(f"{site.url}/hub")
    each_workspace.collect(topic=BEES)
    site.requests.clear()
    return each_workspace


def test_candidates_are_fetched_best_first_and_once(site, collected):
    ranked = [row["link"].removeprefix(site.url) for row in collected.links()]
    run = collected.classify(limit=3, workers=1)
    assert (run.done, run.waiting, site.paths) == (3, 2, ranked[:3])
    assert (collected.classify().done, collected.classify().done, len(site.paths)) == (2, 0, 5)
    row = next(row for row in collected.rows("collected") if row["title"] == ON_BEES[0])
    assert (row["authors"], row["date"], row["kind"]) == (["Ines Varga"], "2024", "paper")
    assert (row["summary"], row["relevance"] > 0.3) == (f"{ON_BEES[0]}.", True)


def test_a_taxonomy_sorts_what_is_classified_with_no_new_fetch(site, collected):
    collected.classify()
    Path("taxonomy.txt").write_text(TAXONOMY)
    assert collected.classify(taxonomy="taxonomy.txt").rescored == 5
    sorted_ = {row["title"]: row["categories"] for row in collected.links()}
    assert (sorted_[ON_BEES[0]], sorted_[ON_BEES[3]]) == (["Health"], ["Harvest"])
    assert (collected.classify().rescored, len(site.paths)) == (0, 5)
    collected.export_links(written := io.StringIO(), format="md")
    health = written.getvalue().partition("## Health\n\n")[2]
    assert f"[{ON_BEES[0]}]({address(ON_BEES[0], site.url)}) — Ines Varga · 2024 · paper" in health
    collected.classify(taxonomy="none")
    assert {row["categories"] for row in collected.links()} == {None}


def test_what_was_classified_for_another_topic_is_kept_but_not_listed(site, collected):
    collected.classify()
    collected.collect(topic=SAILING)
    assert {row["title"] for row in collected.links()} == set(ON_SAILING)
    collected.collect(topic=BEES)
    assert [row["kind"] for row in collected.links()] == ["paper"] * 5


def test_pdfs_walls_and_short_links_are_each_dealt_with(site, workspace):
    site.pages = {
        "/paper": Reply(pdf([(18, ON_BEES[0]), (10, "Bo Lund")]), headers={"Content-Type": "a/b"}),
        "/short": redirect("/paper"),
        "/wall": "<title>Sign in to continue</title>",
        "/broken": Reply(b"%PDF-1.7 and no more %%EOF"),
    }
    workspace.add([site.url + path for path in site.pages], phase="classify")
    run = workspace.classify(topic=BEES)
    assert (run.complete, run.done, run.errors) == (False, 2, 2)
    assert [row["status"] for row in stored(workspace, "classify_candidates", "added_at")] == [
        "done",
        "done",
        "scrape_error",
        "classify_error",
    ]
    assert [row["authors"] for row in workspace.links()] == [["Bo Lund"], None, None]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "# mine\nHealth: of bees\n  Mites - varroa\n\nHarvest\n"),
        ("t.md", "# Taxonomy\n\n## Health: of bees\n- **Mites**: varroa\n## Harvest\n"),
        ("t.csv", "Name,Description\nHealth,of bees\nHealth > Mites,varroa\nHarvest,\n"),
        (
            "t.json",
            '{"Health": {"description": "of bees", "children": {"Mites": "varroa"}},"Harvest": ""}',
        ),
        (
            "t.yaml",
            "categories:\n- name: Health\n  description: of bees\n  children:\n"
            "  - {id: m, name: Mites, description: varroa}\n- Harvest\n",
        ),
        (
            "t.toml",
            '[[category]]\nname = "Health"\ndescription = "of bees"\n'
            'children = {Mites = "varroa"}\n'
            '[[category]]\nname = "Harvest"\n',
        ),
    ],
)
def test_a_taxonomy_may_be_written_in_several_forms(name, text):
    Path(name).write_text(text, "utf-8-sig", newline="\r\n")
    assert read_taxonomy(Path(name)) == (
        [("Health", "of bees"), ("Health > Mites", "varroa"), ("Harvest", "")],
        [],
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.txt", "# nothing\n", "has no category"),
        ("t.txt", "Health\nhealth\n", "'health' twice"),
        ("t.yaml", "a: [", "not valid YAML"),
        ("t.yaml", "&a [*a]", "Cannot read the taxonomy"),
        ("t.csv", "what,why\na,b\n", "column headed name"),
        ("t.txt", "\n".join(f"c{n}" for n in range(501)), "limit of 500"),
    ],
)
def test_a_faulty_taxonomy_is_refused_with_its_fault(workspace, name, text, message):
    Path(name).write_text(text)
    with pytest.raises(UsageError, match=message):
        workspace.classify(taxonomy=name)


def test_a_page_that_is_gone_is_marked_on_the_list(site, workspace):
    site.pages = {
        "/gone": "<title>Page not found | A site</title><p>Try the search.",
        "/sold": "<title>a.example</title><p>This domain is for sale.",
        "/kept": "<title>404 Media</title><p>News.",
    }
    workspace.add([site.url + path for path in site.pages], phase="classify")
    workspace.classify()
    errors = {row["link"].removeprefix(site.url): row["error"] for row in workspace.links()}
    assert errors == {
        "/gone": "the site says that there is no such page",
        "/sold": "its domain is parked or for sale",
        "/kept": None,
    }


def test_pages_that_cite_one_doi_are_one_entry(site, workspace):
    site.pages = dict.fromkeys(
        ("/a", "/b"), article("Mites") + "<meta name=citation_doi content=10.1000/7>"
    )
    workspace.add([site.url + path for path in site.pages], phase="classify")
    assert (workspace.classify().done, len(workspace.links())) == (2, 1)


def test_a_higher_threshold_says_how_to_apply_it_to_the_list(collected):
    assert "`rescore`" in collected.collect(relevancy=1).warnings[0].hint
    assert (collected.collect(relevancy=1, rescore=True).warnings, collected.links()) == ([], [])


def test_a_pages_score_outranks_that_of_a_link_to_its_other_address(site, workspace):
    site.pages = {"/hub": hub((ON_BEES[0], f"{site.url}/a")), "/a": article(ON_SAILING[0])}
    site.pages["/short"] = redirect("/a")
    workspace.add(f"{site.url}/hub")
    workspace.collect(topic=BEES)
    workspace.add(f"{site.url}/short", phase="classify")
    workspace.classify(limit=1)
    (row,) = workspace.links()
    assert (row["title"], row["relevance"] < 0.3) == (ON_SAILING[0], True)
