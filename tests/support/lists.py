"""Made-up people, and two overlapping lists of them in whatever columns a test gives."""

from collections import Counter
from datetime import date, timedelta
from random import Random
from types import SimpleNamespace

GIVEN = """Anna Boris Carla David Elena Farid Greta Hugo Ines James Katya Luis Mary Nils Olga Pablo
Rosa Sven Tara Umar Vera William Yara Zoe Robert Susan Thomas Sarah Henry Lena""".split()
TOWNS = "Ashford Belmont Clifton Dover Easton Fairview Granby Hudson Irving Jasper".split()
SYLLABLES = [
    first + vowel + last for first in "bdfghklmprstv" for vowel in "aeiou" for last in "lnr"
]


def people(count, seed=1):
    chance = Random(seed)

    def word():
        return "".join(chance.choices(SYLLABLES, k=2)).title()

    streets = [f"{word()} {chance.choice(['Street', 'Road'])}" for _ in range(count // 4 + 20)]
    found = []
    for key in range(count):
        given, family, town = chance.choice(GIVEN), word(), chance.randrange(len(TOWNS))
        person = SimpleNamespace(
            key=key,
            given=given,
            middle=chance.choice(GIVEN),
            family=family,
            number=str(chance.randint(1, 300)),
            street=chance.choice(streets),
            zip=str(41000 + 700 * town + chance.randrange(5)),
            town=TOWNS[town],
            born=date(1940, 1, 1) + timedelta(chance.randrange(22000)),
            phone=f"415{chance.randint(2000000, 9999999)}",
            email=f"{given}.{family}@example.org".lower(),
            firm=f"{word()} {word()} Ltd",
            north=chance.uniform(40, 41),
            east=chance.uniform(-75, -74),
        )
        found.append(person)
    return found


def two_lists(first, second, sizes=(120, 120), common=60):
    """The rows that `first` and `second` write of their people, and whom each row stands for."""
    everyone = people(sum(sizes) - common)
    chosen = everyone[: sizes[0]], Random(2).sample(everyone[-sizes[1] :], sizes[1])
    lists = [*map(first, chosen[0])], [*map(second, chosen[1])]
    return lists, [person.key for group in chosen for person in group]


def f1(found, real):
    def pairs(labels):
        return sum(n * (n - 1) // 2 for n in Counter(labels).values())

    return 2 * pairs(zip(found, real, strict=True)) / (pairs(found) + pairs(real))
