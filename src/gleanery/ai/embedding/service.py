"""An OpenAI-compatible service, whose calls are metered as a language model's are."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from gleanery.ai.embedding.embedder import Embedder, EmbedderError, Matrix
from gleanery.ai.endpoints import Endpoint
from gleanery.ai.meter import Meter
from gleanery.ai.prices import Prices
from gleanery.core import loop
from gleanery.core.errors import MissingPartError, ModelCreditError, ModelError
from gleanery.core.protocols import Bill
from gleanery.core.settings import Settings

if TYPE_CHECKING:
    from gleanery.ai.embedding.client import EmbeddingClient

_FRAMING_TOKENS = 2


class ServiceEmbedder(Embedder):
    def __init__(
        self, name: str, endpoint: Endpoint, settings: Settings, meter: Meter, stop: threading.Event
    ) -> None:
        if endpoint.api == "openai":  # 8,192 tokens a text; 2,048 texts and 300,000 tokens a call
            super().__init__(name, stop, text_bytes=8_000, batch_texts=2_048)
        else:  # small servers take as few as 512 tokens a text, and 32 texts a call
            super().__init__(name, stop, text_bytes=1_000, batch_texts=32)
        self._endpoint = endpoint
        self._meter = meter
        self._prices = Prices(endpoint, settings.model_prices)
        self._timeout = settings.model_timeout / 1000

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            loop.result(loop.submit(client.close()))

    def _vectors(self, texts: list[str]) -> Matrix:
        client = self._client
        most_tokens = sum(len(text.encode()) + _FRAMING_TOKENS for text in texts)
        most = Bill(None, self._prices.bill(most_tokens, 0).charge)
        try:
            call, (matrix, tokens) = self._meter.call("embed", most, lambda: client.embed(texts))
        except ModelCreditError:
            raise  # it ends the run, where an `EmbedderError` lets it go on by words
        except ModelError as error:
            raise EmbedderError(str(error)) from error
        self._meter.ledger.settle(call, "ok", self._prices.bill(tokens, 0) if tokens else most)
        return matrix

    @cached_property
    def _client(self) -> "EmbeddingClient":
        try:
            from gleanery.ai.embedding.client import EmbeddingClient

            return EmbeddingClient(self._endpoint, self._timeout, max_tokens=0)
        except ImportError as error:
            lack = MissingPartError.for_extra("llm", "An embedding service")
            raise EmbedderError(str(lack)) from error
