import json
from pathlib import Path

import pytest
from support.hubs import BEES, hub, pdf, stored
from support.providers import MODELS, Fails, Says
from support.site import Reply

from gleanery import Workspace

TITLES = [f"Paper {n} on {'bees' if n % 2 else 'taxes'}" for n in range(50)]
PAGE = hub(*((title, f"https://works.example/{n}") for n, title in enumerate(TITLES)))
MODEL = MODELS["anthropic"]


def judge(call, spoil=lambda verdicts: verdicts):
    if "comments" in call.schema["properties"]:
        return {"kind": "workshop", "comments": "A workshop. It lists papers."}
    asked = [json.loads(line) for line in call.data.splitlines()[1:-1]]
    verdicts = [
        {"number": link["number"], "context": f"On {link['text']}.", "relevancy": score}
        for link in asked
        for score in [0.9 if "bees" in link["text"] else 0.1]
    ]
    return {"links": spoil(verdicts)}


@pytest.fixture
def added(provider, site, workspace):
    site.fallback = PAGE
    workspace.add(f"{site.url}/hub")
    return workspace


@pytest.mark.parametrize("model", MODELS.values())
def test_a_model_scores_in_batches_and_writes_the_context_and_comments(provider, added, model):
    provider.answers(judge)
    run = added.collect(topic=BEES, model=model)
    calls = 6 if model.startswith("server") else 3
    assert (run.complete, run.links, run.promoted, len(provider.calls)) == (True, 50, 25, calls)
    assert BEES in provider.calls[-1].instructions
    assert {row["context"] for row in added.links()} == {f"On {t}." for t in TITLES[1::2]}
    data = stored(added, "collect_sources")[0]["data"]
    assert (data["kind"], data["comments"]) == ("workshop", "A workshop. It lists papers.")
    assert added.collect_status()["usage"]["input_tokens"] == 1000 * calls


def test_links_that_the_model_skips_are_asked_again_and_invented_ones_ignored(provider, added):
    def spoil(verdicts):
        invented = {"number": 99, "context": "https://invented.example", "relevancy": 1}
        return [*verdicts[:15], invented]

    provider.answers(judge, Says("{", "truncated"), lambda call: judge(call, spoil))
    added.collect(model=MODEL)
    assert {row["title"] for row in added.links()} == set(TITLES[1::2])


def test_a_source_that_the_model_cannot_score_stores_no_link(provider, added):
    provider.answers(lambda call: judge(call, lambda all_: [v | {"relevancy": 7} for v in all_]))
    run = added.collect(model=MODEL)
    (source,) = stored(added, "collect_sources")
    assert (run.complete, source["status"], source["data"]) == (False, "extract_error", None)
    assert "no score from 0 to 1" in source["error"]
    assert stored(added, "collect_links") == []


def test_the_limit_on_tokens_holds_only_for_a_model(provider, added):
    added.collect(model=MODEL, max_html_tokens=100)
    (source,) = stored(added, "collect_sources")
    assert (source["status"], provider.calls) == ("extract_error", [])
    assert "is 100. Raise that limit" in source["error"]
    assert source["preprocessing_stats"]["tokens_after"] > 100
    assert added.collect(max_html_tokens=100, retry_errors=True).links == 50


@pytest.mark.parametrize("trouble", ["model_failed", "spending_cap"])
def test_a_wrong_key_or_the_cap_leaves_the_sources_for_the_next_run(
    provider, site, monkeypatch, trouble
):
    provider.answers(Fails(401))
    monkeypatch.setenv("GLEANERY_MODEL_BUDGET", "0" if trouble == "spending_cap" else "5")
    site.fallback = PAGE
    with Workspace.open() as workspace:
        workspace.add([f"{site.url}/{n}" for n in range(20)])
        run = workspace.collect(model=MODEL)
    assert (run.complete, run.stop_reason, run.waiting) == (False, trouble, 20)
    assert len(site.paths) <= 4


def test_the_retired_sonnet_is_an_alias_with_a_notice(provider, added):
    provider.answers(judge)
    assert (
        "claude-sonnet-4 is retired" in added.collect(model="anthropic:claude-sonnet-4").warnings[0]
    )


def test_a_model_describes_a_work_but_cannot_add_what_it_lacks(provider, site, workspace):
    site.pages["/a"] = Reply(pdf([(10, "Draft of 2024"), (10, "Mites in Winter, by Ines Varga")]))
    answer = {"title": "Mites in Winter", "authors": ["Ines Varga", "Ada Madeup"], "date": "1999"}
    answer |= {"kind": "paper", "summary": "It counts mites.", "relevance": 0.8}
    provider.answers(answer | {"categories": ["Invented", "health"]})
    Path("taxonomy.txt").write_text("Health: of bees\nHarvest")
    workspace.add(f"{site.url}/a", phase="classify")
    workspace.classify(model=MODEL, taxonomy="taxonomy.txt")
    assert stored(workspace, "classify_candidates")[0]["data"] == answer | {
        "authors": ["Ines Varga"],
        "date": None,
        "categories": ["Health"],
    }
    assert "- Health: of bees" in provider.calls[0].instructions
