"""A real model. docs/guide/models.md says how to run these. They test plumbing, not accuracy."""

import os
from typing import Literal

import pytest
from pydantic import BaseModel
from support.catalogue import serve_listing, titles

from gleanery.core.errors import ModelTruncatedError
from gleanery.core.settings import load_settings
from gleanery.jobs.ai_models import model_usage

URL = os.environ.get("TEST_MODEL_URL")
NAME = f"server:{os.environ.get('TEST_MODEL', 'local')}"

pytestmark = [
    pytest.mark.skipif(not URL, reason="TEST_MODEL_URL names no server"),
    pytest.mark.timeout(900),
]


class Colour(BaseModel):
    colour: Literal["red", "green", "blue"]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.setenv("GLEANERY_MODEL_URL", URL)
    monkeypatch.setenv("GLEANERY_MODEL_TIMEOUT", "600000")


def ask(model, data="The kite is red."):
    return model.ask("test", "Name the kite's colour.", data, Colour)


def test_it_answers_in_the_form_asked_for_and_is_counted(open_model, sqlite):
    model = open_model(NAME)
    assert ask(model) == ask(model)
    usage = model_usage(sqlite, load_settings(), "local")
    assert (usage["calls"], usage["cached"], usage["cost"]) == (1, 1, None)
    assert usage["input_tokens"] > usage["output_tokens"] > 0


def test_a_reply_that_is_cut_off_is_named(open_model):
    with pytest.raises(ModelTruncatedError):
        ask(open_model(NAME, model_max_tokens=2))


def test_recon_loses_nothing_to_it(site, assist):
    result = assist(serve_listing(site), model=NAME)
    assert [row.cells["title"] for row in result.findings.first.rows] == titles(5)
    kept = {field.name for field in result.structure.plan.fields}
    assert kept >= {"title", "link", "artist", "price", "currency", "date"}
    assert result.structure.pagination.strategy == "next_link"
    assert result.structure.pagination.ai_analysis.model_used == NAME
    print(result.notes, result.warnings)


def test_a_prompt_sets_no_limit_but_its_own(site, assist):
    result = assist(serve_listing(site), "title and price, first 2 pages", model=NAME)
    asked = result.extraction
    assert (asked.item_count, asked.date_range) == (None, None)
    assert asked.page_count == 2 or any("pages" in warning for warning in result.warnings)
    print(result.notes, result.warnings)
