"""Sends one request for vectors through OpenAI's SDK. Importing this module takes seconds."""

import asyncio
import base64
import json
from typing import Any, cast

import numpy as np
import openai
from pydantic_ai import exceptions as raised
from pydantic_ai.models.openai import OpenAIChatModel

from gleanery.ai.client import Client
from gleanery.ai.embedding.embedder import Matrix
from gleanery.ai.exchange import Failure


class EmbeddingClient(Client):
    """The language model's client guards keys and words failures; this adds one more route."""

    async def embed(self, texts: list[str]) -> tuple[Matrix, int] | Failure:
        """The vectors, and the tokens that they cost (0 if the server does not say)."""
        sdk = cast(OpenAIChatModel, self._model).client
        body = {"model": self._endpoint.model, "input": texts, "encoding_format": "base64"}
        try:
            async with asyncio.timeout(self._timeout):
                content = await sdk.post("/embeddings", body=body, cast_to=bytes)
        except TimeoutError:
            return self._late()
        except openai.APIStatusError as error:
            return self._status_failure(error)
        except openai.APIConnectionError as error:
            broken = raised.ModelConnectionError(self._endpoint.model, error.message)
            broken.__cause__ = error
            return self._failure(broken)
        try:
            return await asyncio.to_thread(_read, content, len(texts))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            return self._garbled(error)

    def _status_failure(self, error: openai.APIStatusError) -> Failure:
        headers = dict(error.response.headers)
        return self._refusal(
            raised.ModelHTTPError(
                error.status_code, self._endpoint.model, error.body, headers=headers
            )
        )


def _read(content: bytes, count: int) -> tuple[Matrix, int]:
    body = json.loads(content)
    if not isinstance(body, dict) or not isinstance(items := body.get("data"), list):
        raise ValueError("it holds no list of vectors")
    # Some servers leave out an index of 0.
    vectors = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
    if len(items) != count or set(vectors) != set(range(count)):
        raise ValueError(f"it holds no single vector for each of the {count} texts")
    matrix = np.array([_numbers(vectors[index]) for index in range(count)], np.float32)
    if matrix.ndim != 2:
        raise ValueError("its vectors are not lists of numbers")
    return matrix, max(0, int((body.get("usage") or {}).get("prompt_tokens") or 0))


def _numbers(vector: Any) -> Any:
    """Not every server heeds the request for base64."""
    if isinstance(vector, str):
        return np.frombuffer(base64.b64decode(vector, validate=True), "<f4")
    return vector
