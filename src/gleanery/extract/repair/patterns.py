"""Regular expressions that cut a column's values out of longer texts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

_CONTEXT = 24
_SEPARATORS = (" · ", " • ", " | ", " — ", " – ", " - ", " / ", ", ", "; ")


def by_context(examples: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Patterns from pairs of a text and the value that stands in it."""
    parts = [text.partition(value) for text, value in examples]
    heads, tails = [part[0] for part in parts], [part[2] for part in parts]
    left = _common_start([head[::-1] for head in heads])[:_CONTEXT][::-1]
    right = _common_start(tails)[:_CONTEXT]
    opening = "^" * all(head == left for head in heads) + _escaped(left)
    closing = _escaped(right) + "$" * all(tail == right for tail in tails)
    if opening.strip() and closing.strip():
        yield f"{opening}(.+?){closing}"
    for separator in _SEPARATORS:
        gap = _escaped(separator)
        if any(separator in text for text, _ in examples):
            position = Counter(head.count(separator) for head in heads).most_common(1)[0][0]
            label = _escaped(left.rpartition(separator)[2])
            yield f"^(?:.*?{gap}){{{position}}}{label}(.*?)(?:{gap}|$)"
            if not any(tails):
                yield f"^.*{gap}{label}(.*)$"
            if label.strip():
                yield f"{label}(.*?)(?:{gap}|$)"


def by_form(values: Sequence[str]) -> str | None:
    """A pattern for values that are one number with the same words or sign, as `12 points`."""
    forms = {
        re.sub(r"(?<=[a-z]{3})s\b", "", re.sub(r"\d(?:[\d.,]*\d)?", "\0", value))
        for value in values
    }
    if len(forms) != 1 or (form := forms.pop()).count("\0") != 1 or form == "\0":
        return None
    words = re.sub(r"(?<=[a-z]{3})\b", "s?", _escaped(form))
    return "(" + words.replace("\0", r"\d(?:[\d.,]*\d)?") + ")"


def by_character(values: Sequence[str]) -> Iterator[str]:
    """Patterns that pass any such value whole, and so tell it from its neighbours."""
    if not any(re.search(r"[^\W\d]", value) for value in values):
        yield r"^([\W\d]+)$"
    signs = set.intersection(*(set(re.findall(r"[^\w\s.,'-]", value)) for value in values))
    yield from (f"^(.*{_escaped(sign)}.*)$" for sign in sorted(signs)[:2])
    if all(re.search(r"\d", value) for value in values):
        yield r"^(.*\d.*)$"
    elif not any(re.search(r"[\d@]", value) for value in values):
        yield r"^([^\d@]+)$"


def _common_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)


def _escaped(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")
