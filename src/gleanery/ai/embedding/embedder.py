"""What every embedder does: each distinct text once, in batches, to a vector of length one."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from gleanery.core.errors import GleaneryError, StopRequested
from gleanery.core.text import storable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[np.float32]"

_BLANK = "-"  # services refuse an empty text
_LONG_TEXTS_IN_BATCH = 32


class EmbedderError(GleaneryError):
    """The embedding model cannot be had, or gave no usable vectors."""


class Embedder(ABC):
    """Nothing is loaded or sent before the first text."""

    def __init__(
        self, name: str, stop: threading.Event, *, text_bytes: int, batch_texts: int
    ) -> None:
        self.name = name
        """Names the vector space: vectors may be compared only if it is the same."""
        self._stop = stop
        self._text_bytes = text_bytes
        self._batch_texts = batch_texts

    def embed(self, texts: Sequence[str]) -> Matrix:
        """A row for each text. Only the start of a long text counts."""
        found: dict[str, Matrix] = {}
        for batch, matrix in self.batches(texts):
            found.update(zip(batch, matrix, strict=True))
        return stacked([found[text] for text in texts], self.name)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Matrix]]:
        """The distinct texts with their rows, shortest first, a moment's work at a time."""
        import numpy as np

        for batch, fitted in self._grouped(sorted(dict.fromkeys(texts), key=len)):
            if self._stop.is_set():
                raise StopRequested
            matrix = self._vectors(fitted)
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
            if not (np.isfinite(lengths) & (lengths > 0)).all():
                raise EmbedderError(f"The embedder {self.name} gave a vector with no direction.")
            yield batch, (matrix / lengths).astype(np.float32)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _vectors(self, texts: list[str]) -> Matrix: ...

    def _grouped(self, texts: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Each batch as given, and as cut to size. No tokenizer makes two tokens of a byte."""
        batch: list[str] = []
        fitted: list[str] = []
        size, most_bytes = 0, _LONG_TEXTS_IN_BATCH * self._text_bytes
        for text in texts:
            start = storable(text).strip().encode(errors="ignore")[: self._text_bytes]
            cut = start.decode(errors="ignore") or _BLANK
            if len(batch) == self._batch_texts or size + len(start) > most_bytes:
                yield batch, fitted
                batch, fitted, size = [], [], 0
            batch.append(text)
            fitted.append(cut)
            size += len(start)
        if batch:
            yield batch, fitted


def stacked(rows: Sequence[Matrix], model: str) -> Matrix:
    import numpy as np

    if len(widths := sorted({len(row) for row in rows})) > 1:
        raise EmbedderError(
            f"The embedder {model} has given vectors of both {widths[0]} and {widths[-1]} numbers. "
            "If its server now runs another model, give that model another name."
        )
    return np.array(rows, np.float32) if rows else np.zeros((0, 0), np.float32)
