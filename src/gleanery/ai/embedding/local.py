"""An ONNX model on this machine, run by fastembed."""

import hashlib
import json
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.ai.embedding import download
from gleanery.ai.embedding.embedder import Embedder, EmbedderError, Matrix, stacked
from gleanery.core.paths import expand_path
from gleanery.core.text import clean

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_WEIGHTS = (download.WEIGHTS, "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_MOST_THREADS = 8

_registering = threading.Lock()


class LocalEmbedder(Embedder):
    def __init__(
        self, name: str, stop: threading.Event, find: Callable[[], Path], remedy: str
    ) -> None:
        super().__init__(name, stop, text_bytes=1_000, batch_texts=128)
        self._find = find
        self._remedy = remedy
        self._model: TextEmbedding | None = None
        self._loading = threading.Lock()

    def close(self) -> None:
        self._model = None

    def _vectors(self, texts: list[str]) -> Matrix:
        # A quantised model scales its numbers to the whole batch, so a text's vector would
        # depend on its neighbours. Each text therefore runs alone, and the cores share the texts.
        try:
            model = self._loaded()
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
                rows = list(pool.map(lambda text: next(iter(model.embed([text]))), texts))
        except EmbedderError:
            raise
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            reason = clean(str(error))[:300].rstrip(".")
            raise EmbedderError(
                f"The embedding model cannot be run ({reason}). {self._remedy}"
            ) from error
        return stacked(rows, self.name)  # type: ignore[arg-type]

    def _loaded(self) -> "TextEmbedding":
        with self._loading:
            if self._model is None:
                for variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
                    os.environ.setdefault(variable, "1")  # each is read on import
                self._model = _load(self._find())
            return self._model


def default_embedder(stop: threading.Event) -> Embedder:
    remedy = f"If it is damaged, delete {download.cache_folder()} to have it downloaded again."
    return LocalEmbedder(download.MODEL, stop, lambda: download.downloaded(stop), remedy)


def folder_embedder(given: Path, stop: threading.Event) -> Embedder:
    """It is named by its contents, so it may be moved, and is another model once changed."""
    digest = hashlib.sha256()
    try:
        folder = expand_path(given).absolute()
        pooling = [_POOLING] * (folder / _POOLING).exists()
        for name in (_weights_in(folder), "tokenizer.json", *pooling):
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except (OSError, RuntimeError) as error:
        raise EmbedderError(f"The embedding model in {given} cannot be read: {error}.") from error
    remedy = f"Check the files in {folder}."
    return LocalEmbedder(f"folder:{digest.hexdigest()[:16]}", stop, lambda: folder, remedy)


def _weights_in(folder: Path) -> str:
    for name in _WEIGHTS:
        if (folder / name).is_file():
            return name
    lack = f"holds none of {', '.join(_WEIGHTS)}" if folder.is_dir() else "is not a folder"
    raise EmbedderError(f"There is no embedding model in {folder}: it {lack}.")


def _load(folder: Path) -> "TextEmbedding":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    stated = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).exists() else {}
    pooling = PoolingType.CLS if stated.get("pooling_mode_cls_token") else PoolingType.MEAN
    weights = _weights_in(folder)
    # fastembed runs only what it has registered. Given a folder, it uses neither source nor width.
    kind = f"gleanery/{pooling.value}/{weights}"
    with _registering:
        if all(known["model"] != kind for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(kind, pooling, False, ModelSource(hf=kind), 1, weights)
    return TextEmbedding(
        kind,
        cache_dir=str(folder),
        specific_model_path=str(folder),
        threads=1,
        providers=["CPUExecutionProvider"],
    )
