"""Learns the path that makes each displayed cell from its record, exactly as the page words it.

So a row has the same text, type and key whether it comes from the page or from its data.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError

from gleanery.core.values.context import Context, Culture
from gleanery.core.values.dates.cells import scan_date
from gleanery.extract.data.keys import fold_name, list_leaves, split_key
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.paths import (
    MAX_PATH_LENGTH,
    evaluate,
    parse_moment,
    quote_text,
    read_cells,
    to_text,
)
from gleanery.extract.listing.plan import Cell, Cells, Field

_NUMBER_FORMS = [
    f"1{group}234{mark + decimals if decimals else ''}"
    for decimals in ("00", "", "##", "0", "###", "000")
    for group, mark in (
        (",", "."),
        (".", ","),
        (" ", ","),
        ("", "."),
        ("", ","),
        ("’", "."),
        (" ", "."),
    )
]
_DATE_PATTERNS = (
    *"yyyy-MM-dd dd.MM.yyyy d.M.yyyy dd/MM/yyyy MM/dd/yyyy d/M/yyyy M/d/yyyy dd-MM-yyyy".split(),
    *"yyyy/MM/dd yyyy/MM yyyy HH:mm:ss HH:mm H:mm HH.mm".split(),
    *("d MMM y", "d MMMM y", "dd MMM y", "MMM dd, y", "EEE d MMM y", "EEEE d MMMM y"),
    *("h:mm:ss a", "h:mm a", "hh:mm a", "h:mma", "EEEE", "EEE"),
)
_DATE_SKELETONS = ("yMd", "yMMMd", "yMMMMd", "yMMMEd", "yMMM", "yMMMM", "MMMd", "MMMMd", "MMMEd")
_CASES = ("upper", "lower", "capitalize", "title")
_MAX_PATHS = 300
_MAX_PARTS = 6
_LONGEST_LITERAL = 200
_SHORTEST_CONSTANT = 3
_FEWEST_OF_A_KIND = 2
_SECONDS_OF_ROUNDING = 86_400


class Mapping(NamedTuple):
    fields: list[Field]
    """Each with its `path`."""
    ties: list[list[str]]


class _Wording(NamedTuple):
    """One way to write one of a record's values."""

    source: str
    path: str


def learn_mapping(
    fields: Sequence[Field],
    rows: Sequence[Cells],
    records: Sequence[Any],
    url: str,
    context: Context,
) -> Mapping | None:
    """None unless every cell can be made from its record. `url` is the page's."""
    sample, mapped, ties = _Sample(records, context.culture), [], []
    for field in fields:
        if field.type == "currency":
            mapped.append(field)
            continue
        column = _Column(field, [cells.get(field.name) for cells in rows], sample, url)
        path = column.learn_age(context) if field.relative else column.learn()
        if path is None or len(path) > MAX_PATH_LENGTH:
            return None
        mapped.append(replace(field, path=path))
        ties += column.ties
    return Mapping(mapped, [tie for n, tie in enumerate(ties) if tie not in ties[:n]])


class _Sample:
    """The records of the rows on screen, and the ways in which their values can be written."""

    def __init__(self, records: Sequence[Any], culture: Culture) -> None:
        self.records, self.culture = records, culture
        self._texts: dict[tuple[str, int], str] = {}
        self.leaves = {leaf.path: leaf for record in records for leaf in list_leaves(record)}

    def text(self, path: str, place: int) -> str:
        if (path, place) not in self._texts:
            try:
                self._texts[path, place] = to_text(evaluate(path, self.records[place]))
            except DataError:  # this way of writing does not fit the value
                self._texts[path, place] = ""
        return self._texts[path, place]

    @cached_property
    def wordings(self) -> list[_Wording]:
        found = []
        for path, leaf in list(self.leaves.items())[:_MAX_PATHS]:
            if not leaf.is_listed:
                found += [
                    _Wording(path, one) for one in _list_wordings(path, leaf.value, self.culture)
                ]
            elif isinstance(leaf.value, str):
                joins = (f"join({quote_text(mark)}, {path})" for mark in (", ", " / ", " · ", " "))
                found += [_Wording(path, one) for one in (*joins, path.replace("[]", "[0]"))]
        return found


def _list_wordings(path: str, value: Any, culture: Culture) -> Iterator[str]:
    yield path
    if isinstance(value, str):
        yield f"text({path})"
        yield from (f"{case}({path})" for case in _CASES)
        if len(value) == 3 and "currency" in fold_name(path):
            yield f"symbol({path})"
    if re.fullmatch(r"-?\d+(?:\.\d+)?", to_text(value)):
        amounts = (path, f"cents({path})") if isinstance(value, int) else (path,)
        yield from (f"number({amount}, '{form}')" for amount in amounts for form in _NUMBER_FORMS)
    if parse_moment(value):
        for zone in ("", ", 'utc'", ", 'local'"):
            for pattern, locale in _list_date_patterns(culture):
                yield f"date({path}, {quote_text(pattern)}, '{locale}'{zone})"


@cache
def _list_date_patterns(culture: Culture) -> list[tuple[str, str]]:
    """Scripts write dates in the page's language, or in the browser's."""
    found = []
    local = [f"{culture.language}_{culture.territory}"] if culture.territory else []
    for name in (*local, culture.language, "en", "en_GB"):
        try:
            locale = Locale.parse(name)
        except (ValueError, UnknownLocaleError):  # pages declare languages that do not exist
            continue
        own = [locale.date_formats[length] for length in ("medium", "long", "short", "full")]
        own += [
            locale.datetime_skeletons[s] for s in _DATE_SKELETONS if s in locale.datetime_skeletons
        ]
        found += [(pattern, name) for pattern in (*(one.pattern for one in own), *_DATE_PATTERNS)]
    return list(dict.fromkeys(found))


class _Column:
    def __init__(self, field: Field, cells: list[Cell | None], sample: _Sample, url: str) -> None:
        self._field, self._cells, self._sample, self._url = field, cells, sample, url
        self.ties: list[list[str]] = []

    def learn(self) -> str | None:
        if not any(self._cells):
            return None
        proposals = self._propose_lists() if self._field.multiple else self._propose_texts()
        for path, ties in proposals:
            if self._gives_cells(path):
                self.ties = ties
                return path
        return None

    def learn_age(self, context: Context) -> str | None:
        """For "3 days ago", the one moment of each record that lies about so far back."""
        paths = [path for path, leaf in self._sample.leaves.items() if parse_moment(leaf.value)]
        pairs = list(zip(self._cells, self._sample.records, strict=True))
        fitting = [
            p for p in paths if all(_is_age_of(c, evaluate(p, r), context) for c, r in pairs)
        ]
        return f"timestamp({fitting[0]})" if len(fitting) == 1 else None

    def _gives_cells(self, path: str) -> bool:
        field = replace(self._field, path=path)
        try:
            made = [read_cells(r, [field], self._url).get(field.name) for r in self._sample.records]
        except DataError:
            return False
        return made == self._cells

    def _propose_texts(self) -> Iterator[tuple[str, list[list[str]]]]:
        texts = {place: cell for place, cell in enumerate(self._cells) if isinstance(cell, str)}
        sample, first = self._sample, min(texts, default=0)
        if self._field.type == "url":  # which the data may give relative to the page
            paths = [path for path in sample.leaves if "/" in sample.text(path, first)]
            if whole := [path for path in paths if self._gives_cells(path)]:
                yield whole[0], [whole] if len(whole) > 1 else []
        if found := _Template(self._field, texts, sample).learn():
            yield found
        yield from self._propose_switches()
        # A page writes a dash or "Price on request" where the data has nothing.
        for placeholder, _ in Counter(texts.values()).most_common(3):
            rest = {place: text for place, text in texts.items() if text != placeholder}
            if rest and (found := _Template(self._field, rest, sample).learn()):
                yield f"{found[0]} || {quote_text(placeholder)}", found[1]

    def _propose_switches(self) -> Iterator[tuple[str, list[list[str]]]]:
        """Two labels, such as "In stock" and "Sold", for a value that is true or false."""
        counts = Counter(map(str, self._cells))
        if len(counts) != 2 or min(counts.values()) < _FEWEST_OF_A_KIND:
            return
        sample, fitting = self._sample, {}
        for path in (path for path, leaf in sample.leaves.items() if isinstance(leaf.value, bool)):
            labels = {sample.text(path, n) == "true": cell for n, cell in enumerate(self._cells)}
            yes, no = (labels.get(value) for value in (True, False))
            written = [
                quote_text(label) if isinstance(label, str) else "`null`" for label in (yes, no)
            ]
            fitting[path] = f"{path} && {written[0]} || {written[1]}"
        if paths := [path for path in fitting.values() if self._gives_cells(path)]:
            yield paths[0], [paths] if len(paths) > 1 else []

    def _propose_lists(self) -> Iterator[tuple[str, list[list[str]]]]:
        """Each text of a cell is learned from the element of a list at the same place."""
        lists = (
            path.partition("[]")[0] for path, leaf in self._sample.leaves.items() if leaf.is_listed
        )
        texts = [text for cell in self._cells for text in cell or ()]
        for path in dict.fromkeys(lists):
            held = (evaluate(path, record) for record in self._sample.records)
            elements = [one for some in held if isinstance(some, list) for one in some]
            if len(elements) == len(texts):
                field, sample = (
                    replace(self._field, multiple=False),
                    _Sample(elements, self._sample.culture),
                )
                inner = _Column(field, list(texts), sample, self._url)
                if (found := inner.learn()) and not inner.ties:
                    yield f"map(&{found}, {path} || `[]`)", []


class _Template:
    """Splits all the texts of a column at once into literal parts and written values."""

    def __init__(self, field: Field, texts: dict[int, str], sample: _Sample) -> None:
        self._field, self._texts = field, list(texts.values())
        self._groups: dict[tuple[str, ...], list[_Wording]] = {}
        """The wordings that are part of every text, by what they give."""
        for wording in sample.wordings:
            if all(
                (part := sample.text(wording.path, n)) and part in text for n, text in texts.items()
            ):
                parts = tuple(sample.text(wording.path, place) for place in texts)
                if len(set(parts)) > 1 or self._may_be_constant(parts[0], wording):
                    self._groups.setdefault(parts, []).append(wording)
        self._longest_first = sorted(self._groups, key=lambda parts: -sum(map(len, parts)))
        self._dead_ends: set[tuple[int, ...]] = set()

    def learn(self) -> tuple[str, list[list[str]]] | None:
        """The path, and the ties among the values that could have made a part of it."""
        parts = self._split((0,) * len(self._texts), _MAX_PARTS)
        if not parts or all(isinstance(part, str) for part in parts):
            return None
        # Digits that no value accounts for may be a year, which only seems constant.
        is_typed = self._field.type in ("number", "date")
        if is_typed and any(isinstance(part, str) and re.search(r"\d", part) for part in parts):
            return None
        written, ties = [], []
        for part in parts:
            if isinstance(part, str):
                written.append(quote_text(part))
                continue
            by_source = {wording.source: wording.path for wording in reversed(self._groups[part])}
            paths = [by_source[source] for source in sorted(by_source, key=self._unlikeness)]
            written.append(paths[0])
            ties += [paths] if len(paths) > 1 else []
        return (written[0] if len(written) == 1 else f"concat({', '.join(written)})"), ties

    def _may_be_constant(self, part: str, wording: _Wording) -> bool:
        """A value that never varied on screen matches any fixed text by chance, as 0 does."""
        text = self._texts[0]
        if part == text or wording.path.startswith("symbol("):
            return True
        after_host = text.split("/", 3)[-1] if self._field.type == "url" else text
        is_word = wording.path.startswith("date(") or any(map(str.isalpha, part))
        stands_alone = re.findall(rf"(?<!\w){re.escape(part)}(?!\w)", after_host)
        return is_word and len(part) >= _SHORTEST_CONSTANT and len(stands_alone) == text.count(part)

    def _unlikeness(self, source: str) -> tuple[bool, int]:
        return set(split_key(source)).isdisjoint(split_key(self._field.name)), len(source)

    def _split(self, starts: tuple[int, ...], room: int) -> list[str | tuple[str, ...]] | None:
        """The parts from these places on: literal text, then a value, and so on."""
        if starts in self._dead_ends:
            return None
        for length in range(_LONGEST_LITERAL):
            literal = self._texts[0][starts[0] : starts[0] + length]
            pairs = [
                (text, start + length) for text, start in zip(self._texts, starts, strict=True)
            ]
            if len(literal) < length or not all(
                t.startswith(literal, at - length) for t, at in pairs
            ):
                break
            head: list[str | tuple[str, ...]] = [literal] if literal else []
            if all(at == len(text) for text, at in pairs):
                return head
            for parts in self._longest_first if room else ():
                both = list(zip(pairs, parts, strict=True))
                if all(text.startswith(part, at) for (text, at), part in both):
                    rest = self._split(tuple(at + len(part) for (_, at), part in both), room - 1)
                    if rest is not None:
                        return [*head, parts, *rest]
        self._dead_ends.add(starts)
        return None


def _is_age_of(cell: Cell | None, value: Any, context: Context) -> bool:
    culture, moment = context.culture, parse_moment(value)
    day = scan_date(cell, culture.language, culture.territory) if isinstance(cell, str) else None
    if day is None or moment is None:
        return cell is None and moment is None
    written = day.iso(culture.date_order, context.now) or ""
    shown = parse_moment(written + "-01-01"[max(0, len(written) - len("2000")) :])
    if shown is None:
        return False
    age = abs(context.now.timestamp() - moment.timestamp())
    return abs(shown.timestamp() - moment.timestamp()) <= max(age, _SECONDS_OF_ROUNDING)
