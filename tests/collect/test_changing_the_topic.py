import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.hubs import BEES, ON_BEES, ON_SAILING, SAILING, address, hub
from support.providers import MODELS, Fails
from support.site import Reply

from gleanery import Workspace, score_links


def scores(workspace):
    return {row["title"]: row["relevance"] for row in workspace.links(relevancy=0)}


def listed(workspace):
    return {row["title"] for row in workspace.rows("collected")}


def scores_by_text(topic, base="https://works.example"):
    titles = ON_BEES + ON_SAILING
    links = [{"url": address(title, base), "text": title} for title in titles]
    return pytest.approx(dict(zip(titles, score_links(links, topic), strict=True)), abs=0.05)


def article(title, summary):
    return f"<title>{title}</title><meta name=description content='{summary}'><h1>{title}</h1>"


@pytest.fixture
def collected(site, each_workspace):
    site.pages["/hub"] = hub(*ON_BEES, *ON_SAILING)
    each_workspace.add(f"{site.url}/hub")
    each_workspace.collect(topic=BEES)
    return each_workspace


def test_the_links_of_a_source_that_now_fails_are_scored_for_the_new_topic(site, collected):
    site.pages["/hub"] = Reply(status=404)
    run = collected.collect(topic=SAILING, refresh=True)
    assert (run.errors, run.rescored, listed(collected)) == (1, 1, set(ON_SAILING))
    assert scores(collected) == scores_by_text(SAILING)


def test_a_topic_given_to_classify_scores_the_links_before_any_is_fetched(site, each_workspace):
    site.pages = {address(title, ""): article(title, title) for title in ON_BEES + ON_SAILING}
    site.pages["/hub"] = hub(*ON_BEES, *ON_SAILING, base=site.url)
    each_workspace.add(f"{site.url}/hub")
    each_workspace.collect(topic=BEES)
    assert each_workspace.classify(topic=SAILING).complete
    assert listed(each_workspace) == set(ON_SAILING)
    assert set(site.paths[1:]) == {address(title, "") for title in ON_SAILING}


def test_a_run_takes_up_a_topic_that_another_sets_meanwhile(site, location):
    is_asked, may_answer = threading.Event(), threading.Event()

    def slow_hub(request):
        is_asked.set()
        may_answer.wait(60)
        return hub(*ON_BEES[2:], *ON_SAILING[1:])

    site.pages = {"/quick": hub(*ON_BEES[:2], ON_SAILING[0]), "/slow": slow_hub}
    with Workspace.open(location) as workspace, ThreadPoolExecutor() as pool:
        workspace.add([site.url + path for path in site.pages])
        first = pool.submit(workspace.collect, topic=BEES, workers=1)
        assert is_asked.wait(60)
        workspace.collect(topic=SAILING)
        may_answer.set()
        assert (first.result().complete, first.result().topic) == (True, SAILING)
        assert scores(workspace) == scores_by_text(SAILING)
        assert listed(workspace) == set(ON_SAILING)


@pytest.mark.parametrize("again", [{"topic": SAILING}, {"topic": SAILING, "rescore": True}])
def test_a_fetched_page_is_scored_for_a_new_topic_by_what_it_says(site, each_workspace, again):
    title, summary = ON_SAILING[0], "How to shorten the sail of a boat at sea."
    site.pages = {"/hub": hub((ON_BEES[0], f"{site.url}/a")), "/a": article(title, summary)}
    each_workspace.add(f"{site.url}/hub")
    each_workspace.collect(topic=BEES)
    each_workspace.classify()
    assert scores(each_workspace)[title] < 0.3
    each_workspace.collect(**again)
    (of_page,) = score_links([{"text": title, "context": summary}], SAILING)
    assert scores(each_workspace) == {title: pytest.approx(of_page, abs=0.02)}
    assert (listed(each_workspace), len(site.paths)) == ({title}, 2)
    each_workspace.collect(rescore=True)
    assert listed(each_workspace) == {title}


def test_a_score_for_an_earlier_topic_is_never_shown(provider, collected):
    provider.answers(Fails(401))
    assert not collected.collect(topic=SAILING, model=MODELS["openai"]).complete
    assert set(scores(collected).values()) == {None}
    assert {row["relevance"] for row in collected.rows("collected")} == {None}
    assert "earlier topic" in collected.export_links(io.StringIO(), format="md")[0]
    assert collected.collect().warnings == collected.collect_status()["warnings"] == []
    assert scores(collected) == scores_by_text(SAILING)
