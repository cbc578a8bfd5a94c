"""Official lists with no duplicates, in which names repeat and resemble each other."""

from collections.abc import Iterator
from itertools import count
from random import Random

from .noise import Noise
from .places import Country
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import draw_rank


def generate_register(rng: Random, size: int) -> LabelledTable:
    country = Country(rng, max(30, size // rng.choice([1, 3])))
    kind = rng.choice(["station", "parish", "school", "village", "species"])
    others = choose_columns(rng, code=0.5, category=0.4, year=0.3)
    if kind == "species":
        entries = _invent_species(country)
        others += choose_columns(rng, genus=0.5, taxon_family=0.7, authority=0.6, common_name=0.5)
        layout = Layout(["name"], others=others)
    else:
        entries = _invent_places(country, kind)
        keys = ["region"] if kind in ("station", "village") else ["town"]
        if rng.random() < 0.5:
            keys += country.choose_coordinate_columns()
        others += choose_columns(rng, region=0.5, town=0.4, postcode=0.3, street=0.2)
        others += choose_columns(rng, **{"elevation" if kind == "station" else "population": 0.4})
        layout = Layout(["name"], keys, [column for column in others if column not in keys])
    return build_table(
        country.words, size, entries, lambda row, _: row, layout, shares=[0], several_sources=0
    )


def _invent_places(country: Country, kind: str) -> Iterator[Row]:
    rng, words = country.rng, country.words
    codes, lettered = count(rng.randrange(1000, 900_000)), rng.random() < 0.4
    order = "{0} {1}" if country.language == "en" else "{1} {0}"
    while True:
        town = country.pick_town() if rng.random() < 0.5 else country.invent_town()
        for _ in range(rng.choice([1, 1, 1, 2, 4])):
            if kind == "station":
                name = words.pick("station", flatness=1).format(town.name)
            elif kind == "parish":
                name = words.pick("saint")
            elif kind == "school":
                patron = rng.choice([town.name, words.pick("saint"), words.pick("family", 200)])
                name = rng.choice(words.lists["institution"][0].split("/")).format(patron)
            else:
                name = rng.choice([town.name, words.pick("town", tail=5000)])
                name = order.format(words.pick("direction") * (rng.random() < 0.3), name).strip()
            number = next(codes)
            yield country.write_address(country.invent_address(town), Noise(words, 0)) | {
                "name": name,
                "code": f"{name[:2].upper()}{number % 10_000}" if lettered else str(number),
                "category": "ABCD"[draw_rank(rng, 4, 1)],
                "year": str(rng.randint(1850, 2010)),
                "elevation": str(int(abs(town.latitude * 997 % 600 + rng.gauss(0, 15)))),
                "population": str(40 + draw_rank(rng, 20_000, 200)),
            }


def _invent_species(country: Country) -> Iterator[Row]:
    rng, words = country.rng, country.words
    codes = count(rng.randrange(1000, 900_000))
    families = [words.invent_word() + "aceae" for _ in range(25)]
    while True:
        genus = words.invent_word() + rng.choice(["ia", "us", "um", "ella"])
        family, author = families[draw_rank(rng, 25)], words.pick("family", tail=50)
        plant = words.pick("noun") + rng.choice(["wort", " Grass", " Fern", "weed", " Lily"])
        for _ in range(1 + draw_rank(rng, 25, 1)):
            name, year = f"{genus} {words.pick('epithet', 400).lower()}", rng.randint(1753, 1990)
            subspecies = [f" subsp. {words.pick('epithet')}" for _ in range(2)]
            for rank in subspecies if rng.random() < 0.1 else [""]:
                yield {
                    "name": name + rank,
                    "genus": genus,
                    "taxon_family": family,
                    "authority": f"{author}, {year}",
                    "common_name": f"{words.pick('adjective')} {plant}",
                    "code": str(next(codes)),
                    "category": ["LC", "NT", "VU", "EN"][draw_rank(rng, 4, 0.3)],
                    "year": str(year),
                }
