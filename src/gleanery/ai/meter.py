"""Puts each call to a model's server through the rate limit, the spending cap and retries."""

import threading
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from gleanery.ai.endpoints import ModelEndpoint
from gleanery.core import loop
from gleanery.core.errors import (
    MissingPartError,
    ModelBusyError,
    ModelError,
    SpendingCapError,
    StopRequested,
)
from gleanery.core.limits import MAX_RETRY_AFTER_SECONDS, backoff_seconds
from gleanery.core.protocols import Bill, Ledger, Pacer
from gleanery.core.records import new_id
from gleanery.core.settings import Settings

if TYPE_CHECKING:
    from gleanery.ai.client import ModelClient

T = TypeVar("T")

_LEDGER_POLL_SECONDS = 0.25
_FREE = Bill(0.0, 0.0)
_CAUTIOUS_RATES = (15.0, 75.0)
"""US dollars for a million tokens of input, and of output."""


@dataclass(frozen=True)
class Accounting:
    """Where a meter records its spending and reserves its turns."""

    ledger: Ledger
    pacer: Pacer


@dataclass(frozen=True)
class Failure:
    """A request that brought no reply."""

    error: ModelError
    is_transient: bool = False
    """Whether another try may succeed."""
    may_be_billed: bool = False
    retry_after: float | None = None


class Meter:
    """One model's client and prices. Any number of threads may call at once."""

    def __init__(
        self,
        endpoint: ModelEndpoint,
        settings: Settings,
        accounting: Accounting,
        stop: threading.Event,
    ) -> None:
        self.ledger = accounting.ledger
        self._pacer = accounting.pacer
        self._endpoint = endpoint
        self._pacing_key = f"model {endpoint.url}"
        self._settings = settings
        self._stop = stop
        self._client: ModelClient | None = None
        self._client_lock = threading.Lock()

    def call(
        self,
        purpose: str,
        worst_case: Bill,
        send: Callable[["ModelClient"], Coroutine[Any, Any, T | Failure]],
    ) -> tuple[str, T]:
        """Send until a reply comes. Returns the call's id, for the caller to settle, and the reply.

        `worst_case` is reserved against the cap, and is billed if the real cost stays unknown.
        """
        client, model = self._get_client(), self._endpoint.name
        calls_per_minute = self._settings.model_rate
        interval = 60 / calls_per_minute if calls_per_minute else 0
        failures = 0
        while True:
            self._wait(self._pacer.reserve(self._pacing_key, interval))
            while (call := self.ledger.reserve(model, purpose, worst_case.charge)) is None:
                self._wait(_LEDGER_POLL_SECONDS)
            try:
                result = loop.result(loop.submit(send(client)), self._stop)
            except BaseException:
                self.ledger.settle(call, "interrupted", worst_case)
                raise
            if not isinstance(result, Failure):
                return call, result
            failures += 1
            bill = worst_case if result.may_be_billed else _FREE
            self.ledger.settle(call, result.error.outcome, bill)
            self._back_off(result, failures)

    def bill(self, input_tokens: int, output_tokens: int) -> Bill:
        """What a call costs, and what counts against the cap where that is not known."""
        cost = self._cost(input_tokens, output_tokens)
        if cost is not None:
            charge = cost
        elif self._endpoint.api == "compatible" and self._endpoint.is_local:
            charge = 0.0
        else:  # the newest models are on no price list, and must not escape the cap
            charge = _cost_at(_CAUTIOUS_RATES, input_tokens, output_tokens)
        return Bill(cost, charge, input_tokens, output_tokens)

    def close(self) -> None:
        with self._client_lock:
            client, self._client = self._client, None
        if client is not None:
            loop.result(loop.submit(client.close()))

    def _get_client(self) -> "ModelClient":
        with self._client_lock:
            if self._client is None:
                try:
                    from gleanery.ai.client import ModelClient

                    self._client = ModelClient(self._endpoint, self._settings.model_timeout / 1000)
                except ImportError as error:
                    raise MissingPartError.for_extra("llm", "A language model") from error
            return self._client

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        endpoint, overrides = self._endpoint, self._settings.model_prices
        if rates := overrides.get(endpoint.name) or overrides.get(endpoint.model):
            return _cost_at(rates, input_tokens, output_tokens)
        if endpoint.api == "compatible":
            return None
        from genai_prices import Usage, calc_price  # slow to import; it reads a bundled list

        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        try:
            listed = calc_price(usage, endpoint.model, provider_id=endpoint.api)
        except LookupError:
            return None
        return float(listed.total_price)

    def _back_off(self, failure: Failure, failures: int) -> None:
        """Wait to try again, or raise if that is no use. Retry-After holds every process."""
        retry_after = failure.retry_after
        if retry_after is not None and retry_after > MAX_RETRY_AFTER_SECONDS:
            raise ModelBusyError(
                f"{failure.error} It asks for a wait of {retry_after:,.0f} s, "
                f"and the limit is {MAX_RETRY_AFTER_SECONDS} s."
            )
        if retry_after:
            self._pacer.hold(self._pacing_key, retry_after)
        if not failure.is_transient or failures >= self._settings.attempts:
            raise failure.error
        if not retry_after:
            self._wait(backoff_seconds(self._settings.backoff / 1000, failures))

    def _wait(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise StopRequested


def _cost_at(rates: tuple[float, float], input_tokens: int, output_tokens: int) -> float:
    return (rates[0] * input_tokens + rates[1] * output_tokens) / 1_000_000


def in_memory_accounting(cap: float) -> Accounting:
    """For work with no workspace: the cap and the rate then hold for one model alone."""
    return Accounting(_InMemoryLedger(cap), _InMemoryPacer())


class _InMemoryLedger:
    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._charges: dict[str, float] = {}
        self._lock = threading.Lock()

    def reserve(self, model: str, purpose: str, charge: float) -> str:
        with self._lock:
            if sum(self._charges.values()) + charge > self._cap:
                raise SpendingCapError(
                    f"The spending cap of ${self._cap:g} stops this call to {model}. "
                    "Raise GLEANERY_MODEL_BUDGET."
                )
            call_id = new_id("call")
            self._charges[call_id] = charge
        return call_id

    def settle(self, call_id: str, outcome: str, bill: Bill) -> None:
        with self._lock:
            self._charges[call_id] = bill.charge

    def note_cached(self, model: str, purpose: str) -> None:
        """It cost nothing, and only costs are kept."""


class _InMemoryPacer:
    def __init__(self) -> None:
        self._next_turn = 0.0

    def reserve(self, host: str, interval: float) -> float:
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + interval
        return turn - now

    def hold(self, host: str, seconds: float) -> None:
        self._next_turn = max(self._next_turn, time.monotonic() + seconds)
