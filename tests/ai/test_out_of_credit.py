import json

import pytest
from pydantic import BaseModel
from support.embedding_service import EmbeddingService, answer, failure
from support.hubs import BEES, ON_BEES, hub
from support.providers import MODELS, Fails
from support.venue import marked, page

from gleanery import Workspace, score_links
from gleanery.core.errors import ModelBusyError, ModelCreditError, ModelError

NO_QUOTA = Fails(429, "insufficient_quota", "You exceeded your current quota.")
SPENT = "credit or quota is used up"


class Colour(BaseModel):
    name: str


def ask(model):
    return model.ask("test", "Name the colour.", "A red kite.", Colour)


@pytest.mark.parametrize(
    ("api", "refusal"),
    [
        ("anthropic", Fails(400, "invalid_request_error", "Your credit balance is too low.")),
        ("anthropic", Fails(400, message="You have reached your specified API usage limits.")),
        ("anthropic", Fails(402, "billing_error")),
        ("openai", NO_QUOTA),
        ("openai", Fails(400, "billing_hard_limit_reached")),
        ("server", Fails(402)),
        ("server", Fails(429, "exceeded_current_quota_error")),
        ("server", Fails(400, "budget_exceeded")),
        ("server", Fails(429, "1113", "余额不足或无可用资源包")),
        ("server", answer({"error": "Your team has used all available credits."}, 403)),
        ("server", answer([{"error": {"message": "Your credits are depleted."}}], 429)),
        ("server", answer({"error": {"code": 402, "message": "Top up."}}, 200)),
    ],
)
def test_an_empty_account_is_named_and_not_tried_again(api, refusal, provider, open_model):
    provider.answers(refusal)
    with pytest.raises(ModelCreditError, match=SPENT):
        ask(open_model(MODELS[api]))
    assert len(provider.calls) == 1


@pytest.mark.parametrize(
    ("refusal", "error"),
    [
        (Fails(429, message="Quota exceeded for this minute. See billing."), ModelBusyError),
        (answer({"error": {"message": "Odd.", "input": "insufficient funds"}}, 400), ModelError),
    ],
)
def test_a_rate_limit_or_a_quoted_page_is_no_empty_account(refusal, error, provider, open_model):
    provider.answers(refusal)
    with pytest.raises(ModelError) as caught:
        ask(open_model(MODELS["server"]))
    assert caught.type is error


@pytest.mark.parametrize("phase", ["collect", "classify"])
def test_collecting_ends_and_leaves_the_rest_for_the_next_run(phase, provider, site, workspace):
    site.fallback = hub(*ON_BEES)
    provider.answers(NO_QUOTA)
    workspace.add([f"{site.url}/{n}" for n in range(9)], phase=phase)
    run = getattr(workspace, phase)(model=MODELS["openai"], workers=1)
    assert (run.complete, run.errors, run.waiting, len(provider.calls)) == (False, 0, 9, 1)
    assert SPENT in run.warnings[0]


def test_a_crawl_asks_no_more_and_keeps_its_pages(provider, site, workspace):
    site.pages = {"/": page("Home", "", *(f"/{n}" for n in range(12)))}
    site.pages |= {f"/{n}": marked(f"Act {n}") for n in range(12)}
    provider.answers(NO_QUOTA)
    crawl = workspace.crawl(site.url, model=MODELS["openai"], type="events", sitemaps=False)
    assert (crawl.complete, crawl.entities) == (False, {"events": 12})
    assert len(provider.calls) <= 4 and SPENT in crawl.warnings[0]
    provider.answers({"events": []})
    assert workspace.retry_crawl("latest").complete


def test_a_scrape_fails_with_no_prompt_too(provider, site, workspace):
    site.pages["/"] = hub(*ON_BEES)
    provider.answers(NO_QUOTA)
    with pytest.raises(ModelCreditError, match=SPENT):
        workspace.scrape(site.url, model=MODELS["openai"])


@pytest.fixture
def service(provider, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "openai:text-embedding-3-small")
    service = EmbeddingService(provider)
    service.script = [failure(429, code="insufficient_quota")] * 50
    return service


def test_links_are_not_scored_by_words_for_want_of_credit(service, site):
    with pytest.raises(ModelCreditError):
        score_links([{"text": "Hives"}], BEES)
    site.fallback = hub(*ON_BEES)
    with Workspace.open() as workspace:
        workspace.add(site.url)
        run = workspace.collect(topic=BEES)
        assert (run.complete, run.waiting, SPENT in run.warnings[0]) == (False, 1, True)
        service.script = []
        assert workspace.collect().links == len(ON_BEES)


def test_comparing_ends_and_can_be_done_later(service, cli, tmp_path):
    artists = [{"name": "Ada Reyl"}, {"name": "Ada  Reyl."}, {"name": "Bo Lund"}]
    (tmp_path / "artists.json").write_text(json.dumps(artists))
    assert cli("import", tmp_path / "artists.json", "--as", "artists").returncode == 0
    assert cli("review", "approve", "--all").returncode == 0
    failed = cli("similarity")
    assert (failed.returncode, SPENT in " ".join(failed.stderr.split())) == (1, True)
    service.script = []
    assert cli("similarity").returncode == 0
