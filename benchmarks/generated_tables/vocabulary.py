"""Word lists, drawn from with the skew that real names have."""

import re
from functools import cache
from pathlib import Path
from random import Random

LANGUAGES = ("en", "de", "fr", "es")


@cache
def read_lists(name: str) -> dict[str, list[str]]:
    """The lists of one file in words/, where each line is `[list] entry, entry, ...`."""
    text = (Path(__file__).parent / "words" / f"{name}.txt").read_text(encoding="utf-8")
    return {key: line.split(", ") for key, line in re.findall(r"^\[(\w+)\] (.+)$", text, re.M)}


def draw_rank(rng: Random, count: int, flatness: float = 3) -> int:
    """A rank below `count` by Zipf's law. The first `flatness` ranks are about equally likely."""
    return min(count - 1, int(flatness * (1 + count / flatness) ** rng.random() - flatness))


class Vocabulary:
    """The words of one table. English fills in the lists that its language lacks."""

    def __init__(self, rng: Random, language: str) -> None:
        self.rng = rng
        self.language = language
        self.lists = read_lists("en") | read_lists(language)
        self._rare: dict[tuple[str, int], str] = {}

    def pick(self, key: str, tail: int = 0, flatness: float = 4) -> str:
        """An entry of a list, or one of `tail` rarer made-up words."""
        entries = self.lists[key]
        rank = draw_rank(self.rng, len(entries) + tail, flatness)
        if rank < len(entries):
            return entries[rank]
        if (key, rank) not in self._rare:
            self._rare[key, rank] = self.invent_word()
        return self._rare[key, rank]

    def invent_word(self) -> str:
        parts = ["onset", *["middle"] * self.rng.choice([0, 0, 1, 1, 1, 2]), "ending"]
        return "".join(self.rng.choice(self.lists[part]) for part in parts)

    def pick_surname(self) -> str:
        return self.pick("family", tail=20_000, flatness=6)

    def pick_given_names(self, sex: str) -> list[str]:
        """A given name, followed by its nicknames."""
        return self.pick("male" if sex == "M" else "female", tail=40, flatness=8).split("/")

    def pick_person(self) -> str:
        return f"{self.pick_given_names(self.rng.choice('MF'))[0]} {self.pick_surname()}"

    def pick_brand(self) -> str:
        """The part of an organisation's name that is its own."""
        kind = self.rng.random()
        if kind < 0.25:
            return self.pick("brand_word", tail=0 if self.language == "en" else 500)
        if kind < 0.35:
            return f"{self.pick_surname()} {self.rng.choice(['& ', ''])}{self.pick_surname()}"
        if kind < 0.42:
            return "".join(self.rng.choices("ABCDEGHJKLMNPRSTW", k=3))
        return self.pick_surname() if kind < 0.75 else self.invent_word()

    def pick_company(self) -> str:
        return f"{self.pick_brand()} {self.pick('trade')}"
