"""Who judges relevance in a run: a language model, else embeddings, else the words alone."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import lru_cache

from gleanery.ai.embedding import Embedder, EmbedderError, Matrix
from gleanery.collect.state import CollectRequest, CollectState, Phase, make_stamp
from gleanery.core.settings import Settings
from gleanery.jobs.ai_models import embed_and_store, open_job_embedder, open_model
from gleanery.jobs.leases import Lease
from gleanery.matching.relevance import ByMeaning, ByWords, Scorer, Sorter

_BY_WORDS, _PROVISIONAL = " by words", " provisional"


class RelevanceJudge:
    """`model` is the judge if there is one, and else `scorer` is."""

    def __init__(
        self, lease: Lease, settings: Settings, request: CollectRequest, state: CollectState
    ) -> None:
        self.topic, self.taxonomy, self.phase = state.topic, state.taxonomy, request.phase
        self.warnings: list[str] = []
        self._database, self._closers = lease.database, ExitStack()
        self._embedder: Embedder | None = None
        self._recent_vectors = lru_cache(maxsize=2 * request.workers + 2)(self._vectors)
        self._sorter: Sorter | None = None
        self._sorter_lock = threading.Lock()
        self.model = open_model(lease, settings, request.model) if request.model else None
        self.scorer: Scorer = ByWords(self.topic)
        if self.model:
            self._closers.enter_context(closing(self.model))
        else:
            self._try_embedder(lease, settings)

    def is_for(self, state: CollectState) -> bool:
        """Whether the workspace's topic and taxonomy are still those of this judge."""
        is_sorting_same = self.phase == "collect" or self.taxonomy == state.taxonomy
        return self.topic == state.topic and is_sorting_same

    def stamp(self, phase: Phase) -> str:
        """The `judged_for` to store. A poor judgement is marked, so a better judge redoes it.

        A judgement on a row of the other phase is provisional, since that phase may have a model.
        """
        if self.model:
            return self._best_stamp(phase)
        if phase != self.phase:
            return make_stamp(self.topic) + _PROVISIONAL
        best = self._best_stamp(phase)
        return best + _BY_WORDS if self._embedder is None else best

    @property
    def accepted_stamps(self) -> set[str]:
        """Those of rows of the run's own phase that need no new judgement."""
        return {self._best_stamp(self.phase), self.stamp(self.phase)}

    def categories_of(self, text: str) -> list[str]:
        with self._sorter_lock:
            embed = self._embed if self._embedder else None
            self._sorter = self._sorter or Sorter(self.taxonomy, self.topic, embed)
        return self._sorter.categories_of(text)

    def close(self) -> None:
        self._closers.close()

    def _best_stamp(self, phase: Phase) -> str:
        if phase == "classify" and self.taxonomy:
            return make_stamp(self.topic) + make_stamp(self.taxonomy)
        return make_stamp(self.topic)

    def _try_embedder(self, lease: Lease, settings: Settings) -> None:
        try:
            if embedder := open_job_embedder(lease, settings):
                self._embedder = self._closers.enter_context(closing(embedder))
                self.scorer = ByMeaning(self.topic, self._embed)
        except EmbedderError as error:
            self._embedder = None
            self.warnings.append(
                f"{error} Relevance was judged by words alone, and will be judged again by the "
                "first run that has an embedder."
            )
        except BaseException:
            self.close()
            raise

    def _embed(self, texts: Sequence[str]) -> Matrix:
        """Cached, since each category embeds the same text and the same background texts."""
        return self._recent_vectors(tuple(texts))

    def _vectors(self, texts: Sequence[str]) -> Matrix:
        assert self._embedder is not None
        return embed_and_store(self._database, self._embedder, texts).matrix
