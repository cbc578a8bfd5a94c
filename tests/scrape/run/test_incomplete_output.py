"""An incomplete run never replaces a file."""

import json
from pathlib import Path

import pytest
from support.catalogue import path_of, serve_listing
from support.site import Reply


def lines(name):
    return len(Path(name).read_text().splitlines())


@pytest.fixture
def broken(site, workspace):
    """A listing of 20 rows, all in works.jsonl, whose third page now fails."""
    url = serve_listing(site)
    workspace.scrape(url, name="works", output="works.jsonl")
    site.pages[path_of(3)] = Reply("", 500)
    return url


@pytest.mark.parametrize("verb", ["scrape", "run"])
def test_the_rows_go_beside_the_file(broken, cli, verb):
    done = cli(verb, broken if verb == "scrape" else "works", "-o", "works.jsonl", "--json")
    assert (done.returncode, lines("works.jsonl")) == (3, 20)
    outcome = json.loads(done.stdout)
    assert Path(outcome["output"]).name == "works.incomplete.jsonl"
    assert lines(outcome["output"]) == outcome["items"] < 20


def test_a_worker_writes_beside_the_file_too(broken, workspace, cli):
    job = workspace.run("works", output="works.jsonl", background=True).job_id
    cli("worker", "--until-idle")
    run = workspace.wait(job)
    assert (lines("works.jsonl"), lines("works.incomplete.jsonl")) == (20, run.items)


def test_with_no_file_there_the_rows_take_its_name(broken, workspace):
    run = workspace.run("works", output="new.jsonl")
    assert (Path(run.output).name, lines("new.jsonl")) == ("new.jsonl", run.items)


def test_an_export_of_an_incomplete_dataset_replaces_no_file(broken, workspace, cli):
    run = workspace.run("works")
    done = cli("export", run.dataset_id, "-o", "works.jsonl", "--json")
    assert (done.returncode, lines("works.jsonl")) == (3, 20)
    assert lines(json.loads(done.stdout)["output"]) == run.items


def test_failures_never_push_out_the_only_good_dataset(broken, workspace):
    workspace.update_recipe("works", keep=1)
    for _ in range(3):
        assert not workspace.run("works").complete
    assert len(list(workspace.rows("works"))) == 20
