"""Which embedder the settings mean."""

import hashlib
import re
import threading
from dataclasses import replace
from pathlib import Path

from gleanery.ai.embedding.embedder import Embedder, EmbedderError
from gleanery.ai.embedding.local import default_embedder, folder_embedder
from gleanery.ai.embedding.service import ServiceEmbedder
from gleanery.ai.endpoints import Endpoint, endpoint_of
from gleanery.ai.meter import Accounts, Meter, passing_accounts
from gleanery.core.errors import MissingPartError, UsageError
from gleanery.core.settings import Settings

_SERVICES = ("openai:", "server:", "ollama:")


def open_embedder(
    settings: Settings, *, accounts: Accounts | None = None, stop: threading.Event | None = None
) -> Embedder | None:
    """None if the user wants none. The caller closes it.

    Without a workspace's `accounts`, the cap and the rate hold for this embedder alone.
    """
    name, stop = settings.embedder.strip(), stop or threading.Event()
    if name.lower() == "none":
        return None
    if name.lower() == "local":
        return default_embedder(stop)
    if name.startswith(_SERVICES):
        endpoint = _endpoint(name, settings)
        meter = Meter(endpoint, settings, accounts or passing_accounts(settings.model_budget), stop)
        return ServiceEmbedder(_space_of(endpoint), endpoint, settings, meter, stop)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        return folder_embedder(Path(name), stop)
    # The name is not repeated, since it may be a key set in the wrong place.
    raise UsageError(
        "The embedder setting must be local, none, openai:NAME, ollama:NAME, server:NAME, "
        "or a folder's path, as ./my-model. A server's address goes in GLEANERY_EMBEDDER_URL."
    )


def _endpoint(name: str, settings: Settings) -> Endpoint:
    """The language model's server, unless the embedder has its own. A key stays with its URL."""
    is_shared = bool(settings.model_url and not settings.embedder_url)
    own = {"model_url": settings.embedder_url, "model_key": settings.embedder_key}

    def reworded(text: str) -> str:
        if is_shared:
            return text
        return re.sub(r"\bmodel_(?=url|key)", "embedder_", text).replace("_MODEL_", "_EMBEDDER_")

    try:
        endpoint = endpoint_of(name, settings if is_shared else settings.model_copy(update=own))
    except UsageError as error:
        raise EmbedderError(f"The embedder cannot be used. {reworded(str(error))}") from error
    except MissingPartError as error:
        lack = MissingPartError.for_extra("llm", "An embedding service")
        raise EmbedderError(str(lack)) from error
    return replace(endpoint, key_source=reworded(endpoint.key_source))


def _space_of(endpoint: Endpoint) -> str:
    """Two servers may mean different models by one name, and llama.cpp ignores the name."""
    if endpoint.api == "openai":
        return endpoint.name
    return f"{endpoint.name}@{hashlib.sha256(endpoint.url.encode()).hexdigest()[:8]}"
