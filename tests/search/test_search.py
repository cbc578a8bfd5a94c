import json
import random

import numpy as np
import pytest
from support.catalogue import card, cards, page, serve_listing
from support.curation import approved
from support.embedding_service import EmbeddingService, direction, failure

from gleanery import NotFoundError, UsageError, Workspace
from gleanery.search import searcher
from gleanery.search.indexes import KeywordIndex
from gleanery.store.schema import embeddings
from gleanery.workspace.users import UserWorkspace

THINGS = [
    "Fishing boats on a stormy ocean",
    "Sea salt in a wooden bowl",
    "Portrait of a lady in blue",
    *(f"Sony WH-1000XM{n} wireless headphones" for n in (2, 3, 5)),
    "Refurbished cans by Sony, boxed with cable and case, WH-1000XM4",
    "A tractor in a wheat field",
]


def titles(found):
    return [hit["extracted_data"]["title"] for hit in found["items"]]


@pytest.fixture
def shop(site, each_workspace):
    url = serve_listing(site, 1, len(THINGS), card=lambda n: card(n, title=THINGS[n - 1]))
    each_workspace.scrape(url, name="shop")
    return each_workspace


@pytest.fixture
def service(provider, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "server:tiny")
    return EmbeddingService(provider)


def test_a_deleted_recipe_takes_its_vectors_along(site, service, shop):
    def stored():
        with shop._database.read() as connection:
            return len(connection.execute(embeddings.select()).all())

    shop.embed("shop")
    shop.run("shop")
    shop.update_recipe("shop", keep=1)
    assert stored() == len(THINGS)
    shop.embed("shop")
    shop.delete_recipe("shop")
    assert stored() == 0


def test_the_default_finds_both_a_meaning_and_an_exact_model_number(site, shop):
    assert not shop.dataset("shop")["storage"]["has_embeddings"]
    found = shop.search("ships at sea", "shop", limit=3)
    assert (titles(found)[0], found["total"], found["complete"]) == (THINGS[0], 8, True)
    best = found["items"][0]
    assert best["source_url"] == f"{site.url}/works/1"
    assert shop.item("shop", best["id"])["extracted_data"] == best["extracted_data"]
    scores = [hit["similarity"] for hit in found["items"]]
    assert 1 >= scores[0] > scores[1] > scores[2] >= 0
    for query in ("WH-1000XM4", "sony wh1000xm4 headphones"):
        assert titles(shop.search(query, "shop"))[0] == THINGS[6]
    assert titles(shop.search("ships at sea", "shop", mode="keywords")) == [THINGS[1]]
    assert titles(shop.search("farming", "shop", mode="meaning"))[0] == THINGS[7]
    assert titles(shop.search("ships at sea", "shop", where="price > 390")) == [THINGS[7]]
    assert shop.dataset("shop")["storage"]["has_embeddings"]


def test_a_letter_with_a_stroke_is_found_by_its_plain_one(workspace):
    approved(workspace, "Łukasz Żak", "Søren Bo")
    (record,) = workspace.golden_records("artists", where="name = lukasz zak")
    assert record["name"] == "Łukasz Żak"
    (hit,) = workspace.search("soren", golden="artists", mode="keywords")["items"]
    assert hit["extracted_data"]["name"] == "Søren Bo"


def test_everything_is_the_latest_datasets_and_the_golden_records(shop):
    shop.run("shop")
    approved(shop, {"name": "Ada Marr", "bio": "Paints fishing boats."}, "Bo Lund")
    found = shop.search("fishing boats", mode="keywords")["items"]
    assert {(hit["dataset_id"], hit["entity_type"]) for hit in found} == {
        (shop.dataset("shop")["id"], None),
        (None, "artists"),
    }
    (hit,) = shop.search("marine painter", golden="artists", limit=1)["items"]
    assert shop.golden_record(hit["id"])["name"] == "Ada Marr"
    assert hit["source_url"] == "https://north.example/0"
    assert shop.search("boats", where="price < 150")["total"] == 1
    shop.edit(shop.entities()[1]["id"], {"bio": "Carves zebras."})
    assert shop.search("zebra", golden="all", mode="keywords")["total"] == 1
    assert shop.golden_records("artists", where="bio contains zebra")[0]["name"] == "Bo Lund"


def test_a_filter_costs_no_recall(site, service):
    site.pages["/list"] = page(cards(1, 400))
    with Workspace.open() as workspace:
        workspace.scrape(f"{site.url}/list", name="works")
        rows, chance = list(workspace.rows("works")), random.Random(1)
        for _ in range(10):
            least = chance.choice(rows)["price"]
            kept = [row for row in rows if least <= row["price"] < least + 900]
            texts = [f"{row['title']}. {row['artist']}" for row in kept]
            cosines = np.array([direction(text) @ direction("fog") for text in texts])
            expected = [kept[at]["title"] for at in np.argsort(-cosines)[:3] if cosines[at] > 0]
            where = f"price >= {least} and price < {least + 900}"
            found = workspace.search("fog", "works", where=where, mode="meaning", limit=3)
            assert titles(found)[: len(expected)] == expected


def test_only_changed_rows_are_embedded_again_until_the_model_changes(site, service, monkeypatch):
    def embedded(workspace):
        service.inputs.clear()
        workspace.search("fog", "works")
        return sum(map(len, service.inputs)) - 1

    with Workspace.open() as workspace:
        workspace.scrape(serve_listing(site), name="works")
        assert service.inputs == []
        assert (embedded(workspace), embedded(workspace)) == (20, 0)
        serve_listing(site, card=lambda n: card(n, **{"title": "New"} if n == 3 else {}))
        workspace.run("works")
        assert embedded(workspace) == 1
    monkeypatch.setenv("GLEANERY_EMBEDDER", "server:other")
    with Workspace.open() as workspace:
        assert embedded(workspace) == 20


def test_a_server_leaves_much_embedding_to_one_job(site, service, monkeypatch):
    monkeypatch.setattr(searcher, "EMBED_AT_ONCE", 5)
    with Workspace.open() as workspace:
        workspace.scrape(serve_listing(site), name="works")
        guest = UserWorkspace(workspace)
        first, second = (guest.search("kiln", "works", limit=1) for _ in range(2))
        assert (first["complete"], first["job_ids"]) == (False, second["job_ids"])
        assert titles(first)[0].startswith("Kiln") and "being embedded" in first["warnings"][0]
        workspace.resume()
        assert guest.search("kiln", "works")["complete"]


def test_keywords_stand_in_for_an_embedder_that_fails(site, service):
    service.script = [failure(400)] * 9
    with Workspace.open() as workspace:
        workspace.scrape(serve_listing(site), name="works")
        found = workspace.search("kiln", "works")
    assert (found["mode"], found["complete"], found["total"]) == ("keywords", False, 3)


def test_items_follow_their_dataset_as_it_changes(workspace):
    workspace.add(["a.example/1", "a.example/2"], phase="classify")
    assert workspace.items("collected", sort="-link").total == 2
    workspace.add("a.example/3", phase="classify")
    for found in (workspace.items("collected", sort="link"), workspace.items("collected")):
        assert (len(found), found.total) == (3, 3)
    assert workspace.items("collected", limit=1, offset=5).total == 3
    assert {c["name"]: c["filled"] for c in workspace.columns("collected")}["link"] == 3


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("xj 900", "Yamaha XJ900"),
        ("XJ900", "Yamaha XJ-900"),
        ("cafe", "CAFÉS"),
        ("battery box", "Boxes of batteries"),
        ("delonghi", "De'Longhi's"),
        ("orch", "Orchard"),
        ("東京", "東京都の美術館"),
        ("किताब", "मेरी किताब"),
        ("the", "The The"),
    ],
)
def test_words_are_found_however_they_are_written(query, text):
    found, other = KeywordIndex([text, "Yamaha piano"]).score(query)
    assert (found > 0.5, other) == (True, 0)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"query": " "}, UsageError),
        ({"query": "a", "mode": "fuzzy"}, UsageError),
        ({"query": "a", "where": "colour = red"}, UsageError),
        ({"query": "a", "dataset": "x", "golden": "all"}, UsageError),
        ({"query": "a", "dataset": "x"}, NotFoundError),
        ({"query": "a", "golden": "ships"}, NotFoundError),
    ],
)
def test_a_wrong_search_is_refused(workspace, arguments, error):
    with pytest.raises(error):
        workspace.search(**arguments)


def test_the_command_searches_a_dataset_or_everything(site, workspace, cli):
    workspace.scrape(serve_listing(site), name="works")
    done = cli("search", "works", "kiln", "--where", "price < 300", "--limit", "1", "--json")
    assert titles(json.loads(done.stdout)) == ["Kiln at dawn, no. 5"]
    assert "Kiln at dawn" in cli("search", "kiln", "--mode", "keywords").stdout
    assert cli("search", "works", "ships", "at", "sea").returncode == 2
