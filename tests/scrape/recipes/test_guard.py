"""What a later scrape or run may do to a recipe that has a history."""

import pytest
from support.catalogue import cards, page, path_of, serve_listing

from gleanery import GleaneryError


def links(heading, count, lang="en"):
    items = "".join(
        f'<li><a href="/s/{n}">Ukurasa wa {"abcdefgh"[n] * 4}</a> <span>Soma zaidi {n}x</span></li>'
        for n in range(count)
    )
    return page(f"<h2>{heading}</h2><ul>{items}</ul>", lang=lang)


@pytest.mark.parametrize("name", [None, "works"])
@pytest.mark.parametrize(
    "trial", [{"pages": 1}, {"fields": "title"}, {"relearn": True}, {"cookies": {"id": "other"}}]
)
def test_a_trial_leaves_a_scheduled_recipe_alone(site, workspace, name, trial):
    url = serve_listing(site)
    recipe = workspace.scrape(url, name=name, cookies={"id": "mine"}).recipe_name
    before = workspace.schedule(recipe, "@daily")
    run = workspace.scrape(url, name=name, **trial)
    assert run.complete and run.recipe_name == f"{recipe}-trial"
    assert "is left as it was" in run.warnings[0]
    assert workspace.recipe(recipe) == before
    assert workspace.run(recipe).items == 20 and site.requests[-1].headers["Cookie"] == "id=mine"


def test_a_trial_does_not_push_out_the_only_whole_dataset(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    workspace.update_recipe("works", keep=1)
    workspace.scrape(serve_listing(site), name="works", pages=1)
    assert len(list(workspace.rows("works"))) == 20


def test_a_trial_that_was_queued_before_the_schedule_leaves_it_alone(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    workspace.scrape(serve_listing(site), name="works", pages=1, background=True)
    workspace.schedule("works", "@daily")
    assert [run.recipe_name for run in workspace.resume()] == ["works-trial"]


def test_redefining_gives_a_scheduled_recipe_exactly_the_new_options(site, workspace):
    workspace.scrape(serve_listing(site), name="works", cookies={"id": "mine"})
    workspace.schedule("works", "@daily")
    workspace.scrape(serve_listing(site), name="works", pages=1, redefine=True)
    assert workspace.run("works").items == 5 and "Cookie" not in site.requests[-1].headers
    assert workspace.recipe("works")["schedule"]["cron"] == "@daily"


@pytest.mark.parametrize("is_scheduled", [False, True])
def test_a_posted_scrape_keeps_what_the_recipe_has_saved(site, workspace, server, is_scheduled):
    url = serve_listing(site)
    workspace.scrape(url, name="works", cookies={"id": "1"}, headers={"X-Key": "2"}, attempts=7)
    if is_scheduled:
        workspace.schedule("works", "@yearly")
    job = server.post("/api/recipes", json={"url": url, "name": "works"}).json()["job_id"]
    assert workspace.wait(job).recipe_name == "works"
    workspace.run("works")
    assert (site.requests[-1].headers["Cookie"], site.requests[-1].headers["X-Key"]) == (
        "id=1",
        "2",
    )
    assert workspace.recipe("works")["execution"]["retry"]["max_attempts"] == 7


@pytest.mark.parametrize("count", [3, 8])
@pytest.mark.parametrize("after_a_failed_run", [False, True])
def test_a_notice_in_any_language_is_not_learned(site, workspace, count, after_a_failed_run):
    url = serve_listing(site, size=8)
    good = workspace.scrape(url, name="works")
    site.pages[path_of(1)] = links("Tovuti iko kwenye matengenezo", count, "sw")
    if after_a_failed_run:
        assert not workspace.run("works").complete
    for relearn in (False, True):
        with pytest.raises(GleaneryError):
            workspace.scrape(url, name="works", relearn=relearn)
    assert workspace.dataset("works")["id"] == good.dataset_id
    serve_listing(site, size=8)
    assert (workspace.run("works").items, workspace.source("works")["version"]) == (32, 1)


def test_a_trial_does_not_learn_a_notice_either(site, workspace):
    url = serve_listing(site, size=8)
    workspace.scrape(url, name="works")
    workspace.schedule("works", "@daily")
    site.pages[path_of(1)] = links("Tovuti iko kwenye matengenezo", 8, "sw")
    with pytest.raises(GleaneryError, match="does not show the listing"):
        workspace.scrape(url, name="works", pages=1)


def test_a_redesign_with_new_items_is_learned(site, workspace):
    url = serve_listing(site, pages=1, size=8)
    workspace.scrape(url, name="works")
    rows = "".join(
        f'<li><a href="/works/{n}">Study in {"grey " * (n - 49)}</a></li>' for n in range(50, 58)
    )
    site.pages[path_of(1)] = page(f"<ol>{rows}</ol>")
    assert workspace.scrape(url, name="works").items == 8


@pytest.mark.parametrize("words", ["No results found.", "Keine Ergebnisse gefunden."])
def test_no_results_is_a_complete_run_that_forgets_nothing(site, workspace, words):
    url = serve_listing(site)
    workspace.scrape(url, name="works")
    workspace.update_recipe("works", keep=1)
    site.pages[path_of(1)] = page(f"<p>{words}</p>")
    run = workspace.run("works")
    assert (run.complete, run.items, run.repairs) == (True, 0, [])
    assert [one["stats"]["total_items"] for one in workspace.datasets("works")] == [0, 20]
    site.pages[path_of(1)] = page(cards(1, 9).replace('"price"', '"cost"'))
    for number in (2, 3, 4):
        del site.pages[path_of(number)]
    assert "price" in workspace.run("works").repairs[0]
