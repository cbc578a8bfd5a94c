"""Ledgers in which the thing is the payee, and each row is another payment to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random

from .formats import draw_date
from .noise import Noise, draw_digits
from .places import Address, Country
from .table import LabelledTable, Layout, Row, build_table, choose_columns


@dataclass(frozen=True)
class Payee:
    # The usual name, then the others that payments are made out to.
    names: list[str]
    legal_forms: str
    address: Address
    purpose: str
    usual_amount: float
    account: str


def generate_payees(rng: Random, size: int) -> LabelledTable:
    country = Country(rng)
    words = country.words
    address = country.choose_address_columns()
    if rng.random() < 0.3:
        address = choose_columns(rng, town=0.5, postcode=0.3)
    others = choose_columns(rng, purpose=0.7, reference=0.6, department=0.35, account=0.15)
    references, year = count(rng.randrange(1000, 900_000)), rng.randint(2012, 2023)
    skew, width = rng.choice([0.6, 0.8, 1.2]), rng.choice([99, 99, 99, 24])

    def write(payee: Payee, noise: Noise) -> Row:
        name = rng.choice(payee.names) if noise.happens(0.35) else payee.names[0]
        name = noise.add_legal_form(noise.respell(name), payee.legal_forms)
        purpose = payee.purpose if rng.random() < 0.6 else words.pick("purpose")
        paid = draw_date(rng, year, 2)
        return country.write_address(payee.address, noise) | {
            # Some systems cut names to the width of a field.
            "payee": name[:width].strip() if noise.happens(0.7) else name,
            "amount": f"{payee.usual_amount * rng.lognormvariate(0, 0.8):.2f}",
            "date": str(paid),
            "purpose": rng.choice([purpose, purpose, f"{purpose} {paid:%b %Y}"]),
            "reference": f"INV-{next(references) * 7919 % 1_000_003:06}",
            "department": words.pick("department"),
            "account": payee.account,
        }

    return build_table(
        words,
        size,
        _invent_payees(country, has_street=bool({"street", "road", "address"} & set(address))),
        write,
        Layout(["payee"], others=[*address, *others], occasions=["amount", "date"]),
        several_sources=0.15,
        count_rows=lambda: min(int(rng.paretovariate(skew)), max(3, size // 6), 400),
    )


def _invent_payees(country: Country, has_street: bool) -> Iterator[Payee]:
    rng, words = country.rng, country.words
    people, seen = rng.choice([0, 0.15, 0.5, 0.9]), set()
    brand, family, address = words.pick_brand(), words.pick_surname(), country.invent_address()
    while True:
        # A relative or a firm with a like name, which may be in the same building.
        related = rng.random() < 0.12
        if not (related and rng.random() < 0.5):
            address = country.invent_address()
        if rng.random() < people:
            family = family if related else words.pick_surname()
            given, *nicknames = words.pick_given_names(rng.choice("MF"))
            names = [f"{given} {family}", f"{family}, {given}"]
            names += [f"{nickname} {family}" for nickname in nicknames if has_street]
            legal_forms = ""
        else:
            brand = brand if related else words.pick_brand()
            names, legal_forms = [f"{brand} {words.pick('trade')}"], words.pick("legal", flatness=1)
        if names[0] not in seen:
            seen.add(names[0])
            amount, account = rng.lognormvariate(6, 1.3), draw_digits(rng, 8)
            yield Payee(names, legal_forms, address, words.pick("purpose"), amount, account)
