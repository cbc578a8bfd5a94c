"""Which server a model's name means, and which key may go there."""

import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Literal

from gleanery.core.errors import MissingPartError, UsageError
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, origin, resolve, split_login

CURRENT_SONNET = "claude-sonnet-5-6"

_RETIRED_SONNET = re.compile(r"claude-sonnet-4(?:-0|-20250514)?")
_NAME = re.compile(r"[\w./][\w.:/@+-]{0,199}", re.ASCII)
_PROVIDER_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_OLLAMA_URL = "http://localhost:11434/v1"
_PACKAGES = ("pydantic_ai", "anthropic", "openai", "genai_prices")


@dataclass(frozen=True)
class ModelEndpoint:
    name: str
    """The model's name with its prefix, as `anthropic:NAME`."""
    api: Literal["anthropic", "openai", "compatible"]
    url: str
    key: str | None = field(repr=False)
    key_source: str
    """The variable or setting that holds the key, for messages."""
    notice: str | None = None

    @property
    def model(self) -> str:
        """The name that the server knows."""
        return self.name.partition(":")[2]

    @property
    def is_local(self) -> bool:
        return origin(self.url).is_loopback


def resolve_endpoint(name: str, settings: Settings) -> ModelEndpoint:
    """Raises if the settings or the installed packages do not allow the model. Nothing is sent."""
    prefix, model = _split_name(name.strip(), settings)
    if not all(map(find_spec, _PACKAGES)):
        raise MissingPartError.for_extra("llm", "A language model")
    if prefix in _PROVIDER_URLS:
        return _provider_endpoint("anthropic" if prefix == "anthropic" else "openai", model)
    source = "the model_key setting"
    if settings.model_url:
        url = _parse_url(settings.model_url, "The model_url setting")
        if url == str(origin(url)):
            url += "/v1"
        key = _parse_key(settings.model_key, source)
        return ModelEndpoint(f"{prefix}:{model}", "compatible", url, key, source)
    if prefix == "ollama":
        return ModelEndpoint(f"ollama:{model}", "compatible", _OLLAMA_URL, None, source)
    raise UsageError(f"The model {name} needs its server's address in GLEANERY_MODEL_URL.")


def _split_name(name: str, settings: Settings) -> tuple[str, str]:
    prefix, colon, model = name.partition(":")
    if not (colon and prefix in (*_PROVIDER_URLS, "ollama", "server")):
        prefix, model = "", name
    if model.startswith("sk-"):
        raise UsageError("The model's name looks like a key. Keys go in the environment.")
    if not _NAME.fullmatch(model) or "://" in model:
        raise UsageError(
            "A model's name is like anthropic:NAME, openai:NAME, ollama:NAME or server:NAME. "
            "A server's address goes in GLEANERY_MODEL_URL."
        )
    if prefix:
        return prefix, model
    # Whoever names a server of their own does not expect pages to go to a provider.
    if settings.model_url:
        return "server", model
    if model.startswith("claude-"):
        return "anthropic", model
    if re.match(r"gpt-(?!oss)|o\d", model):
        return "openai", model
    raise UsageError(
        f"It is not clear who serves the model {name!r}. Write anthropic:{name}, openai:{name} "
        f"or ollama:{name}, or set GLEANERY_MODEL_URL to an OpenAI-compatible server."
    )


def _provider_endpoint(api: Literal["anthropic", "openai"], model: str) -> ModelEndpoint:
    """The key and the URL come from the provider's own variables, as they do in its SDK."""
    notice = None
    if api == "anthropic" and _RETIRED_SONNET.fullmatch(model):
        notice, model = f"{model} is retired, so {CURRENT_SONNET} is used.", CURRENT_SONNET
    key_variable, url_variable = f"{api.upper()}_API_KEY", f"{api.upper()}_BASE_URL"
    key = _parse_key(os.environ.get(key_variable), key_variable)
    if key is None:
        raise UsageError(f"The model {api}:{model} needs a key in {key_variable}.")
    url = _parse_url(os.environ.get(url_variable) or _PROVIDER_URLS[api], url_variable)
    return ModelEndpoint(f"{api}:{model}", api, url, key, key_variable, notice)


def _parse_url(text: str, source: str) -> str:
    """Messages do not repeat the URL, since a wrong one may hold a secret."""
    url = resolve(text.strip(), text.strip())
    if url is None or not is_web(url):
        raise UsageError(f"{source} must be an http or https URL, as http://localhost:8080/v1.")
    if split_login(url)[1] or "?" in url or "#" in url:
        raise UsageError(f"{source} must have no password or query. A key is set apart from it.")
    return url.rstrip("/").removesuffix("/chat/completions")


def _parse_key(text: str | None, source: str) -> str | None:
    key = (text or "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError(f"The key in {source} has a space or a character that no key has.")
    return key or None
