"""One search: brings each shelf's vectors up to date, scores its rows, and picks the best."""

from collections.abc import Callable, Sequence
from typing import Any

from gleanery.ai.embedding.embedder import Embedder, EmbedderError, Matrix
from gleanery.core.errors import ModelError, UsageError
from gleanery.core.text import counted
from gleanery.datasets.filters import Condition
from gleanery.jobs.outcomes import OnProgress, SimpleProgress
from gleanery.jobs.vectors import kept_vectors
from gleanery.search.ranking import Mode, Scores, best, joined
from gleanery.store.database import Database
from gleanery.workspace.shelves import Shelf

Json = dict[str, Any]

AT_ONCE = 1_000
"""How many texts a server embeds while its caller waits."""


class SearchRun:
    def __init__(
        self,
        database: Database,
        embedder: Embedder | None,
        query: str,
        mode: Mode,
        later: Callable[[Json], str] | None,
        on_progress: OnProgress | None,
    ) -> None:
        """`later` queues a job for what is too much to embed at once. Without it, all is."""
        if embedder is None and mode == "meaning":
            raise UsageError("The embedder setting is none, so only keywords can be searched.")
        self._database, self._embedder, self._query = database, embedder, query
        self._mode: Mode = mode if embedder else "keywords"
        self._later, self._on_progress = later, on_progress
        self._room = AT_ONCE
        self._vector: Matrix | None = None
        self._warnings: list[str] = []
        self._job_ids: list[str] = []

    def over(
        self, shelves: list[Shelf], conditions: Sequence[Condition], limit: int | None, offset: int
    ) -> Json:
        """A shelf that lacks a field of the filter has no hits, unless all do."""
        fitting = [s for s in shelves if all(c.field in s.frame.cells for c in conditions)]
        if len(shelves) > 1 and not fitting:
            names = " and ".join(dict.fromkeys(condition.field for condition in conditions))
            raise UsageError(f"Nothing that is searched has a field named {names}.")
        masks = {shelf: shelf.frame.matching(conditions) for shelf in fitting or shelves}
        self._prepare([shelf for shelf in masks if len(shelf)])
        ranked, total = [], 0
        for shelf, mask in masks.items():
            scores = self._scores(shelf)
            among = mask & (scores > 0) if self._mode == "keywords" else mask
            total += int(among.sum())
            places = best(scores, among, len(shelf) if limit is None else offset + limit)
            ranked += [(float(scores[place]), shelf, place) for place in places.tolist()]
        shown = sorted(ranked, key=lambda entry: -entry[0])[offset:][:limit]
        hits = {
            hit["id"]: hit
            for shelf in masks
            if (places_here := [place for _, holder, place in shown if holder is shelf])
            for hit in shelf.hits(places_here)
        }
        scored = ((hits.get(shelf.frame.ids[place]), score) for score, shelf, place in shown)
        warnings = [*self._warnings, *(warning for shelf in masks for warning in shelf.warnings)]
        return {
            "items": [hit | {"similarity": round(score, 4)} for hit, score in scored if hit],
            "total": total,
            "mode": self._mode,
            "complete": not warnings,
            "warnings": warnings,
            "job_ids": self._job_ids,
        }

    def _prepare(self, shelves: list[Shelf]) -> None:
        if self._embedder is None or self._mode == "keywords" or not shelves:
            return
        try:
            self._vector = self._embedder.embed([self._query])[0]
            for shelf in shelves:
                self._embed(shelf, self._embedder)
        except (EmbedderError, ModelError) as error:
            if self._mode == "meaning":
                raise
            self._mode, self._vector = "keywords", None
            self._warnings.append(f"{error} Only keywords were searched.")

    def _embed(self, shelf: Shelf, embedder: Embedder) -> None:
        index = shelf.documents.meanings(embedder.name)

        def lacking() -> list[str]:
            if index.lacking:
                with self._database.read() as connection:
                    index.load(connection)
            return index.lacking

        texts = lacking()
        if self._later and len(texts) > self._room:
            self._job_ids.append(self._later(shelf.subject))
            self._warnings.append(
                f"{counted(len(texts), 'row')} of {shelf.subject['name']!r} are being embedded. "
                "Until then, they are found by their words alone."
            )
            return
        self._room -= len(texts)
        for start in range(0, len(texts), AT_ONCE):
            if self._on_progress:
                summary = f"Embedding {counted(len(texts), 'row')}"
                self._on_progress(SimpleProgress(summary, start / len(texts)))
            kept_vectors(self._database, embedder, texts[start : start + AT_ONCE])
        if not lacking():
            shelf.note_embedded()

    def _scores(self, shelf: Shelf) -> Scores:
        meaning = None
        if self._embedder and self._vector is not None:
            meaning = shelf.documents.meanings(self._embedder.name).scores(self._vector)
            if self._mode == "meaning":
                return meaning
        words = shelf.documents.words()
        scores = words.scores(self._query)
        scores = scores if meaning is None else joined(meaning, scores)
        scores *= words.exactness(self._query)
        return scores
