"""Sends one request through the provider's SDK. Importing this module takes seconds."""

import asyncio
import base64
import json
import re
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, cast

import httpx2
import numpy as np
from pydantic_ai import exceptions as sdk_errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from gleanery.ai.embedding import Matrix
from gleanery.ai.endpoints import ModelEndpoint
from gleanery.ai.meter import Failure
from gleanery.ai.model import ModelReply, Question
from gleanery.core.errors import (
    ModelBusyError,
    ModelCreditError,
    ModelError,
    ModelKeyError,
    ModelUnreachableError,
    PromptTooLongError,
)
from gleanery.core.text import clean
from gleanery.core.word_lists import read_text

if TYPE_CHECKING:
    from pydantic_ai.models.openai import OpenAIChatModel

_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length")
_CONNECT_SECONDS = 15
_CONTEXT_OVERFLOW = re.compile(r"(?i)exceed.{0,30}context.(?:size|length|window)")
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_TRANSIENT_STATUSES = (408, 409, 429)
# Other keys of an error's body, and the end of a long message, may quote the page that was sent.
_ERROR_KEYS = ("error", "code", "type", "message", "detail")
_MAX_ERROR_LENGTH = 300


class ModelClient:
    def __init__(self, endpoint: ModelEndpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        hooks: dict[str, Any] = {"request": [self._strip_headers], "response": [_restore_status]}
        self._http = httpx2.AsyncClient(
            follow_redirects=False,  # a redirect would carry the page, or the key, elsewhere
            trust_env=not endpoint.is_local,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
            event_hooks=hooks if endpoint.api == "compatible" else {},
        )
        make_model = _make_anthropic_model if endpoint.api == "anthropic" else _make_openai_model
        self._model = make_model(endpoint, self._http)

    async def send(self, question: Question, max_tokens: int) -> ModelReply | Failure:
        system, user = SystemPromptPart(question.instructions), UserPromptPart(question.data)
        schema = OutputObjectDefinition(question.schema, name="answer", strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=schema)
        try:
            async with asyncio.timeout(self._timeout):
                response = await model_request(
                    self._model,
                    [ModelRequest([system, user])],
                    model_settings={"max_tokens": max_tokens},
                    model_request_parameters=parameters,
                    instrument=False,
                )
        except TimeoutError:
            return self._timeout_failure()
        except sdk_errors.ModelEmptyResponseError:
            return ModelReply("", "done", 0, 0)
        except sdk_errors.ContentFilterError:
            return ModelReply("", "refused", 0, 0)
        except sdk_errors.ModelAPIError as error:
            return self._api_failure(error)
        except (sdk_errors.UnexpectedModelBehavior, TypeError, AttributeError, ValueError) as error:
            return self._malformed_failure(error)  # the SDKs do not check the shape of a body
        return self._to_reply(response)

    async def embed(self, texts: list[str]) -> tuple[Matrix, int] | Failure:
        """The vectors, and the tokens that they cost (0 if the server does not say)."""
        import openai

        sdk = cast("OpenAIChatModel", self._model).client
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
            return await asyncio.to_thread(_parse_vectors, content, len(texts))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            return self._malformed_failure(error)

    async def close(self) -> None:
        await self._http.aclose()

    async def _strip_headers(self, request: httpx2.Request) -> None:
        """OpenAI's SDK adds headers from OPENAI_* variables, which are not for this server."""
        for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
            del request.headers[name]
        if self._endpoint.key:
            request.headers["Authorization"] = f"Bearer {self._endpoint.key}"

    @property
    def _server(self) -> str:
        return f"The server of {self._endpoint.name} at {self._endpoint.url}"

    def _to_reply(self, response: ModelResponse) -> ModelReply:
        tokens = (max(0, response.usage.input_tokens), max(0, response.usage.output_tokens))
        if response.finish_reason == "content_filter":
            reason = (response.provider_details or {}).get("refusal") or ""
            return ModelReply(self._redact(reason), "refused", *tokens)
        is_cut = response.finish_reason == "length"
        return ModelReply(response.text or "", "truncated" if is_cut else "done", *tokens)

    def _api_failure(self, error: sdk_errors.ModelAPIError) -> Failure:
        """The SDK's error is not chained to ours, since a server may repeat the key in it."""
        if isinstance(error, sdk_errors.ModelHTTPError):
            return self._http_failure(error)
        if not isinstance(error, sdk_errors.ModelConnectionError):
            return self._malformed_failure(error)
        causes: list[BaseException] = [error]
        while causes[-1].__cause__ is not None:
            causes.append(causes[-1].__cause__)
        was_sent = not any(isinstance(cause, _NEVER_SENT) for cause in causes)
        messages = [str(cause) for cause in causes if str(cause)]
        reason = self._redact(messages[-1])
        what = "broke off" if was_sent else "cannot be reached"
        unreachable = ModelUnreachableError(f"{self._server} {what}: {reason}.")
        return Failure(unreachable, is_transient=True, may_be_billed=was_sent)

    def _http_failure(self, error: sdk_errors.ModelHTTPError) -> Failure:
        status, source = error.status_code, self._endpoint.key_source
        message = self._redact(_find_message(error.body))
        detail = f": {message}" if message else ""
        answer = f"{self._server} answered HTTP {status}{detail}."
        is_spent = isinstance(error, sdk_errors.ModelQuotaExceededError)
        if is_spent or _is_out_of_credit(status, error.body):
            return Failure(ModelCreditError(f"{answer} The account's credit or quota is used up."))
        if status == 401:
            fault = "does not accept the key" if self._endpoint.key else "needs a key"
            return Failure(ModelKeyError(f"{self._server} {fault} in {source}."))
        is_too_long = isinstance(error, sdk_errors.ModelContextWindowExceededError)
        if is_too_long or _CONTEXT_OVERFLOW.search(message):
            return Failure(PromptTooLongError(f"{answer} The model needs a larger context."))
        if status in _TRANSIENT_STATUSES or status >= 500:
            return Failure(ModelBusyError(answer), is_transient=True, retry_after=error.retry_after)
        if status == 403:
            return Failure(ModelKeyError(f"{answer} Check what the key in {source} may use."))
        if status == 404 or status < 400:
            return Failure(ModelError(f"{answer} Check the model's name and the server's address."))
        return Failure(ModelError(answer))

    def _timeout_failure(self) -> Failure:
        late = f"{self._server} gave no answer within {self._timeout:g} s (model_timeout)."
        return Failure(ModelUnreachableError(late), is_transient=True, may_be_billed=True)

    def _malformed_failure(self, error: Exception) -> Failure:
        detail = self._redact(str(error).partition("\n")[0])
        message = f"{self._server} did not answer as a model's API does ({detail})."
        return Failure(ModelError(message), may_be_billed=True)

    def _redact(self, text: str) -> str:
        """The start of a server's message, without the key."""
        key = self._endpoint.key
        return clean(text.replace(key, "[key]") if key else text)[:_MAX_ERROR_LENGTH].rstrip(".")


async def _restore_status(response: httpx2.Response) -> None:
    """Some gateways send an error with status 200, and its real status in the body."""
    if response.status_code != 200 or b'"error"' not in await response.aread():
        return
    try:
        body = response.json()
    except ValueError:
        return  # the SDK reports a body that is not JSON
    if isinstance(body, dict) and (error := body.get("error")) and not body.get("choices"):
        code = error.get("code") if isinstance(error, dict) else None
        response.status_code = code if isinstance(code, int) and 400 <= code < 600 else 400


def _find_message(body: object) -> str:
    """Servers nest an error's message in different ways."""
    body = body[0] if isinstance(body, list) and body else body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")


def _is_out_of_credit(status: int, body: object) -> bool:
    """Tell an empty account from a rate limit, whichever status it comes with."""
    texts = [re.sub(r"[_-]", " ", text.lower()) for text in _error_texts(body)]
    return status == HTTPStatus.PAYMENT_REQUIRED or any(map(_credit_pattern().search, texts))


def _error_texts(body: object) -> Iterator[str]:
    if isinstance(body, dict):
        yield from _error_texts([body[key] for key in _ERROR_KEYS if key in body])
    elif isinstance(body, list):
        for part in body:
            yield from _error_texts(part)
    else:
        yield str(body)[:_MAX_ERROR_LENGTH]


@cache
def _credit_pattern() -> re.Pattern[str]:
    lines = read_text(__package__, "credit.txt").splitlines()
    return re.compile("|".join(line for line in lines if line and not line.startswith("#")))


def _make_anthropic_model(endpoint: ModelEndpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # Retries are ours, so that each is paced and accounted for.
    sdk = AsyncAnthropic(
        api_key=endpoint.key, base_url=endpoint.url, http_client=http, max_retries=0
    )
    return AnthropicModel(
        endpoint.model,
        provider=AnthropicProvider(anthropic_client=sdk),
        profile={"supports_json_schema_output": True},  # also for models newer than the library
    )


def _make_openai_model(endpoint: ModelEndpoint, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    # Given no key, the SDK would take OPENAI_API_KEY.
    sdk = AsyncOpenAI(
        api_key=endpoint.key or "none", base_url=endpoint.url, http_client=http, max_retries=0
    )
    profile = OpenAIModelProfile(supports_json_schema_output=True)
    if endpoint.api == "openai":
        return OpenAIChatModel(
            endpoint.model, provider=OpenAIProvider(openai_client=sdk), profile=profile
        )
    # Ollama reads only `max_tokens`; llama.cpp enforces a schema without showing it to the model.
    profile["openai_chat_supports_max_completion_tokens"] = False
    profile["native_output_requires_schema_in_instructions"] = True
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk)
    return OpenAIChatModel(endpoint.model, provider=provider, profile=profile)


def _parse_vectors(content: bytes, count: int) -> tuple[Matrix, int]:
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
