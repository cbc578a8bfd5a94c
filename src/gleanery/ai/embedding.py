"""Turns texts into unit vectors, by an ONNX model on this machine or by a service.

The libraries for either are slow to import, so each is imported when it is first needed.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import platformdirs

from gleanery.ai.endpoints import ModelEndpoint, resolve_endpoint
from gleanery.ai.meter import Accounting, Meter, in_memory_accounting
from gleanery.core import loop
from gleanery.core.errors import (
    GleaneryError,
    MissingPartError,
    ModelCreditError,
    ModelError,
    StopRequested,
    UsageError,
)
from gleanery.core.paths import expand_path
from gleanery.core.protocols import Bill
from gleanery.core.settings import Settings
from gleanery.core.text import clean, storable
from gleanery.core.urls import origin

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[np.float32]"

_BLANK = "-"  # services refuse an empty text
_LONG_TEXTS_IN_BATCH = 32

_SERVICE_PREFIXES = ("openai:", "server:", "ollama:")

_FRAMING_TOKENS = 2

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# Stored vectors go by the model's name, so another revision would need another name.
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "onnx/model_quantized.onnx",
)
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_MAX_THREADS = 8

_registry_lock = threading.Lock()


class EmbedderError(GleaneryError):
    """The embedding model cannot be had, or gave no usable vectors."""


class Embedder(ABC):
    """Embeds each distinct text once, in batches. Nothing is loaded or sent before the first."""

    def __init__(
        self, name: str, stop: threading.Event, *, max_text_bytes: int, max_batch_texts: int
    ) -> None:
        self.name = name
        """Names the vector space: vectors may be compared only if it is the same."""
        self._stop = stop
        self._max_text_bytes = max_text_bytes
        self._max_batch_texts = max_batch_texts

    def embed(self, texts: Sequence[str]) -> Matrix:
        """A row for each text. Only the start of a long text counts."""
        found: dict[str, Matrix] = {}
        for batch, matrix in self.batches(texts):
            found.update(zip(batch, matrix, strict=True))
        return stack_vectors([found[text] for text in texts], self.name)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Matrix]]:
        """Yield the distinct texts, shortest first, with their rows. Each batch is brief work."""
        import numpy as np

        for batch, truncated in self._split_batches(sorted(dict.fromkeys(texts), key=len)):
            if self._stop.is_set():
                raise StopRequested
            matrix = self._embed_batch(truncated)
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
            if not (np.isfinite(lengths) & (lengths > 0)).all():
                raise EmbedderError(f"The embedder {self.name} gave a vector with no direction.")
            yield batch, (matrix / lengths).astype(np.float32)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _embed_batch(self, texts: list[str]) -> Matrix: ...

    def _split_batches(self, texts: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Yield each batch as given, and truncated. A limit in bytes also limits the tokens."""
        batch: list[str] = []
        truncated: list[str] = []
        size, max_batch_bytes = 0, _LONG_TEXTS_IN_BATCH * self._max_text_bytes
        for text in texts:
            start = storable(text).strip().encode(errors="ignore")[: self._max_text_bytes]
            cut = start.decode(errors="ignore") or _BLANK
            if len(batch) == self._max_batch_texts or size + len(start) > max_batch_bytes:
                yield batch, truncated
                batch, truncated, size = [], [], 0
            batch.append(text)
            truncated.append(cut)
            size += len(start)
        if batch:
            yield batch, truncated


def check_same_width(rows: Sequence[Matrix], model: str) -> None:
    widths = sorted({len(row) for row in rows})
    if len(widths) > 1:
        raise EmbedderError(
            f"The embedder {model} has given vectors of both {widths[0]} and {widths[-1]} numbers. "
            "If its server now runs another model, give that model another name."
        )


def stack_vectors(rows: Sequence[Matrix], model: str) -> Matrix:
    import numpy as np

    check_same_width(rows, model)
    return np.array(rows, np.float32) if rows else np.zeros((0, 0), np.float32)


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
        remedy = f"If it is damaged, delete {cache_folder()} to have it downloaded again."
        return LocalEmbedder(DEFAULT_MODEL, stop, lambda: _ensure_downloaded(stop), remedy)
    if name.startswith(_SERVICE_PREFIXES):
        endpoint = _resolve_service(name, settings)
        accounting = accounting or in_memory_accounting(settings.model_budget)
        return ServiceEmbedder(endpoint, Meter(endpoint, settings, accounting, stop), stop)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        return _folder_embedder(Path(name), stop)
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

    chosen = settings if is_shared else settings.model_copy(update=own)
    try:
        endpoint = resolve_endpoint(name, chosen)
    except UsageError as error:
        raise EmbedderError(f"The embedder cannot be used. {reword(str(error))}") from error
    except MissingPartError as error:
        raise _missing_extra() from error
    return replace(endpoint, key_source=reword(endpoint.key_source))


class ServiceEmbedder(Embedder):
    """An OpenAI-compatible service, whose calls are metered as a language model's are."""

    def __init__(self, endpoint: ModelEndpoint, meter: Meter, stop: threading.Event) -> None:
        if endpoint.api == "openai":  # 8,192 tokens a text; 2,048 texts and 300,000 tokens a call
            super().__init__(endpoint.name, stop, max_text_bytes=8_000, max_batch_texts=2_048)
        else:
            # Two servers may mean different models by one name, and llama.cpp ignores the name.
            name = f"{endpoint.name}@{hashlib.sha256(endpoint.url.encode()).hexdigest()[:8]}"
            # Small servers take as few as 512 tokens a text, and 32 texts a call.
            super().__init__(name, stop, max_text_bytes=1_000, max_batch_texts=32)
        self._meter = meter

    def close(self) -> None:
        self._meter.close()

    def _embed_batch(self, texts: list[str]) -> Matrix:
        max_tokens = sum(len(text.encode()) + _FRAMING_TOKENS for text in texts)
        worst_case = Bill(None, self._meter.bill(max_tokens, 0).charge)
        try:
            call, (matrix, tokens) = self._meter.call(
                "embed", worst_case, lambda client: client.embed(texts)
            )
        except ModelCreditError:
            raise  # it ends the run, where an `EmbedderError` lets it go on with keywords alone
        except ModelError as error:
            raise EmbedderError(str(error)) from error
        except MissingPartError as error:
            raise _missing_extra() from error
        self._meter.ledger.settle(call, "ok", self._meter.bill(tokens, 0) if tokens else worst_case)
        return matrix


def _missing_extra() -> EmbedderError:
    return EmbedderError(str(MissingPartError.for_extra("llm", "An embedding service")))


class LocalEmbedder(Embedder):
    def __init__(
        self, name: str, stop: threading.Event, find_folder: Callable[[], Path], remedy: str
    ) -> None:
        """`remedy` tells the user what to do if the model cannot be run."""
        super().__init__(name, stop, max_text_bytes=1_000, max_batch_texts=128)
        self._find_folder = find_folder
        self._remedy = remedy
        self._model: TextEmbedding | None = None
        self._load_lock = threading.Lock()

    def close(self) -> None:
        self._model = None

    def _embed_batch(self, texts: list[str]) -> Matrix:
        # A quantised model scales its numbers to the whole batch, so a text's vector would
        # depend on its neighbours. Each text therefore runs alone, and the cores share the texts.
        try:
            model = self._get_model()
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
                rows = list(pool.map(lambda text: next(iter(model.embed([text]))), texts))
        except EmbedderError:
            raise
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            reason = clean(str(error))[:300].rstrip(".")
            raise EmbedderError(
                f"The embedding model cannot be run ({reason}). {self._remedy}"
            ) from error
        return stack_vectors(rows, self.name)  # type: ignore[arg-type]

    def _get_model(self) -> TextEmbedding:
        with self._load_lock:
            if self._model is None:
                for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
                    os.environ.setdefault(variable, "1")  # each is read on import
                self._model = _load_model(self._find_folder())
            return self._model


def _folder_embedder(given: Path, stop: threading.Event) -> Embedder:
    """It is named by a hash of its files, so it may be moved, and is another model if changed."""
    digest = hashlib.sha256()
    try:
        folder = expand_path(given).absolute()
        names = [_find_weights(folder), "tokenizer.json"]
        if (folder / _POOLING).exists():
            names.append(_POOLING)
        for name in names:
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except (OSError, RuntimeError) as error:
        raise EmbedderError(f"The embedding model in {given} cannot be read: {error}.") from error
    remedy = f"Check the files in {folder}."
    return LocalEmbedder(f"folder:{digest.hexdigest()[:16]}", stop, lambda: folder, remedy)


def _find_weights(folder: Path) -> str:
    for name in _WEIGHTS:
        if (folder / name).is_file():
            return name
    problem = f"holds none of {', '.join(_WEIGHTS)}" if folder.is_dir() else "is not a folder"
    raise EmbedderError(f"There is no embedding model in {folder}: it {problem}.")


def _load_model(folder: Path) -> TextEmbedding:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    config = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).exists() else {}
    pooling = PoolingType.CLS if config.get("pooling_mode_cls_token") else PoolingType.MEAN
    weights = _find_weights(folder)
    # fastembed runs only what it has registered. Given a folder, it uses neither source nor width.
    kind = f"gleanery/{pooling.value}/{weights}"
    with _registry_lock:
        if all(known["model"] != kind for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(kind, pooling, False, ModelSource(hf=kind), 1, weights)
    return TextEmbedding(
        kind,
        cache_dir=str(folder),
        specific_model_path=str(folder),
        threads=1,
        providers=["CPUExecutionProvider"],
    )


def cache_folder() -> Path:
    """Where the default model is kept."""
    models = platformdirs.user_cache_path("gleanery", appauthor=False) / "models"
    return models / DEFAULT_MODEL.partition("/")[2]


def missing_files() -> list[str]:
    return [name for name in _DEFAULT_FILES if not (cache_folder() / name).is_file()]


def _ensure_downloaded(stop: threading.Event) -> Path:
    """The model's folder. The hub is asked only for files that are not in it."""
    folder = cache_folder()
    if missing := missing_files():
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()
        # The hub's client cannot be told to stop, so it gets a thread that can be left behind.
        threading.Thread(target=_download_into, args=(missing, folder, done), daemon=True).start()
        loop.result(done, stop)
    return folder


def _download_into(names: list[str], folder: Path, done: Future[None]) -> None:
    try:
        _fetch_from_hub(names, folder)
    except Exception as error:  # noqa: BLE001 - its transports' errors share no base
        reason = clean(str(error).strip().partition("\n")[0])[:300].rstrip(".")
        failure = EmbedderError(
            f"The embedding model {DEFAULT_MODEL} could not be downloaded to {folder} "
            f"({reason or type(error).__name__}). Try again later, or set GLEANERY_EMBEDDER "
            "to a folder that holds the model, or to none."
        )
        failure.__cause__ = error
        done.set_exception(failure)
    else:
        done.set_result(None)


def _fetch_from_hub(names: list[str], folder: Path) -> None:
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    folder.mkdir(parents=True, exist_ok=True)
    mirror = origin(hub.constants.ENDPOINT)
    if mirror.is_loopback:  # which no proxy could reach
        hooks, direct = hub.get_session().event_hooks, {str(mirror): None}
        hub.set_client_factory(
            lambda: httpx2.Client(
                event_hooks=hooks, mounts=direct, follow_redirects=True, timeout=None
            )
        )
    # A download retries for minutes where there is no network. This request fails at once.
    url = hub.hf_hub_url(DEFAULT_MODEL, names[0], revision=_DEFAULT_REVISION)
    hub.get_hf_file_metadata(url, token=False, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    with disable_progress_bars():
        for name in names:
            hub.hf_hub_download(
                DEFAULT_MODEL, name, revision=_DEFAULT_REVISION, local_dir=folder, token=False
            )
