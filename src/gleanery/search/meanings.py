"""The vectors of documents, as one matrix that is scanned whole, so that no filter costs recall."""

import threading
from collections.abc import Iterable
from itertools import islice

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.ai.embedding.embedder import stack_vectors
from gleanery.store.vectors import read_vectors, text_hash

_BATCH = 5_000


class MeaningIndex:
    def __init__(self, texts: Iterable[str], model: str) -> None:
        self._model = model
        self._places: dict[str, list[int]] = {}
        self._count = 0
        for self._count, text in enumerate(texts, 1):
            if text:
                self._places.setdefault(text, []).append(self._count - 1)
        self._matrix: NDArray[np.float32] | None = None
        self._lock = threading.Lock()

    @property
    def lacking(self) -> list[str]:
        """The texts that have no vector yet."""
        with self._lock:
            return list(self._places)

    def load(self, connection: sa.Connection) -> None:
        """Take up those of the lacking vectors that are stored."""
        with self._lock:
            waiting = iter(list(self._places))
            while batch := {text_hash(text): text for text in islice(waiting, _BATCH)}:
                if stored := read_vectors(connection, self._model, batch):
                    self._place([batch[key] for key in stored], list(stored.values()))

    def scores(self, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Cosines, but 0 for those below it and for a document with no vector."""
        if self._matrix is None:
            return np.zeros(self._count, np.float32)
        stack_vectors([self._matrix[0], query], self._model)  # which refuses another width
        cosines: NDArray[np.float32] = self._matrix @ query
        return cosines.clip(0, 1, out=cosines)

    def _place(self, texts: list[str], vectors: list[NDArray[np.float32]]) -> None:
        if self._matrix is None:
            self._matrix = np.zeros((self._count, len(vectors[0])), np.float32)
        rows = stack_vectors([*vectors, self._matrix[0]], self._model)
        for text, row in zip(texts, rows, strict=False):
            self._matrix[self._places.pop(text)] = row
