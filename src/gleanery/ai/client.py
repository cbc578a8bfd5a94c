"""Sends one request through the provider's SDK. Importing this module takes seconds."""

import asyncio
import re
from typing import Any

import httpx2
from pydantic_ai import exceptions as raised
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from gleanery.ai.credit import is_out_of_credit
from gleanery.ai.endpoints import Endpoint
from gleanery.ai.exchange import Failure, Question, Reply
from gleanery.core.errors import (
    ModelBusyError,
    ModelCreditError,
    ModelError,
    ModelKeyError,
    ModelUnreachableError,
    PromptTooLongError,
)
from gleanery.core.text import clean

_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length")
_CONNECT_SECONDS = 15
_OVERFLOW = re.compile(r"(?i)exceed.{0,30}context.(?:size|length|window)")
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class Client:
    def __init__(self, endpoint: Endpoint, timeout: float, max_tokens: int) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._max_tokens = max_tokens
        hooks: dict[str, Any] = {"request": [self._strip], "response": [_restore_status]}
        self._http = httpx2.AsyncClient(
            follow_redirects=False,  # a redirect would carry the page, or the key, elsewhere
            trust_env=not endpoint.is_local,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
            event_hooks=hooks if endpoint.api == "compatible" else {},
        )
        self._model = (_anthropic if endpoint.api == "anthropic" else _openai)(endpoint, self._http)

    async def send(self, question: Question) -> Reply | Failure:
        request = ModelRequest(
            [SystemPromptPart(question.instructions), UserPromptPart(question.data)]
        )
        form = OutputObjectDefinition(question.schema, name="answer", strict=True)
        try:
            async with asyncio.timeout(self._timeout):
                response = await model_request(
                    self._model,
                    [request],
                    model_settings={"max_tokens": self._max_tokens},
                    model_request_parameters=ModelRequestParameters(
                        output_mode="native", output_object=form
                    ),
                    instrument=False,
                )
        except TimeoutError:
            return self._late()
        except raised.ModelEmptyResponseError:
            return Reply("", "done", 0, 0)
        except raised.ContentFilterError:
            return Reply("", "refused", 0, 0)
        except raised.ModelAPIError as error:
            return self._failure(error)
        except (raised.UnexpectedModelBehavior, TypeError, AttributeError, ValueError) as error:
            return self._garbled(error)  # the SDKs do not check the shape of a body
        return self._reply(response)

    async def close(self) -> None:
        await self._http.aclose()

    async def _strip(self, request: httpx2.Request) -> None:
        """OpenAI's SDK adds headers from OPENAI_* variables, which are not for this server."""
        for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
            del request.headers[name]
        if self._endpoint.key:
            request.headers["Authorization"] = f"Bearer {self._endpoint.key}"

    @property
    def _server(self) -> str:
        return f"The server of {self._endpoint.name} at {self._endpoint.url}"

    def _reply(self, response: ModelResponse) -> Reply:
        tokens = (max(0, response.usage.input_tokens), max(0, response.usage.output_tokens))
        if response.finish_reason == "content_filter":
            reason = (response.provider_details or {}).get("refusal") or ""
            return Reply(self._quoted(reason), "refused", *tokens)
        is_cut = response.finish_reason == "length"
        return Reply(response.text or "", "truncated" if is_cut else "done", *tokens)

    def _failure(self, error: raised.ModelAPIError) -> Failure:
        """The SDK's error is left behind, since a server may repeat the key in it."""
        if isinstance(error, raised.ModelHTTPError):
            return self._refusal(error)
        if not isinstance(error, raised.ModelConnectionError):
            return self._garbled(error)
        causes: list[BaseException] = [error]
        while causes[-1].__cause__ is not None:
            causes.append(causes[-1].__cause__)
        was_sent = not any(isinstance(cause, _NEVER_SENT) for cause in causes)
        reason = self._quoted(next(filter(None, map(str, reversed(causes)))))
        what = "broke off" if was_sent else "cannot be reached"
        return Failure(
            ModelUnreachableError(f"{self._server} {what}: {reason}."),
            is_transient=True,
            may_be_billed=was_sent,
        )

    def _refusal(self, error: raised.ModelHTTPError) -> Failure:
        status, source = error.status_code, self._endpoint.key_source
        said = self._quoted(_message_in(error.body))
        answer = f"{self._server} answered HTTP {status}{': ' * bool(said)}{said}."
        is_spent = isinstance(error, raised.ModelQuotaExceededError)
        if is_spent or is_out_of_credit(status, error.body):
            return Failure(ModelCreditError(f"{answer} The account's credit or quota is used up."))
        if status == 401:
            fault = "does not accept the key" if self._endpoint.key else "needs a key"
            return Failure(ModelKeyError(f"{self._server} {fault} in {source}."))
        if isinstance(error, raised.ModelContextWindowExceededError) or _OVERFLOW.search(said):
            return Failure(PromptTooLongError(f"{answer} The model needs a larger context."))
        if status in (408, 409, 429) or status >= 500:
            return Failure(ModelBusyError(answer), is_transient=True, retry_after=error.retry_after)
        if status == 403:
            return Failure(ModelKeyError(f"{answer} Check what the key in {source} may use."))
        hint = " Check the model's name and the server's address." * (status == 404 or status < 400)
        return Failure(ModelError(answer + hint))

    def _late(self) -> Failure:
        late = f"{self._server} gave no answer within {self._timeout:g} s (model_timeout)."
        return Failure(ModelUnreachableError(late), is_transient=True, may_be_billed=True)

    def _garbled(self, error: Exception) -> Failure:
        detail = self._quoted(str(error).partition("\n")[0])
        message = f"{self._server} did not answer as a model's API does ({detail})."
        return Failure(ModelError(message), may_be_billed=True)

    def _quoted(self, text: str) -> str:
        key = self._endpoint.key
        return clean(text.replace(key, "[key]") if key else text)[:300].rstrip(".")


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


def _message_in(body: object) -> str:
    body = body[0] if isinstance(body, list) and body else body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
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


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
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
