"""Tells a model's trouble with one page from trouble that every further page would meet."""

from gleanery.core.errors import (
    ModelBusyError,
    ModelCreditError,
    ModelError,
    ModelKeyError,
    ModelUnreachableError,
    SpendingCapError,
)

_OUTAGES_IN_A_ROW = 4


class Outages:
    def __init__(self) -> None:
        self.given_up: ModelError | None = None
        self._in_a_row = 0

    def note_answer(self) -> None:
        self._in_a_row = 0

    def note(self, error: ModelError) -> None:
        self._in_a_row += isinstance(error, ModelUnreachableError | ModelBusyError)
        is_lasting = isinstance(error, SpendingCapError | ModelKeyError | ModelCreditError)
        if is_lasting or self._in_a_row >= _OUTAGES_IN_A_ROW:
            self.given_up = error
