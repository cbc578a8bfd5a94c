"""Joins pairs into groups."""

from collections import defaultdict
from collections.abc import Iterable


class Groups:
    """Each group is named by its least member, which is its oldest."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._parent: dict[str, str] = {}
        for a, b in pairs:
            self.join(a, b)

    def of(self, member: str) -> str:
        root = member
        while root in self._parent:
            root = self._parent[root]
        while member != root:
            self._parent[member], member = root, self._parent[member]
        return root

    def join(self, a: str, b: str) -> bool:
        """Returns whether the two were apart."""
        first, second = sorted((self.of(a), self.of(b)))
        if first != second:
            self._parent[second] = first
        return first != second

    def among(self, members: Iterable[str]) -> list[list[str]]:
        found = defaultdict(list)
        for member in sorted(members):
            found[self.of(member)].append(member)
        return list(found.values())
