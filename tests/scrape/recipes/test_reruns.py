import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from support.catalogue import card, cards, page, path_of, serve_listing, titles
from support.item_pages import MEDIA, serve_artworks
from support.providers import MODELS
from support.redesigns import publish, table, true_rows
from support.scripted import serve_scripted
from support.site import Reply

from gleanery import GleaneryError, NotFoundError, UsageError, Workspace
from gleanery.scrape.learning import analyser
from gleanery.store.schema import jobs


def listed(workspace, name="works"):
    return [row["title"] for row in workspace.rows(name)]


def test_a_run_fetches_each_page_once_and_analyses_nothing(site, each_workspace, monkeypatch):
    workspace = each_workspace
    first = workspace.scrape(publish(site, range(1, 13), size=5), name="works")
    publish(site, range(3, 17), size=5)
    site.requests.clear()
    monkeypatch.setattr(analyser.ListingAnalyser, "run", lambda self: pytest.fail("recon ran"))
    run = workspace.run("works")
    assert (run.complete, run.warnings, run.repairs) == (True, [], [])
    assert site.paths == [path_of(n) for n in (1, 2, 3)]
    assert list(workspace.rows("works")) == true_rows(site, range(3, 17))
    assert listed(workspace, first.dataset_id) == titles(12)
    recipe = workspace.recipe("works")
    assert (recipe["source_version"], recipe["datasets"]["total_runs"]) == (1, 2)


def test_a_run_keeps_the_limits_fields_and_cookies_of_its_scrape(site, workspace):
    options = {"items": 7, "fields": "price,title", "cookies": {"a": "1", "b": "2"}}
    workspace.scrape(serve_listing(site), name="works", **options)
    run = workspace.run("works", cookies={"b": "3"})
    assert (run.items, list(next(workspace.rows("works")))) == (7, ["price", "title"])
    workspace.run("works")
    assert site.requests[-1].headers["Cookie"] == "a=1; b=3"


def test_a_column_keeps_its_type_from_run_to_run(site, workspace):
    workspace.scrape(publish(site, range(1, 9), lambda n: card(n, artist=f"A{n}x")), name="works")
    publish(
        site, range(1, 9), lambda n: card(n, artist=f"A{n}x", price="$1 to $9" if n < 3 else "$5")
    )
    run = workspace.run("works")
    assert [row["price"] for row in workspace.rows("works")][:3] == [None, None, 5]
    assert run.complete and "did not read as one number" in " ".join(run.warnings)


def test_a_scripted_listing_runs_again_in_the_browser(site, workspace, chromium):
    workspace.scrape(serve_scripted(site, "button"), name="works")
    run = workspace.run("works")
    assert (run.complete, run.warnings, listed(workspace)) == (True, [], titles(36))


def test_a_saved_file_runs_again_with_its_base_url(site, workspace, tmp_path):
    publish(site, range(1, 7))
    (tmp_path / "a.html").write_text(site.pages["/list"])
    workspace.scrape("a.html", name="works", base_url=site.url)
    assert workspace.run("works").complete
    assert list(workspace.rows("works")) == true_rows(site, range(1, 7))


def test_a_failed_run_is_on_record_and_leaves_the_last_good_dataset_active(site, workspace):
    good = workspace.scrape(serve_listing(site), name="works")
    site.pages[path_of(3)] = Reply("", 500)
    assert workspace.run("works").stop_reason == "page_failed"
    site.pages[path_of(1)] = Reply("", 503)
    with pytest.raises(GleaneryError, match="503"):
        workspace.run("works")
    datasets = workspace.recipe("works")["datasets"]
    assert (datasets["active_id"], datasets["last_run"]["status"]) == (good.dataset_id, "failed")
    assert listed(workspace) == titles(20)


def test_an_unchanged_page_is_not_sent_again(site, each_workspace):
    url = publish(site, range(1, 11), size=5)
    for path, html in list(site.pages.items()):
        site.pages[path] = lambda request, html=html: (
            Reply(status=304)
            if "If-None-Match" in request.headers
            else Reply(html, 200, {"ETag": '"1"'})
        )
    each_workspace.scrape(url, name="works")
    for _ in range(2):
        run = each_workspace.run("works")
        assert (run.unchanged_pages, listed(each_workspace)) == (2, titles(10))


def test_appending_keeps_earlier_rows_and_updates_those_seen_again(site, each_workspace):
    workspace = each_workspace
    workspace.scrape(publish(site, range(1, 7)), name="works", raw=True)
    publish(site, range(4, 10), lambda n: card(n, **{"price": "$1.00"} if n == 5 else {}))
    run = workspace.run("works", append=True)
    rows = list(workspace.rows("works"))
    assert (run.items, run.earlier_items, listed(workspace)) == (9, 3, titles(9))
    assert rows[4]["price"] == 1 and titles(1)[0] in rows[0]["raw_html"]
    assert workspace.dataset("works")["stats"]["total_items"] == 9
    assert workspace.run("works").items == 6


def test_a_recipe_that_appends_loses_no_row_to_pruning_or_a_failed_run(site, workspace):
    workspace.scrape(publish(site, range(1, 7), size=3), name="works")
    workspace.update_recipe("works", append=True, keep=1)
    publish(site, range(20, 26), size=3)
    site.pages[path_of(2)] = Reply("", 500)
    assert not workspace.run("works").complete
    for start in (5, 9):
        publish(site, range(start, start + 6), size=3)
        workspace.run("works")
    assert (listed(workspace), len(workspace.datasets("works"))) == (titles(14), 1)


def test_rows_of_another_type_are_not_appended(site, workspace):
    url = publish(site, range(1, 7))
    good = workspace.scrape(url, name="works")
    workspace.update_recipe("works", append=True)
    run = workspace.scrape(url, name="works", types={"price": "string"})
    assert run.stop_reason == "append_failed" and "price" in run.warnings[0]
    assert workspace.dataset("works")["id"] == good.dataset_id


def test_only_the_last_datasets_are_kept_and_failures_push_out_no_good_one(site, each_workspace):
    workspace, url = each_workspace, serve_listing(site, pages=2)
    good = [workspace.scrape(url, name="works").dataset_id]
    good += [workspace.run("works").dataset_id for _ in range(2)]
    workspace.update_recipe("works", keep=2)
    site.pages[path_of(2)] = Reply("", 500)
    bad = [workspace.run("works").dataset_id for _ in range(3)]
    assert [one["id"] for one in workspace.datasets("works")] == (good[1:] + bad[1:])[::-1]
    assert workspace.update_recipe("works", keep="all")["retention"]["keep"] is None


@pytest.mark.parametrize("status", ["paused", "archived"])
def test_a_recipe_that_is_put_aside_does_not_run_but_keeps_its_rows(site, workspace, status):
    workspace.scrape(serve_listing(site, pages=1), name="works")
    workspace.update_recipe("works", status=status)
    with pytest.raises(GleaneryError, match=f"is {status}"):
        workspace.run("works")
    assert listed(workspace) == titles(5)
    workspace.update_recipe("works", status="active")
    assert workspace.run("works").complete


@pytest.mark.parametrize(
    "wrong", [{"status": "gone"}, {"keep": 0}, {"keep": "some"}, {"keep": True}, {"append": "no"}]
)
def test_a_wrong_setting_of_a_recipe_is_refused(site, workspace, wrong):
    workspace.scrape(serve_listing(site, pages=1), name="works")
    with pytest.raises(UsageError):
        workspace.update_recipe("works", **wrong)


def test_deleting_a_recipe_deletes_its_datasets_and_no_others(site, each_workspace):
    workspace, url = each_workspace, serve_listing(site, pages=1)
    workspace.scrape(url, name="works")
    workspace.scrape(url, name="other")
    workspace.run("works")
    assert workspace.delete_recipe("works") == 2
    with pytest.raises(NotFoundError):
        workspace.run("works")
    assert [one["recipe_name"] for one in workspace.datasets()] == ["other"]
    assert workspace.run("other").complete


def test_a_running_recipe_cannot_be_deleted(site, workspace):
    workspace.scrape(serve_listing(site, pages=2), name="works")
    second, refusals = site.pages[path_of(2)], []

    def delete_meanwhile(request):
        with Workspace.open() as other, pytest.raises(GleaneryError, match="running") as refusal:
            other.delete_recipe("works")
        refusals.append(refusal)
        return second

    site.pages[path_of(2)] = delete_meanwhile
    assert workspace.run("works").complete and refusals


def test_an_interrupted_run_resumes_and_one_of_a_deleted_recipe_does_not(site, workspace):
    def interrupt(progress):
        raise KeyboardInterrupt

    for name in ("works", "doomed"):
        workspace.scrape(serve_listing(site), name=name)
        with pytest.raises(KeyboardInterrupt):
            workspace.run(name, on_progress=interrupt)
    workspace.delete_recipe("doomed")
    (run,) = workspace.resume()
    assert (run.recipe_name, run.complete, listed(workspace)) == ("works", True, titles(20))


def test_scrapes_of_one_host_at_once_each_get_a_recipe(site, location):
    count = 6
    together = threading.Barrier(count)
    site.fallback = lambda request: (together.wait(60), page(cards(1, 5)))[1]
    site.pages["/robots.txt"] = ""
    urls = [f"{site.url}/list?kind={kind}" for kind in "abcdef"]
    with Workspace.open(location) as workspace, ThreadPoolExecutor(count) as threads:
        assert all(run.complete for run in threads.map(workspace.scrape, urls))
        assert sorted(recipe["base_url"] for recipe in workspace.recipes()) == urls


def test_two_runs_at_once_both_finish_and_one_is_active(site, location):
    with Workspace.open(location) as workspace:
        workspace.scrape(serve_listing(site), name="works")
        runs = []
        threads = [
            threading.Thread(target=lambda: runs.append(workspace.run("works"))) for _ in "ab"
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert [run.complete for run in runs] == [True, True]
        assert workspace.dataset("works")["id"] == max(run.dataset_id for run in runs)


def test_details_are_added_on_each_run_and_a_dead_page_loses_no_row(site, each_workspace):
    workspace, url = each_workspace, serve_listing(site, pages=2, size=6)
    serve_artworks(site, 12)
    workspace.scrape(url, name="works", details=True)
    columns = workspace.dataset("works")["schema"]["fields"]
    site.pages["/works/3"] = Reply("", 404)
    run = workspace.run("works")
    rows = list(workspace.rows("works"))
    assert (run.complete, run.items, run.detail_pages, run.detail_errors) == (True, 12, 11, 1)
    assert "1 of 12 detail pages failed" in run.warnings[0] and "404" in rows[2]["detail_error"]
    assert rows[0]["medium"] in MEDIA and titles(1)[0] in rows[0]["detail_markdown"]
    dataset = workspace.dataset("works")
    assert (dataset["schema"]["fields"], dataset["stats"]["errors"]) == (columns, 1)
    assert workspace.changes("works")["changed"] == []


def test_a_run_whose_every_detail_page_is_dead_is_incomplete(site, scrape):
    run, rows = scrape(serve_listing(site, pages=1), details=True)
    assert (run.stop_reason, len(rows)) == ("details_failed", 5)


def test_fields_may_name_the_detail_pages_columns(site, workspace):
    url = serve_listing(site, pages=1)
    serve_artworks(site, 5)
    workspace.scrape(url, name="works", details=True, fields="title,medium")
    workspace.run("works")
    assert list(next(workspace.rows("works"))) == ["title", "medium", "detail_error"]
    with pytest.raises(UsageError, match=r"'mediun'.*medium"):
        workspace.scrape(url, details=True, fields="title,mediun")


def test_a_prompt_shapes_the_recipe_and_its_runs_call_no_model(site, cli, provider, monkeypatch):
    wanted = [{"words": name, "name": name} for name in ("price", "title")]
    provider.advises(wish={"fields": wanted, "pages": 2})
    monkeypatch.setenv("GLEANERY_MODEL", MODELS["anthropic"])
    prompt = "price and title, first 2 pages"
    done = cli("scrape", serve_listing(site), "--name", "works", "--prompt", prompt)
    assert done.returncode == 0 and "The model: 3 calls" in done.stderr
    calls = len(provider.calls)
    rows = [json.loads(line) for line in cli("run", "works").stdout.splitlines()]
    assert (len(rows), list(rows[0]), len(provider.calls)) == (10, ["price", "title"], calls)
    source = json.loads(cli("sources", "show", "works", "--json").stdout)
    assert source["pagination"]["ai_analysis"]["model_used"] == MODELS["anthropic"]
    assert json.loads(cli("usage", "--json").stdout)["calls"] == calls


def test_keys_in_the_environment_spend_nothing(site, provider, workspace):
    url = serve_listing(site, pages=1)
    run = workspace.scrape(url)
    assert workspace.source(run.source_id)["pagination"]["ai_analysis"]["model_used"] is None
    with pytest.raises(UsageError, match="`model`"):
        workspace.scrape(url, prompt="title")
    assert provider.calls == []


def test_the_model_of_the_settings_can_be_turned_off(site, provider, monkeypatch):
    monkeypatch.setenv("GLEANERY_MODEL", MODELS["openai"])
    with Workspace.open() as workspace:
        assert workspace.scrape(serve_listing(site, pages=1), model="none").complete
    assert provider.calls == []


def test_a_selector_for_ages_outlasts_their_unit(site, workspace):
    def story(unit):
        line = "<p><span>{} points</span> <span>{} {} ago</span> <span>{} comments</span></p>"
        return lambda n: (
            f"<div><h3>{titles(1, n)[0]}</h3>{line.format(n * 7, n + 1, unit, n)}</div>"
        )

    workspace.scrape(publish(site, range(1, 9), story("hours")), name="works")
    publish(site, range(1, 9), story("days"))
    run = workspace.run("works")
    assert (run.complete, run.warnings) == (True, [])
    assert all(row["date"] for row in workspace.rows("works"))


def test_appended_readings_of_other_days_pile_up(site, workspace):
    def readings(day, shift=0):
        rows = [(name, f"2025-03-1{day}", n * 3 + shift) for n, name in enumerate(titles(4))]
        return table(site, ["Station", "Day", "Rain"], rows)

    workspace.scrape(readings(3), name="rain")
    workspace.update_recipe("rain", append=True)
    for day, shift, total in ((4, 0, 8), (5, 0, 12), (5, 1, 12)):
        readings(day, shift)
        assert workspace.run("rain").items == total
    assert len(workspace.changes("rain")["changed"]) == 4


def test_a_finished_job_keeps_no_rows_and_goes_with_its_recipe(site, each_workspace, database):
    each_workspace.scrape(serve_listing(site), name="works", cookies={"id": "s3cret"})
    each_workspace.run("works")

    def stored_jobs():
        with database.read() as connection:
            return str([tuple(job) for job in connection.execute(jobs.select())])

    assert "s3cret" in stored_jobs() and titles(1)[0] not in stored_jobs()
    each_workspace.delete_recipe("works")
    assert stored_jobs() == "[]"


def test_a_key_may_be_several_fields_and_says_what_it_drops(site, workspace):
    rows = [(name, f"2025-03-1{day}", day) for name in titles(3) for day in (3, 4, 4)]
    url = table(site, ["Station", "Day", "Rain"], rows)
    run = workspace.scrape(url, name="rain", key=["title", "day"])
    assert run.items == 6 and "3 rows with the same title and day" in run.warnings[0]
    assert 'key = ["title", "day"]' in workspace.export_recipe("rain", "rain.toml")
    assert workspace.run("rain.toml").items == 6
    assert workspace.changes("rain")["key"] == ["title", "day"]


def test_an_appended_row_keeps_its_details_when_its_page_dies(site, each_workspace):
    workspace, url = each_workspace, serve_listing(site, pages=1)
    serve_artworks(site, 5)
    workspace.scrape(url, name="works", details=True)
    before = next(workspace.rows("works"))
    site.pages["/works/1"] = Reply("", 404)
    assert workspace.run("works", append=True).complete
    after = next(workspace.rows("works"))
    assert "404" in after["detail_error"] and after | {"detail_error": None} == before
    assert "1 row were not compared" in workspace.changes("works")["warnings"][0]
    site.pages |= {f"/works/{n}": Reply("", 503) for n in (2, 3)}
    assert workspace.run("works").stop_reason == "details_failed"


def test_an_incomplete_run_does_not_replace_an_appended_file(site, workspace, tmp_path):
    workspace.scrape(serve_listing(site), name="works")
    workspace.run("works", output="all.csv", append=True)
    whole = (tmp_path / "all.csv").read_text()
    site.pages[path_of(2)] = Reply("", 500)
    run = workspace.run("works", output="all.csv", append=True)
    assert run.output.endswith("all.incomplete.csv") and (tmp_path / "all.csv").read_text() == whole
    assert "left as it was" in run.warnings[-1]
    changes = workspace.changes("works")
    assert "latest run is incomplete" in changes["warnings"][0]
    assert [notice["message"] for notice in changes["notices"]] == changes["warnings"]


def test_a_cancelled_run_replaces_no_file(site, workspace, tmp_path):
    def cancel(progress):
        if progress.items and not cancelled:
            cancelled.append(workspace.cancel(workspace.jobs()[0]["id"]))

    workspace.scrape(serve_listing(site), name="works", output="all.csv")
    whole = (tmp_path / "all.csv").read_text()
    site.pages[path_of(3)], cancelled = site.hang, []
    run = workspace.run("works", output="all.csv", on_progress=cancel)
    assert run.output.endswith("all.incomplete.csv") and (tmp_path / "all.csv").read_text() == whole
    assert "left as it was" in run.warnings[-1]
    assert workspace.job_log(run.job_id)[-1]["message"] == "Cancelled."


def test_a_saved_page_is_not_replaced_by_its_own_rows(workspace, tmp_path):
    saved = tmp_path / "works.html"
    saved.write_text(html := page(cards(1, 5)))
    workspace.scrape("works.html", name="works")
    for again in (partial(workspace.scrape, saved), partial(workspace.run, "works")):
        with pytest.raises(UsageError, match="is the file being read"):
            again(output="./works.html", format="csv")
    assert saved.read_text() == html


def test_scraping_a_recipes_name_points_to_run(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    with pytest.raises(UsageError, match="works is a recipe, not a URL"):
        workspace.scrape("works", proxy=site.url)


def test_running_a_url_points_to_scrape(site, workspace):
    with pytest.raises(NotFoundError, match="To scrape a URL, use `scrape`"):
        workspace.run(site.url)


def test_a_resumed_run_overwrites_no_newer_output(site, each_workspace, tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    workspace = each_workspace
    workspace.scrape(publish(site, range(1, 9), size=4), name="works")
    for output in ("same.csv", "own.csv"):
        with pytest.raises(KeyboardInterrupt):
            workspace.run("works", output=output, on_progress=interrupt)
    workspace.run("works", output="same.csv")
    assert [run.output for run in workspace.resume()] == [None, str(tmp_path / "own.csv")]


def test_relearning_keeps_the_recipes_options_and_a_runs_pace_does_not_stay(site, workspace):
    workspace.scrape(serve_listing(site), name="works", pages=2, cookies={"id": "1"})
    serve_listing(site, card=lambda n: card(n, artist=""))
    assert not workspace.run("works").complete
    run = workspace.run("works", relearn=True, attempts=1)
    assert (run.complete, run.items, site.requests[-1].headers["Cookie"]) == (True, 10, "id=1")
    assert workspace.recipe("works")["execution"]["retry"]["max_attempts"] == 3
    site.pages[path_of(2)], site.requests[:] = Reply("", 500), []
    workspace.run("works", attempts=1)
    assert site.paths.count(path_of(2)) == 1


def test_a_model_that_failed_is_asked_again_by_the_next_scrape(site, provider, workspace):
    url = serve_listing(site, pages=1)
    assert "without the model" in workspace.scrape(url, model=MODELS["server"]).warnings[0]
    provider.advises()
    run = workspace.scrape(url, model=MODELS["server"])
    assert workspace.source(run.source_id)["pagination"]["ai_analysis"]["model_used"]


def test_a_key_in_the_url_is_kept_out_of_messages(site, cli):
    publish(site, range(1, 7))
    site.pages["/list?token=s3cret"] = site.pages["/list"]
    cli("scrape", f"{site.url}/list?token=s3cret", "--name", "works")
    del site.pages["/list?token=s3cret"]
    said = [
        cli(*command) for command in (["run", "works"], ["recipes"], ["recipes", "show", "works"])
    ]
    assert all(
        "token=" in text and "s3cret" not in text for text in (d.stdout + d.stderr for d in said)
    )
