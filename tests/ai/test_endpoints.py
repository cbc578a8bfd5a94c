import subprocess
import sys
from typing import get_args

import pytest

from gleanery.ai.endpoints import CURRENT_SONNET, resolve_endpoint
from gleanery.core.errors import MissingPartError, UsageError
from gleanery.core.settings import load_settings
from gleanery.jobs.ai_models import check_chosen_model


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-SECRET")
    monkeypatch.setenv("OPENAI_API_KEY", "o-SECRET\n")


def endpoint(name, **settings):
    return resolve_endpoint(name, load_settings().overridden(**settings))


@pytest.mark.parametrize(
    ("name", "server", "full", "url", "key"),
    [
        ("claude-x", None, "anthropic:claude-x", "https://api.anthropic.com", "a-SECRET"),
        ("gpt-4.1", None, "openai:gpt-4.1", "https://api.openai.com/v1", "o-SECRET"),
        ("ollama:qwen3:8b", None, "ollama:qwen3:8b", "http://localhost:11434/v1", None),
        ("qwen3:8b", "http://box:80", "server:qwen3:8b", "http://box/v1", "own"),
        ("gpt-4.1", "http://box/api/", "server:gpt-4.1", "http://box/api", "own"),
        ("openai:o3", "http://box", "openai:o3", "https://api.openai.com/v1", "o-SECRET"),
    ],
)
def test_a_name_decides_the_server_and_each_key_keeps_to_its_own(name, server, full, url, key):
    found = endpoint(name, model_url=server, model_key="own")
    assert (found.name, found.url, found.key) == (full, url, key)
    assert endpoint(full, model_url=server, model_key="own") == found


def test_a_key_alone_chooses_no_model():
    assert load_settings().model is None


def test_the_retired_sonnet_means_the_newest_that_the_sdk_lists():
    from anthropic.types import Model

    name, (notice,) = check_chosen_model(load_settings().overridden(model="claude-sonnet-4"))
    assert name == f"anthropic:{CURRENT_SONNET}" and "retired" in notice
    listed = get_args(get_args(Model)[0])
    assert max(name for name in listed if "sonnet" in name) == CURRENT_SONNET
    assert check_chosen_model(load_settings().overridden(model="claude-sonnet-4-6"))[1] == []


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("llama3", {}, "Write anthropic:llama3, openai:llama3 or ollama:llama3"),
        ("gpt-oss:20b", {}, "not clear who serves"),
        ("", {}, "A model's name is like"),
        ("openai:", {}, "A model's name is like"),
        ("http://localhost:8080/v1", {}, "address goes in GLEANERY_MODEL_URL"),
        ("sk-SECRET", {}, "looks like a key"),
        ("server:x", {}, "needs its server's address"),
        ("x", {"model_url": "localhost:8080"}, "http or https URL"),
        ("x", {"model_url": "http://me:SECRET@box/v1"}, "no password"),
        ("x", {"model_url": "http://box", "model_key": "SECRET “key”"}, "that no key has"),
    ],
)
def test_a_wrong_choice_is_named_without_its_secret(name, settings, message):
    with pytest.raises(UsageError, match=message) as caught:
        endpoint(name, **settings)
    assert "SECRET" not in str(caught.value)


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(UsageError, match="needs a key in ANTHROPIC_API_KEY"):
        endpoint("claude-x")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    with pytest.raises(MissingPartError, match="'llm' extra"):
        endpoint("claude-x")


def test_checking_a_model_imports_no_sdk():
    code = """
import sys
from gleanery.core.settings import Settings
from gleanery.jobs.ai_models import check_chosen_model
check_chosen_model(Settings(model="claude-x"))
assert not {"pydantic_ai", "anthropic", "openai", "genai_prices"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
