"""The base of every embedder: it embeds each distinct text once, in batches, as a unit vector."""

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
        self, name: str, stop: threading.Event, *, max_text_bytes: int, max_batch_texts: int
    ) -> None:
        self.name = name
        """Names the vector space: vectors may be compared only if it is the same."""
        self._stop = stop
        self._max_text_bytes = max_text_bytes
        self._max_batch_texts = max_batch_texts

    def embed(self, texts: Sequence[str]) -> Matrix:
        """A row for each text. Only the start of a long text counts."""
        found: dict[str, Matrix] = {}
        for batch, matrix in self.batches(texts):
            found.update(zip(batch, matrix, strict=True))
        return stack_vectors([found[text] for text in texts], self.name)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[str], Matrix]]:
        """Yield the distinct texts, shortest first, with their rows. Each batch is brief work."""
        import numpy as np

        for batch, truncated in self._split_batches(sorted(dict.fromkeys(texts), key=len)):
            if self._stop.is_set():
                raise StopRequested
            matrix = self._embed_batch(truncated)
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
            if not (np.isfinite(lengths) & (lengths > 0)).all():
                raise EmbedderError(f"The embedder {self.name} gave a vector with no direction.")
            yield batch, (matrix / lengths).astype(np.float32)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _embed_batch(self, texts: list[str]) -> Matrix: ...

    def _split_batches(self, texts: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Yield each batch as given, and truncated. A limit in bytes also limits the tokens."""
        batch: list[str] = []
        truncated: list[str] = []
        size, max_batch_bytes = 0, _LONG_TEXTS_IN_BATCH * self._max_text_bytes
        for text in texts:
            start = storable(text).strip().encode(errors="ignore")[: self._max_text_bytes]
            cut = start.decode(errors="ignore") or _BLANK
            if len(batch) == self._max_batch_texts or size + len(start) > max_batch_bytes:
                yield batch, truncated
                batch, truncated, size = [], [], 0
            batch.append(text)
            truncated.append(cut)
            size += len(start)
        if batch:
            yield batch, truncated


def check_same_width(rows: Sequence[Matrix], model: str) -> None:
    widths = sorted({len(row) for row in rows})
    if len(widths) > 1:
        raise EmbedderError(
            f"The embedder {model} has given vectors of both {widths[0]} and {widths[-1]} numbers. "
            "If its server now runs another model, give that model another name."
        )


def stack_vectors(rows: Sequence[Matrix], model: str) -> Matrix:
    import numpy as np

    check_same_width(rows, model)
    return np.array(rows, np.float32) if rows else np.zeros((0, 0), np.float32)
