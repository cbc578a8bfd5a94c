"""An ONNX model on this machine, run by fastembed. The default one is downloaded on first use."""

import hashlib
import json
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from gleanery.ai.embedding.embedder import Embedder, EmbedderError, Matrix, stack_vectors
from gleanery.core import loop
from gleanery.core.paths import expand_path
from gleanery.core.text import clean
from gleanery.core.urls import origin

if TYPE_CHECKING:
    from fastembed import TextEmbedding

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

    def _get_model(self) -> "TextEmbedding":
        with self._load_lock:
            if self._model is None:
                for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
                    os.environ.setdefault(variable, "1")  # each is read on import
                self._model = _load_model(self._find_folder())
            return self._model


def default_embedder(stop: threading.Event) -> Embedder:
    remedy = f"If it is damaged, delete {cache_folder()} to have it downloaded again."
    return LocalEmbedder(DEFAULT_MODEL, stop, lambda: _ensure_downloaded(stop), remedy)


def folder_embedder(given: Path, stop: threading.Event) -> Embedder:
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


def _load_model(folder: Path) -> "TextEmbedding":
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
