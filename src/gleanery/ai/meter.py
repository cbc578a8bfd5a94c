"""Puts each call to a model's server through the rate limit, the cap, retries and the accounts."""

import threading
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from gleanery.ai.endpoints import Endpoint
from gleanery.ai.exchange import Failure
from gleanery.core import loop
from gleanery.core.errors import ModelBusyError, SpendingCapError, StopRequested
from gleanery.core.limits import MAX_RETRY_AFTER_SECONDS, backoff_seconds
from gleanery.core.protocols import Bill, Ledger, Pacer
from gleanery.core.records import new_id
from gleanery.core.settings import Settings

T = TypeVar("T")

_LEDGER_POLL_SECONDS = 0.25
_FREE = Bill(0.0, 0.0)


@dataclass(frozen=True)
class Accounts:
    ledger: Ledger
    pacer: Pacer


class Meter:
    def __init__(
        self, endpoint: Endpoint, settings: Settings, accounts: Accounts, stop: threading.Event
    ) -> None:
        self.ledger = accounts.ledger
        self._pacer = accounts.pacer
        self._model = endpoint.name
        self._lane = f"model {endpoint.url}"
        self._settings = settings
        self._stop = stop

    def call(
        self, purpose: str, most: Bill, send: Callable[[], Coroutine[Any, Any, T | Failure]]
    ) -> tuple[str, T]:
        """The id of the call that brought a reply, which is still to be settled, and the reply."""
        rate, failures = self._settings.model_rate, 0
        while True:
            self._wait(self._pacer.reserve(self._lane, 60 / rate if rate else 0))
            while (call := self.ledger.reserve(self._model, purpose, most.charge)) is None:
                self._wait(_LEDGER_POLL_SECONDS)
            try:
                result = loop.result(loop.submit(send()), self._stop)
            except BaseException:
                self.ledger.settle(call, "interrupted", most)
                raise
            if not isinstance(result, Failure):
                return call, result
            failures += 1
            self.ledger.settle(call, result.error.outcome, most if result.may_be_billed else _FREE)
            self._back_off(result, failures)

    def _back_off(self, failure: Failure, failures: int) -> None:
        """Wait to try again, or raise if that is no use. Retry-After holds every process."""
        asked = failure.retry_after
        if asked is not None and asked > MAX_RETRY_AFTER_SECONDS:
            raise ModelBusyError(
                f"{failure.error} It asks for a wait of {asked:,.0f} s, "
                f"and the limit is {MAX_RETRY_AFTER_SECONDS} s."
            )
        if asked:
            self._pacer.hold(self._lane, asked)
        if not failure.is_transient or failures >= self._settings.attempts:
            raise failure.error
        if not asked:
            self._wait(backoff_seconds(self._settings.backoff / 1000, failures))

    def _wait(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise StopRequested


def passing_accounts(cap: float) -> Accounts:
    """For work with no workspace: one server's accounts, kept in memory."""
    return Accounts(_PassingLedger(cap), _PassingPacer())


class _PassingLedger:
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
            self._charges[call := new_id("call")] = charge
        return call

    def settle(self, call_id: str, outcome: str, bill: Bill) -> None:
        with self._lock:
            self._charges[call_id] = bill.charge

    def note_cached(self, model: str, purpose: str) -> None:
        """It cost nothing, and only costs are kept."""


class _PassingPacer:
    def __init__(self) -> None:
        self._next_turn = 0.0

    def reserve(self, host: str, interval: float) -> float:
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + interval
        return turn - now

    def hold(self, host: str, seconds: float) -> None:
        self._next_turn = max(self._next_turn, time.monotonic() + seconds)
