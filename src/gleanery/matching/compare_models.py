"""Compares the model numbers within names, such as KX-410B, however they are punctuated."""

import re
from collections import Counter
from math import log

import numpy as np
from rapidfuzz import fuzz

from gleanery.matching.bags import Ints
from gleanery.matching.signals import Signal
from gleanery.matching.table import Column, Table
from gleanery.matching.words import plain

_MAX_MODELS = 4
_PUNCTUATION = re.compile(r"[\W_]+")
_MEASURE = re.compile(
    r"[\dx]+(?:st|nd|rd|th|s|[kmgt]b|[kmg]?hz|[cm]m|in|inch|ft|foot|w|watts?|v|p|i|x|mp|oz|lbs?|ml"
    r"|k?g|pack|pk|disc|bit|port|way|channel|cup|piece|mah|dpi|rpm)"
)


def _models(text: str) -> list[str]:
    found = []
    for chunk in re.split(r"[\s,;()]+", plain(text)):
        model = _PUNCTUATION.sub("", chunk)
        digits = sum(map(str.isdecimal, model))
        if digits == len(model):
            if digits >= 5 and not re.search(r"\d{4}\W\d", chunk):
                found.append(model)
        elif digits and len(model) >= 4 and not _MEASURE.fullmatch(model):
            found.append(model)
    return list(dict.fromkeys(found))


class ModelComparer:
    def __init__(self, table: Table, label: Column) -> None:
        models = [_models(" ".join(cell)) for cell in label.cells]
        names = dict(zip(table.names.tolist(), models, strict=True))
        holders = Counter(model for found in names.values() for model in found)
        self._worth = {
            model: 1 / (1 + log(max(holders[model] - 1, 1))) * min(len(model) / 6, 1)
            for found in models
            for model in found
        }
        self._models = [sorted(f, key=lambda m: -self._worth[m])[:_MAX_MODELS] for f in models]
        self._has = np.array([bool(found) for found in models], bool)
        self._names, self._texts = [], []
        if self._has.any():
            others = [c for c in table.columns if c.kind in ("text", "long_text", "code")]
            self._names = [_squeezed(cell) for cell in label.cells]
            self._texts = [
                " ".join(_squeezed(column.cells[row])[:300] for column in others)
                for row in range(table.size)
            ]

    def terms(self) -> list[list[str]]:
        return self._models

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        grades = np.zeros((len(a), 5), np.float32)
        some = np.flatnonzero(self._has[a] | self._has[b])
        if len(some):
            grades[some] = list(map(self._graded, a[some].tolist(), b[some].tolist()))
        same, within, near, variant, different = grades.T
        return [
            Signal("model agrees", same, 6.0, "same model number"),
            Signal("model within", within, 4.0, "same model number"),
            Signal("model is near", near, 2.0, "similar model number"),
            Signal("model variant", variant, -2.0, "different model number"),
            Signal("model differs", different, -2.0, "different model number"),
        ]

    def _graded(self, a: int, b: int) -> tuple[float, float, float, float, float]:
        same = within = 0.0
        lacking: list[list[str]] = []
        for own, other in ((a, b), (b, a)):
            lacking.append([])
            for model in self._models[own]:
                if model in self._models[other]:
                    same = max(same, self._worth[model])
                elif model in self._names[other] or model in self._texts[other]:
                    within = max(within, self._worth[model])
                else:
                    lacking[-1].append(model)
        near = variant = 0.0
        for x in lacking[0]:
            for y in lacking[1]:
                likeness = fuzz.ratio(x, y) / 100
                if likeness >= 0.7:
                    if re.sub(r"\D", "", x) == re.sub(r"\D", "", y):
                        near = max(near, likeness)
                    else:
                        variant = 1.0
        found = same or within
        different = bool(lacking[0] and lacking[1] and not found and not near)
        return (
            same,
            max(within - same, 0),
            near * (not found),
            variant or (near * bool(found)),
            different,
        )


def _squeezed(cell: tuple[str, ...]) -> str:
    return _PUNCTUATION.sub("", plain(" ".join(cell)))
