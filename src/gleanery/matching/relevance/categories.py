"""The categories of a taxonomy."""

from collections.abc import Sequence
from typing import NamedTuple

PATH_MARK = " > "
MOST_CATEGORIES = 3


class Category(NamedTuple):
    name: str
    description: str

    @property
    def sentence(self) -> str:
        name = self.name.rpartition(PATH_MARK)[2].replace("_", " ")
        return f"{name}: {self.description}" if self.description else name


def narrowest(names: Sequence[str]) -> list[str]:
    """The first few, less any that only hold another of them."""
    outer = {name for name in names if any(n.startswith(name + PATH_MARK) for n in names)}
    return [name for name in dict.fromkeys(names) if name not in outer][:MOST_CATEGORIES]
