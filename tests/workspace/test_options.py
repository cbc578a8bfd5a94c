"""A verb's options are listed once, and every front end offers them."""

import inspect

import pytest
import typer

from gleanery import Workspace
from gleanery.cli.main import app
from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.core import verb_options
from gleanery.core.options import option_fields
from gleanery.crawl.options import CrawlOptions, ExtractOptions
from gleanery.scrape.options import RunOptions, ScrapeOptions
from gleanery.server.api.collect import ClassifyBody, CollectBody
from gleanery.server.api.crawls import CrawlBody, ExtractBody
from gleanery.server.api.recipes import RunBody, ScrapeBody

VERBS = {
    "scrape": (ScrapeOptions, ScrapeBody),
    "run": (RunOptions, RunBody),
    "crawl": (CrawlOptions, CrawlBody),
    "extract": (ExtractOptions, ExtractBody),
    "collect": (CollectOptions, CollectBody),
    "classify": (ClassifyOptions, ClassifyBody),
}


@pytest.mark.parametrize("verb", VERBS)
def test_every_option_is_an_argument_with_help_and_a_flag(verb):
    method = getattr(Workspace, verb)
    flags = {flag.name for flag in typer.main.get_command(app).commands[verb].params}
    fields = option_fields(VERBS[verb][0])
    assert fields
    for field in fields:
        argument = inspect.signature(method).parameters[field.name]
        assert (argument.kind, argument.default) == (argument.KEYWORD_ONLY, field.default)
        assert f"{field.name}: {field.option.help}" in method.__doc__
        # A password on a command line would show in the list of processes.
        assert (field.name in flags) == (field.name != "password")


@pytest.mark.parametrize("verb", VERBS)
def test_a_server_takes_no_file_proxy_or_model_from_its_callers(verb):
    options, body = VERBS[verb]
    local = {"output", "format", "base_url", "proxy", "model", "background", "on_progress"}
    assert not local & body.model_fields.keys()
    assert {field.name for field in option_fields(options)} - local <= body.model_fields.keys()


@pytest.mark.parametrize(
    ("model", "verbs"),
    [
        (verb_options.RowQueryOptions, "items export golden_records export_golden"),
        (verb_options.PublishOptions, "create_publication"),
        (verb_options.SearchOptions, "search"),
        (verb_options.ChangeOptions, "changes stream_changes"),
        (verb_options.SheetOptions, "import_file"),
        (verb_options.ImportOptions, "import_file import_dataset"),
        (verb_options.EntityFilterOptions, "entities approve reject"),
        (verb_options.RuleOptions, "add_review_rule"),
        (verb_options.PairOptions, "pairs"),
        (verb_options.MergeOptions, "merge_above"),
    ],
)
def test_a_command_and_a_route_have_the_defaults_of_their_method(model, verbs):
    for verb in verbs.split():
        arguments = inspect.signature(getattr(Workspace, verb)).parameters
        for field in option_fields(model):
            assert arguments[field.name].default == field.default, (verb, field.name)


def test_a_misspelt_argument_is_named_and_starts_no_job(workspace, site):
    with pytest.raises(TypeError, match=r"scrape\(\) has no argument 'pagse'.*pages"):
        workspace.scrape(site.url, pagse=2)
    assert workspace.jobs() == []


def test_the_target_of_a_verb_can_be_passed_by_name(workspace, site):
    queued = workspace.crawl(url=site.url, background=True)
    assert workspace.job(queued.job_id)["kind"] == "crawl"
