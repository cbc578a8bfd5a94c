"""The one way to ask a language model: cached, paced, retried, capped and accounted for."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import ValidationError

from gleanery.ai.context_window import may_be_cut, room_in_small_window
from gleanery.ai.endpoints import Endpoint
from gleanery.ai.exchange import Output, Question, Reply
from gleanery.ai.meter import Accounts, Meter
from gleanery.ai.prices import Prices
from gleanery.core import loop
from gleanery.core.errors import MissingPartError, ModelError, PromptTooLongError
from gleanery.core.protocols import Bill, Ledger, Pacer, ReplyCache
from gleanery.core.settings import Settings
from gleanery.core.tokens import estimate_tokens

if TYPE_CHECKING:
    from gleanery.ai.client import Client

_MOST_HALVINGS = 2


class LanguageModel:
    """Any number of threads may ask at once. Only the request itself runs on the event loop."""

    def __init__(
        self,
        endpoint: Endpoint,
        settings: Settings,
        *,
        cache: ReplyCache,
        ledger: Ledger,
        pacer: Pacer,
        stop: threading.Event,
    ) -> None:
        self.name = endpoint.name
        self.may_be_small = endpoint.api == "compatible"
        """Whether a question should fit a context of 4,096 tokens, if it can."""
        self._endpoint = endpoint
        self._settings = settings
        self._cache = cache
        self._ledger = ledger
        self._meter = Meter(endpoint, settings, Accounts(ledger, pacer), stop)
        self._prices = Prices(endpoint, settings.model_prices)
        self._max_tokens = settings.model_max_tokens or (2048 if self.may_be_small else 8192)
        self._cut_at: int | None = None
        self._client: Client | None = None
        self._connecting = threading.Lock()

    def ask(self, purpose: str, instructions: str, data: str, output: type[Output]) -> Output:
        """The model's answer, or a `ModelError`.

        `purpose` labels the call in the accounts. All text from a page belongs in `data`.
        """
        question = Question.fenced(instructions, data, output)
        key = question.hash(self.name, self._endpoint.url)
        if (answer := self._cached(key, output)) is not None:
            self._ledger.note_cached(self.name, purpose)
            return answer
        call, reply, bill = self._get_reply_to_whole(purpose, question)
        try:
            answer = reply.read(output, self.name)
        except ModelError as error:  # not tried again: it would be paid for, and likely the same
            self._ledger.settle(call, error.outcome, bill)
            raise
        self._ledger.settle(call, "ok", bill)
        self._cache.put(key, self.name, answer.model_dump_json(by_alias=True))
        return answer

    def room_for(self, instructions: str, output: type[Output], wanted: int) -> int:
        """How many of the `wanted` tokens of data fit beside the instructions and the schema."""
        if not self.may_be_small:
            return wanted
        return min(wanted, room_in_small_window(Question.fenced(instructions, "", output)))

    def ask_fitted(
        self,
        purpose: str,
        instructions: str,
        write_data: Callable[[int], str],
        output: type[Output],
        wanted: int,
    ) -> Output:
        """As `ask`, for data that can be written in any number of tokens, up to those `wanted`."""
        room = self.room_for(instructions, output, wanted)
        data = write_data(room)
        for _ in range(_MOST_HALVINGS):
            try:
                return self.ask(purpose, instructions, data, output)
            except PromptTooLongError:
                longer, data = data, write_data(estimate_tokens(data) // 2)
                if data == longer:
                    raise
        return self.ask(purpose, instructions, data, output)

    def close(self) -> None:
        with self._connecting:
            client, self._client = self._client, None
        if client is not None:
            loop.result(loop.submit(client.close()))

    def _cached(self, key: str, output: type[Output]) -> Output | None:
        text = self._cache.get(key)
        try:
            return None if text is None else output.model_validate_json(text)
        except ValidationError:
            return None  # a validator has grown stricter, so the model is asked again

    def _get_reply_to_whole(self, purpose: str, question: Question) -> tuple[str, Reply, Bill]:
        """Ollama cuts a prompt to its window and answers as usual. Only its count of tokens tells.

        Where that is in doubt, a longer prompt is sent. If the count does not rise, it was cut.
        """
        call, reply, bill = self._get_reply(purpose, question)
        counted = reply.input_tokens
        if not (self.may_be_small and may_be_cut(question, counted)):
            return call, reply, bill
        self._ledger.settle(call, PromptTooLongError.outcome, bill)
        if counted != self._cut_at:
            call, reply, bill = self._get_reply(purpose, question.padded())
            if reply.input_tokens > counted:
                return call, reply, bill
            self._ledger.settle(call, PromptTooLongError.outcome, bill)
            self._cut_at = reply.input_tokens
        raise PromptTooLongError(
            f"The server of {self.name} cut a prompt of about {estimate_tokens(question.text):,} "
            f"tokens to {reply.input_tokens:,}, so its reply was not used. Raise the server's "
            "context size, which for Ollama is OLLAMA_CONTEXT_LENGTH."
        )

    def _get_reply(self, purpose: str, question: Question) -> tuple[str, Reply, Bill]:
        """A reply, with its call still to be settled and the bill for that."""
        client = self._connected()
        unknown = Bill(None, self._prices.bill(question.most_tokens, self._max_tokens).charge)
        call, reply = self._meter.call(purpose, unknown, lambda: client.send(question))
        if not reply.input_tokens:  # the server does not count them
            return call, reply, unknown
        return call, reply, self._prices.bill(reply.input_tokens, reply.output_tokens)

    def _connected(self) -> "Client":
        with self._connecting:
            if self._client is None:
                timeout = self._settings.model_timeout / 1000
                try:
                    from gleanery.ai.client import Client

                    self._client = Client(self._endpoint, timeout, self._max_tokens)
                except ImportError as error:
                    raise MissingPartError.for_extra("llm", "A language model") from error
            return self._client
