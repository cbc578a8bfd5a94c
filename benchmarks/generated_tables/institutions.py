"""Bare names of institutions, where one word more or one other word makes another thing."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from .noise import Noise
from .places import Country, Town
from .table import LabelledTable, Layout, Row, build_table, choose_columns

NUMERALS = (["I", "II", "III", "IV", "V", "VI"], ["1", "2", "3", "4"], ["2016", "2018", "2021"])


@dataclass(frozen=True)
class Institution:
    name: str
    legal_forms: str
    town: Town


def generate_institutions(rng: Random, size: int) -> LabelledTable:
    country = Country(rng, rng.choice([20, 100, 600]))
    others = choose_columns(rng, town=0.5, region=0.4) if rng.random() < 0.55 else []

    def write(body: Institution, noise: Noise) -> Row:
        name = body.name
        kind, of, place = name.partition(" of ")
        if of and " " not in kind and kind != "Friends" and noise.happens(0.15):
            name = rng.choice([f"{place} {kind}", f"{place}, {kind} of"])
        elif country.language == "en" and noise.happens(0.15):
            name = f"The {name}" if body.legal_forms or rng.random() < 0.7 else f"{name}, The"
        name = noise.add_legal_form(noise.respell(name), body.legal_forms)
        if noise.happens(0.15):
            place = body.town.region if body.town.name in body.name else body.town.name
            name += rng.choice([", {}", " ({})", " - {}"]).format(place)
        elif body.name.count(" ") > 1 and noise.happens(0.06):
            name += f" ({''.join(word[0] for word in body.name.split() if word[0].isupper())})"
        return {"name": name, "town": body.town.name, "region": body.town.region}

    bodies = _invent_institutions(country)
    layout = Layout(["name"], others=others)
    return build_table(country.words, size, bodies, write, layout, several_sources=0.25)


def _invent_institutions(country: Country) -> Iterator[Institution]:
    rng, words = country.rng, country.words
    companies, related = rng.choice([0, 0, 0.4, 1]), rng.choice([0.1, 0.3, 0.6])
    sectors = rng.sample(words.lists["institution"], rng.choice([1, 2, 5]))
    seen: set[str] = set()
    while True:
        town, legal_forms = country.pick_town(), ""
        if rng.random() < companies:
            names, legal_forms = _invent_company_group(country), words.pick("legal", flatness=1)
        else:
            patterns = rng.choice(sectors).split("/")
            stems = [town.name, words.pick_surname(), words.pick_person(), words.pick("saint")]
            stem = rng.choices([*stems, words.invent_word()], [4, 3, 2, 1, 3])[0]
            names = [pattern.format(stem) for pattern in patterns]
            if rng.random() < 0.2:
                order = "{0} {1}" if country.language == "en" else "{1} {0}"
                sides = [order.format(side, stem) for side in words.lists["direction"][:4]]
                names = [patterns[0].format(part) for part in [stem, *sides]]
        for name in rng.sample(names, rng.randint(2, 3) if rng.random() < related else 1):
            if name not in seen:
                seen.add(name)
                yield Institution(name, legal_forms, town)


def _invent_company_group(country: Country) -> list[str]:
    rng, words = country.rng, country.words
    brand = words.pick_brand()
    if rng.random() < 0.25:
        fund = words.pick("fund").format(brand)
        return [f"{fund} {numeral}" for numeral in rng.choice(NUMERALS)]
    return [f"{brand} {trade}" for trade in rng.sample(words.lists["trade"], 3)]
