"""Sends one request for vectors through OpenAI's SDK. Importing this module takes seconds."""

import asyncio
import base64
import json
from typing import Any, cast

import numpy as np
import openai
from pydantic_ai import exceptions as sdk_errors
from pydantic_ai.models.openai import OpenAIChatModel

from gleanery.ai.client import ModelClient
from gleanery.ai.embedding.embedder import Matrix
from gleanery.ai.messages import Failure


class EmbeddingClient(ModelClient):
    """Adds the embeddings route to the model's client, and shares its handling of failures."""

    async def embed(self, texts: list[str]) -> tuple[Matrix, int] | Failure:
        """The vectors, and the tokens that they cost (0 if the server does not say)."""
        sdk = cast(OpenAIChatModel, self._model).client
        body = {"model": self._endpoint.model, "input": texts, "encoding_format": "base64"}
        try:
            async with asyncio.timeout(self._timeout):
                content = await sdk.post("/embeddings", body=body, cast_to=bytes)
        except TimeoutError:
            return self._timeout_failure()
        except openai.APIStatusError as error:
            model, headers = self._endpoint.model, dict(error.response.headers)
            return self._http_failure(
                sdk_errors.ModelHTTPError(error.status_code, model, error.body, headers=headers)
            )
        except openai.APIConnectionError as error:
            broken = sdk_errors.ModelConnectionError(self._endpoint.model, error.message)
            broken.__cause__ = error
            return self._api_failure(broken)
        try:
            return await asyncio.to_thread(_parse_response, content, len(texts))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            return self._malformed_failure(error)


def _parse_response(content: bytes, count: int) -> tuple[Matrix, int]:
    body = json.loads(content)
    if not isinstance(body, dict) or not isinstance(items := body.get("data"), list):
        raise ValueError("it holds no list of vectors")
    # Some servers leave out an index of 0.
    vectors = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
    if len(items) != count or set(vectors) != set(range(count)):
        raise ValueError(f"it holds no single vector for each of the {count} texts")
    matrix = np.array([_decode_vector(vectors[index]) for index in range(count)], np.float32)
    if matrix.ndim != 2:
        raise ValueError("its vectors are not lists of numbers")
    return matrix, max(0, int((body.get("usage") or {}).get("prompt_tokens") or 0))


def _decode_vector(vector: Any) -> Any:
    """Not every server heeds the request for base64."""
    if isinstance(vector, str):
        return np.frombuffer(base64.b64decode(vector, validate=True), "<f4")
    return vector
