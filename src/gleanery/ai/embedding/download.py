"""Brings the default model from the Hugging Face hub to the user's cache folder, once."""

import threading
from concurrent.futures import Future
from pathlib import Path

import platformdirs

from gleanery.ai.embedding.embedder import EmbedderError
from gleanery.core import loop
from gleanery.core.text import clean
from gleanery.core.urls import origin

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # other weights would need another name
_FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    WEIGHTS,
)


def cache_folder() -> Path:
    models = platformdirs.user_cache_path("gleanery", appauthor=False) / "models"
    return models / MODEL.partition("/")[2]


def missing_files() -> list[str]:
    return [name for name in _FILES if not (cache_folder() / name).is_file()]


def downloaded(stop: threading.Event) -> Path:
    """The model's folder. The hub is asked only for files that are not in it."""
    folder = cache_folder()
    if missing := missing_files():
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()
        # The hub's client cannot be told to stop, so it gets a thread that can be left behind.
        threading.Thread(target=_download, args=(missing, folder, done), daemon=True).start()
        loop.result(done, stop)
    return folder


def _download(names: list[str], folder: Path, done: Future[None]) -> None:
    try:
        _ask_hub(names, folder)
    except Exception as error:  # noqa: BLE001 - its transports' errors share no base
        reason = clean(str(error).strip().partition("\n")[0])[:300].rstrip(".")
        failure = EmbedderError(
            f"The embedding model {MODEL} could not be downloaded to {folder} "
            f"({reason or type(error).__name__}). Try again later, or set GLEANERY_EMBEDDER "
            "to a folder that holds the model, or to none."
        )
        failure.__cause__ = error
        done.set_exception(failure)
    else:
        done.set_result(None)


def _ask_hub(names: list[str], folder: Path) -> None:
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    folder.mkdir(parents=True, exist_ok=True)
    if (mirror := origin(hub.constants.ENDPOINT)).is_loopback:  # which no proxy could reach
        hooks, direct = hub.get_session().event_hooks, {str(mirror): None}
        hub.set_client_factory(
            lambda: httpx2.Client(
                event_hooks=hooks, mounts=direct, follow_redirects=True, timeout=None
            )
        )
    # A download retries for minutes where there is no network. This asks once.
    url = hub.hf_hub_url(MODEL, names[0], revision=_REVISION)
    hub.get_hf_file_metadata(url, token=False, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    with disable_progress_bars():
        for name in names:
            hub.hf_hub_download(MODEL, name, revision=_REVISION, local_dir=folder, token=False)
