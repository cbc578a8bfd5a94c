"""Turns texts into vectors, by a model on this machine (`local`) or by a `service`."""

import hashlib
import re
import threading
from dataclasses import replace
from pathlib import Path

from gleanery.ai.embedding.embedder import Embedder, EmbedderError
from gleanery.ai.embedding.local import default_embedder, folder_embedder
from gleanery.ai.embedding.service import ServiceEmbedder
from gleanery.ai.endpoints import ModelEndpoint, resolve_endpoint
from gleanery.ai.meter import Accounting, Meter, in_memory_accounting
from gleanery.core.errors import MissingPartError, UsageError
from gleanery.core.settings import Settings

__all__ = ["Embedder", "EmbedderError", "open_embedder"]

_SERVICE_PREFIXES = ("openai:", "server:", "ollama:")


def open_embedder(
    settings: Settings, *, accounting: Accounting | None = None, stop: threading.Event | None = None
) -> Embedder | None:
    """The embedder that the settings name, or None if they say `none`. The caller closes it.

    Without a workspace's `accounting`, the cap and the rate hold for this embedder alone.
    """
    name, stop = settings.embedder.strip(), stop or threading.Event()
    if name.lower() == "none":
        return None
    if name.lower() == "local":
        return default_embedder(stop)
    if name.startswith(_SERVICE_PREFIXES):
        endpoint = _resolve_service(name, settings)
        accounting = accounting or in_memory_accounting(settings.model_budget)
        meter = Meter(endpoint, settings, accounting, stop)
        return ServiceEmbedder(_name_vector_space(endpoint), endpoint, settings, meter, stop)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        return folder_embedder(Path(name), stop)
    # The name is not repeated, since it may be a key set in the wrong place.
    raise UsageError(
        "The embedder setting must be local, none, openai:NAME, ollama:NAME, server:NAME, "
        "or a folder's path, as ./my-model. A server's address goes in GLEANERY_EMBEDDER_URL."
    )


def _resolve_service(name: str, settings: Settings) -> ModelEndpoint:
    """The language model's server, unless the embedder has its own. Keys are not mixed up."""
    is_shared = bool(settings.model_url and not settings.embedder_url)
    own = {"model_url": settings.embedder_url, "model_key": settings.embedder_key}

    def reword(text: str) -> str:
        """Make a message name the embedder's settings in place of the language model's."""
        if is_shared:
            return text
        return re.sub(r"\bmodel_(?=url|key)", "embedder_", text).replace("_MODEL_", "_EMBEDDER_")

    try:
        endpoint = resolve_endpoint(
            name, settings if is_shared else settings.model_copy(update=own)
        )
    except UsageError as error:
        raise EmbedderError(f"The embedder cannot be used. {reword(str(error))}") from error
    except MissingPartError as error:
        missing = MissingPartError.for_extra("llm", "An embedding service")
        raise EmbedderError(str(missing)) from error
    return replace(endpoint, key_source=reword(endpoint.key_source))


def _name_vector_space(endpoint: ModelEndpoint) -> str:
    """Two servers may mean different models by one name, and llama.cpp ignores the name."""
    if endpoint.api == "openai":
        return endpoint.name
    return f"{endpoint.name}@{hashlib.sha256(endpoint.url.encode()).hexdigest()[:8]}"
