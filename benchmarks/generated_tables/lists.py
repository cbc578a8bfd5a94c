"""Tidy lists of goods, dishes or titles, in which relatives differ by a word and share the rest."""

from collections.abc import Iterator
from random import Random

from .noise import Noise
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import LANGUAGES, Vocabulary

_SHARES = (0, 0, 0, 0.03, 0.1, 0.2, 0.35)


def generate_list(rng: Random, size: int) -> LabelledTable:
    words = Vocabulary(rng, rng.choice(LANGUAGES))
    others = choose_columns(rng, brand=0.5, category=0.5, year=0.3)

    def write(thing: Row, noise: Noise) -> Row:
        return thing | {"name": noise.respell(thing["name"])}

    layout = Layout(["name"], others=others)
    things = _invent_things(words)
    return build_table(words, size, things, write, layout, shares=_SHARES, several_sources=0.1)


def _invent_things(words: Vocabulary) -> Iterator[Row]:
    rng = words.rng
    length, related = rng.choice([1, 2, 2, 3, 6]), rng.choice([0.15, 0.4, 0.7])
    tail = rng.choice([300, 3000])
    categories = [words.invent_word() for _ in range(rng.choice([3, 8, 30]))]

    def draw_word() -> str:
        return words.pick("brand_word", tail=tail, flatness=30)

    while True:
        stem = [draw_word() for _ in range(rng.randint(1, length + 1))]
        shared = {"brand": words.pick_brand(), "category": rng.choice(categories)}
        shared["year"] = str(rng.randint(2005, 2024))
        yield {"name": " ".join(stem)} | shared
        while rng.random() < related:
            name, at = stem.copy(), rng.randrange(len(stem))
            if len(stem) > 1 and rng.random() < 0.5:
                name[at] = draw_word()
            else:
                name.insert(rng.choice([at, len(stem)]), draw_word())
            if sorted(set(name)) != sorted(set(stem)):
                yield {"name": " ".join(name)} | shared
