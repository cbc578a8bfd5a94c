"""Tells which lines have the same role in similar records, by their markup."""

import re
from collections import Counter, defaultdict
from statistics import median_low

from gleanery.extract.entities.page import TextPage
from gleanery.html.text import is_inline
from gleanery.html.tree import Element

Style = tuple[object, ...]
_NUMBER = re.compile(r"\d.*")


class BlockStyles:
    """A block's style is the tags above it and its first class, less what varies by chance."""

    def __init__(self, page: TextPage) -> None:
        self._paths: dict[int, int] = {}
        self._numbers: dict[tuple[int, str], int] = {}
        blocks = {line.block for line in page.lines.all}
        self._stems = _serial_classes(Counter(block.marks[0] for block in blocks if block.marks))

    def of(self, block: Element) -> Style:
        mark = block.marks[0] if block.marks else ""
        return self._path(block), self._stems.get(mark, mark)

    def _path(self, block: Element) -> int:
        """Inline wrappers do not count, since only some of a list's titles may be links."""
        unknown, element = [], block
        while element.parent and element.path not in self._paths:
            unknown.append(element)
            element = element.parent
        path = self._paths.get(element.path, 0)
        for inner in reversed(unknown):
            if not is_inline(inner.tag):
                path = self._numbers.setdefault((path, inner.tag), len(self._numbers) + 1)
            self._paths[inner.path] = path
        return path


def _serial_classes(counts: Counter[str]) -> dict[str, str]:
    """The classes that a site builder numbers for each element, such as `text-41`, with stems."""
    families = defaultdict(list)
    for mark in counts:
        families[_NUMBER.sub("", mark)].append(mark)
    return {
        mark: stem
        for stem, marks in families.items()
        if len(marks) > 2 and median_low(counts[mark] for mark in marks) == 1
        for mark in marks
        if counts[mark] < 3
    }
