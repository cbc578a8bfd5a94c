import io
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.hubs import (
    BEES,
    ON_BEES,
    ON_NEITHER,
    ON_SAILING,
    SAILING,
    address,
    hub,
    pdf,
    stored,
)
from support.site import Reply, in_turn, redirect

from gleanery import UsageError, Workspace
from gleanery.collect import links as link_store


def serve(site, workspace, *pages, **options):
    paths = [f"/hub/{len(site.pages) + n}" for n in range(len(pages))]
    site.pages |= dict(zip(paths, pages, strict=True))
    return workspace.add([site.url + path for path in paths], **options)["added"]


def titles(workspace):
    return {row["title"] for row in workspace.rows("collected")}


def test_relevant_links_are_promoted_and_become_a_ranked_dataset(site, each_workspace):
    workspace = each_workspace
    (source,) = serve(site, workspace, hub(*ON_NEITHER, *ON_BEES, name="Hive Weekly"), source="HW")
    run = workspace.collect(topic=BEES)
    assert (run.complete, run.done, run.links, run.promoted) == (True, 1, 10, 5)
    (row,) = stored(workspace, "collect_sources")
    assert (row["status"], row["error"]) == ("done", None)
    assert row["processed_at"] > row["added_at"]
    assert sorted(row["data"]) == ["collection_quality_score", "comments", "kind", "title"]
    assert (row["data"]["title"], row["data"]["kind"]) == ("Hive Weekly", "newsletter")
    assert 0.2 < row["data"]["collection_quality_score"] < 0.8
    assert "10 links. Of those, 5 scored 0.3 or more" in row["data"]["comments"]
    assert row["preprocessing_stats"]["tokens_after"] > 0
    links = stored(workspace, "collect_links")
    assert {link["link_text"] for link in links if link["promoted_to_classify"]} == set(ON_BEES)
    candidates = stored(workspace, "classify_candidates")
    assert {(c["status"], c["source"], c["source_url"]) for c in candidates} == {
        ("new", "HW", source)
    }
    rows = list(workspace.rows(run.dataset_id))
    assert rows == workspace.links()
    scores = sorted((c["collect_relevancy"] for c in candidates), reverse=True)
    assert [row["relevance"] for row in rows] == scores
    assert len(workspace.links(relevancy=0)) == 10


def test_thirty_two_workers_over_500_sources_store_each_link_once(site, each_workspace):
    chance, first = random.Random(1), {}
    forms = [
        "https://arxiv.org/abs/{}",
        "http://arxiv.org/pdf/{}v2.pdf",
        "//arxiv.org/abs/{}?utm_a=1#x",
    ]
    papers = {f"2401.{n:05}": (ON_BEES + ON_NEITHER)[n % 10] for n in range(400)}
    lists = [chance.sample(sorted(papers), 12) for _ in range(500)]
    pages = [hub(*((papers[p], chance.choice(forms).format(p)) for p in one)) for one in lists]
    sources = serve(site, each_workspace, *pages)
    for source, one in zip(sources, lists, strict=True):
        for paper in one:
            first.setdefault(f"https://arxiv.org/abs/{paper}", source)

    run = each_workspace.collect(topic=BEES, workers=32, limit=500)

    links = stored(each_workspace, "collect_links")
    relevant = [link["url"] for link in links if link["ai_safety_relevancy"] >= 0.3]
    assert (run.complete, run.done, run.links) == (True, 500, 400)
    assert 0 < run.promoted == len(relevant) <= 200
    assert {link["url"]: link["source_url"] for link in links} == first
    assert sum(link["mentions"] for link in links) == 500 * 12
    assert [row["url"] for row in stored(each_workspace, "classify_candidates")] == relevant
    assert sorted(site.paths) == sorted(site.pages)
    site.requests.clear()
    again = each_workspace.collect(workers=32, limit=500)
    assert (again.complete, again.done, again.rescored, site.requests) == (True, 0, 0, [])
    assert stored(each_workspace, "collect_links") == links


def test_two_runs_at_once_share_the_sources(site, location):
    def slowly(request):
        time.sleep(0.02)
        return hub(*ON_BEES)

    with Workspace.open(location) as one, Workspace.open(location) as other:
        serve(site, one, *[slowly] * 60)
        with ThreadPoolExecutor(2) as pool:
            runs = list(pool.map(lambda workspace: workspace.collect(topic=BEES), (one, other)))
        assert sorted(site.paths) == sorted(site.pages)
        assert (sum(run.done for run in runs), sum(run.links for run in runs)) == (60, 5)
        assert [row["mentions"] for row in one.rows("collected")] == [60] * 5


def test_sources_are_taken_in_the_order_added_up_to_the_limit(site, workspace):
    site.fallback = hub(*ON_BEES)
    workspace.add([f"{site.url}/{name}" for name in "zam"])
    workspace.add(f"{site.url}/b")
    run = workspace.collect(limit=3, workers=1)
    assert site.paths == ["/z", "/a", "/m"]
    assert (run.complete, run.stop_reason, run.waiting) == (True, "limit", 1)


def test_a_host_that_must_be_waited_for_does_not_hold_up_another(site, other_site, workspace):
    site.fallback = other_site.fallback = hub(*ON_BEES)
    workspace.add([*(f"{site.url}/{n}" for n in range(4)), f"http://localhost:{other_site.port}/"])
    workspace.collect(workers=2, delay=200)
    assert other_site.requests[-1].at < site.requests[2].at


def test_the_first_source_keeps_a_link_and_a_later_higher_score_promotes_it(site, each_workspace):
    url = "https://works.example/7"
    (first,) = serve(site, each_workspace, hub((ON_NEITHER[0], url)))
    each_workspace.collect(topic=BEES)
    (second,) = serve(site, each_workspace, hub((ON_BEES[0], url + "?utm_source=b")))
    each_workspace.collect()
    (link,), (row,) = stored(each_workspace, "collect_links"), each_workspace.links()
    assert (link["source_url"], link["link_text"]) == (first, ON_NEITHER[0])
    assert link["ai_safety_relevancy"] < 0.3 < row["relevance"]
    assert (row["title"], row["found_on"], row["mentions"]) == (ON_BEES[0], second, 2)


def test_failures_are_listed_and_tried_again_only_on_request(site, workspace):
    picture = Reply(b"\x89PNG", headers={"Content-Type": "image/png"})
    pages = in_turn(Reply(status=404), hub(*ON_BEES)), picture, "<p>No links this week."
    serve(site, workspace, *pages, source="mixed")
    run = workspace.collect(topic=BEES)
    assert (run.complete, run.done, run.errors) == (True, 1, 2)
    status = workspace.collect_status()["sources"]
    assert [error["error"] for error in status["errors"]] == [
        "HTTP 404 Not Found",
        "it is not a web page but image/png",
    ]
    counts = {"new": 0, "scraping": 0, "done": 1, "scrape_error": 2, "extract_error": 0}
    assert (status["by_status"], status["by_label"]) == (counts, [{"label": "mixed", **counts}])
    assert workspace.collect().errors == 0
    retried = workspace.collect(retry_errors=True)
    assert (retried.done, retried.errors, retried.promoted, len(site.paths)) == (1, 1, 5, 5)
    assert len(workspace.collect_status()["sources"]["errors"]) == 1


def test_a_run_in_which_no_server_answers_is_incomplete(site, workspace):
    serve(site, workspace, *[""] * 5)
    site.close()
    run = workspace.collect(attempts=1)
    assert (run.complete, run.stop_reason) == (False, "no_answer")


def test_a_refresh_adds_new_links_and_a_failed_one_loses_nothing(site, workspace):
    def feed(*entries):
        items = "".join(
            f"<item><title>{t}</title><link>{address(t)}</link></item>" for t in entries
        )
        return f"<rss version='2.0'><channel><title>Hives</title>{items}</channel></rss>"

    wall = "<title>Just a moment...</title>"
    serve(site, workspace, in_turn(feed(*ON_BEES[:2]), feed(*ON_BEES[1:]), wall, feed()))
    workspace.collect(topic=BEES)
    assert workspace.collect(refresh=True).links == 3
    before = stored(workspace, "collect_sources")[0]["data"]
    assert workspace.collect(refresh=True, attempts=1).errors == 1
    (row,) = stored(workspace, "collect_sources")
    assert (row["status"], row["data"]) == ("done", before)
    assert "could not be refreshed: it is blank" in row["error"]
    workspace.collect()
    assert stored(workspace, "collect_sources")[0]["error"] is None
    assert titles(workspace) == set(ON_BEES)


def test_a_new_topic_scores_the_stored_links_again_with_no_fetch(site, each_workspace):
    serve(site, each_workspace, hub(*ON_BEES, *ON_SAILING), hub(*ON_SAILING, *ON_BEES))
    each_workspace.collect(topic=BEES)
    each_workspace.remove(address(ON_BEES[0]), phase="classify")
    run = each_workspace.collect(topic=SAILING)
    assert (run.rescored, len(site.paths), titles(each_workspace)) == (2, 2, set(ON_SAILING))
    assert each_workspace.collect().topic == SAILING
    each_workspace.collect(topic=BEES)
    assert titles(each_workspace) == set(ON_BEES[1:])


def test_a_lower_threshold_promotes_stored_links(site, workspace):
    serve(site, workspace, hub(*ON_BEES, *ON_NEITHER))
    assert workspace.collect(topic=BEES, relevancy=1).promoted == 0
    assert workspace.collect().promoted == 5
    assert titles(workspace) == set(ON_BEES)


def test_links_scored_by_words_for_want_of_the_embedder_are_scored_again(site, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "./missing")
    with Workspace.open() as workspace:
        serve(site, workspace, hub(*ON_BEES))
        assert "by words alone" in workspace.collect(topic=BEES).warnings[0]
        assert titles(workspace) < set(ON_BEES)
    monkeypatch.delenv("GLEANERY_EMBEDDER")
    with Workspace.open() as workspace:
        assert workspace.collect().rescored == 1
        assert titles(workspace) == set(ON_BEES)


def test_removing_a_source_hands_shared_links_to_the_next(site, each_workspace):
    first, second = serve(site, each_workspace, hub(*ON_BEES[:3]), hub(*ON_BEES[2:]))
    each_workspace.collect(topic=BEES)
    each_workspace.remove(first)
    assert {link["source_url"] for link in stored(each_workspace, "collect_links")} == {second}
    assert titles(each_workspace) == set(ON_BEES[2:])
    assert len(stored(each_workspace, "classify_candidates")) == 3


def test_a_source_is_stored_with_its_links_or_not_at_all(site, each_workspace, monkeypatch):
    def fail(*arguments, **options):
        raise RuntimeError("the disk")

    serve(site, each_workspace, hub(*ON_BEES))
    monkeypatch.setattr(link_store, "update_rows", fail)
    with pytest.raises(RuntimeError):
        each_workspace.collect(topic=BEES)
    assert each_workspace.collect_status()["sources"]["by_status"]["new"] == 1
    assert (
        stored(each_workspace, "collect_links") == stored(each_workspace, "collect_sightings") == []
    )


def test_a_source_under_way_is_shown_as_scraping(site, workspace):
    asked, seen = threading.Event(), threading.Event()

    def held(request):
        asked.set()
        seen.wait(60)
        return hub()

    serve(site, workspace, held)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(workspace.collect)
        asked.wait(60)
        shown, (row,) = workspace.collect_status()["sources"], stored(workspace, "collect_sources")
        seen.set()
    assert (shown["by_status"]["scraping"], row["status"]) == (1, "new")


def test_a_source_cannot_lead_to_a_private_address_that_the_user_did_not_name(
    site, other_site, workspace
):
    serve(site, workspace, redirect(other_site.url), hub(*ON_BEES, base=other_site.url))
    workspace.collect(topic=BEES)
    assert workspace.classify().errors == 5
    assert "private address" in workspace.collect_status()["sources"]["errors"][0]["error"]
    assert other_site.requests == []


def test_a_hub_that_scripts_build_is_read_in_the_browser(site, workspace, chromium):
    script = f"document.getElementById('app').innerHTML = `{hub(*ON_BEES)}`"
    serve(site, workspace, f"<div id=app></div><script>{script}</script>")
    assert workspace.collect(topic=BEES).promoted == 5


def test_a_reading_list_in_a_pdf_or_in_markdown_is_a_source(site, workspace):
    lines = [(16, "Syllabus"), (10, ON_BEES[0]), (10, f"{ON_BEES[1]}: {address(ON_BEES[1])}")]
    markdown = Reply(
        f"- [{ON_BEES[2]}]({address(ON_BEES[2])})", headers={"Content-Type": "text/plain"}
    )
    serve(site, workspace, Reply(pdf(lines, links=[(1, address(ON_BEES[0]))])), markdown)
    workspace.collect(topic=BEES)
    assert {row["link"] for row in workspace.links()} == set(map(address, ON_BEES[:3]))


def test_the_reading_list_marks_a_link_that_could_not_be_read(site, workspace):
    workspace.add(f"{site.url}/gone", phase="classify")
    workspace.classify(topic=BEES)
    workspace.export("collected", written := io.StringIO(), format="md")
    assert "not read: HTTP 404" in written.getvalue()


def test_scraped_text_stays_text_in_the_reading_list(site, workspace):
    title = "Honey bees](javascript:alert(1)) &lt;img src=x&gt; *and* hives"
    serve(site, workspace, hub((title, "https://works.example/a_(b)")))
    workspace.collect(topic=BEES, relevancy=0)
    workspace.export("collected", written := io.StringIO(), format="md")
    assert written.getvalue().startswith(
        f"# Reading list\n\nTopic: {BEES}\n\n"
        "1. [Honey bees\\](javascript:alert(1)) \\<img src=x\\> "
        "\\*and\\* hives](https://works.example/a_%28b%29) — relevance "
    )


@pytest.mark.parametrize(
    "wrong",
    [{"workers": 33}, {"workers": 0}, {"limit": 0}, {"relevancy": 1.1}, {"relevancy": float("nan")},
     {"max_html_tokens": 0}, {"topic": " "}],
)  # fmt: skip
def test_an_option_out_of_bounds_is_refused_and_changes_nothing(workspace, wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        workspace.collect(**{"topic": BEES} | wrong)
    assert workspace.collect_status()["topic"].startswith("AI safety and alignment")
