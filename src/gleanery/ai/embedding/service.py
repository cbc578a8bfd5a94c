"""An OpenAI-compatible service, whose calls are metered as a language model's are."""

import threading
from typing import TYPE_CHECKING

from gleanery.ai.embedding.embedder import Embedder, EmbedderError, Matrix
from gleanery.ai.endpoints import ModelEndpoint
from gleanery.ai.meter import Meter, Prices
from gleanery.core import loop
from gleanery.core.errors import MissingPartError, ModelCreditError, ModelError
from gleanery.core.protocols import Bill
from gleanery.core.settings import Settings

if TYPE_CHECKING:
    from gleanery.ai.embedding.client import EmbeddingClient

_FRAMING_TOKENS = 2


class ServiceEmbedder(Embedder):
    def __init__(
        self,
        name: str,
        endpoint: ModelEndpoint,
        settings: Settings,
        meter: Meter,
        stop: threading.Event,
    ) -> None:
        if endpoint.api == "openai":  # 8,192 tokens a text; 2,048 texts and 300,000 tokens a call
            super().__init__(name, stop, max_text_bytes=8_000, max_batch_texts=2_048)
        else:  # small servers take as few as 512 tokens a text, and 32 texts a call
            super().__init__(name, stop, max_text_bytes=1_000, max_batch_texts=32)
        self._endpoint = endpoint
        self._meter = meter
        self._prices = Prices(endpoint, settings.model_prices)
        self._timeout = settings.model_timeout / 1000
        self._client: EmbeddingClient | None = None
        self._client_lock = threading.Lock()

    def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            loop.result(loop.submit(client.close()))

    def _embed_batch(self, texts: list[str]) -> Matrix:
        client = self._get_client()
        max_tokens = sum(len(text.encode()) + _FRAMING_TOKENS for text in texts)
        worst_case = Bill(None, self._prices.bill(max_tokens, 0).charge)
        try:
            call, (matrix, tokens) = self._meter.call(
                "embed", worst_case, lambda: client.embed(texts)
            )
        except ModelCreditError:
            raise  # it ends the run, where an `EmbedderError` lets it go on with keywords alone
        except ModelError as error:
            raise EmbedderError(str(error)) from error
        bill = self._prices.bill(tokens, 0) if tokens else worst_case
        self._meter.ledger.settle(call, "ok", bill)
        return matrix

    def _get_client(self) -> "EmbeddingClient":
        with self._client_lock:
            if self._client is None:
                try:
                    from gleanery.ai.embedding.client import EmbeddingClient

                    self._client = EmbeddingClient(self._endpoint, self._timeout, max_tokens=0)
                except ImportError as error:
                    missing = MissingPartError.for_extra("llm", "An embedding service")
                    raise EmbedderError(str(missing)) from error
            return self._client
