"""Branches of organisations and shops of chains. Each site is a thing of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from .noise import Noise, draw_digits, slugify
from .places import Address, Country
from .table import DUPLICATE_SHARES, LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import draw_rank


@dataclass(frozen=True)
class Site:
    # The usual name, then the others that the site is listed under.
    names: list[str]
    address: Address
    details: Row


def generate_branches(rng: Random, size: int) -> LabelledTable:
    """A wide raw table of sites, most of whose columns describe the parent organisation."""
    country = Country(rng, rng.choice([1, 1, 4, 20, 100]))
    street, *address = country.choose_address_columns()
    flags = rng.sample(country.words.lists["flag"], rng.choice([2, 4, 8, 14]))
    others = [
        *address,
        *(country.choose_coordinate_columns() if rng.random() < 0.35 else []),
        *choose_columns(rng, phone=0.9, agency=0.85, director=0.6, website=0.7, email=0.5),
        *choose_columns(rng, head_office_phone=0.5, head_office_address=0.4, fax=0.3, hours=0.4),
        *choose_columns(rng, agency_number=0.4, description=0.35, category=0.6, founded=0.2),
        *choose_columns(rng, manager=0.3, capacity=0.4, district=0.4, licence=0.2),
        *flags,
    ]

    def write(site: Site, noise: Noise) -> Row:
        row = _write_site(country, site, noise)
        for column in ("agency", "head_office_address"):
            row[column] = noise.respell(row[column])
        if noise.happens(0.15):
            row["phone"] = row["head_office_phone"]
        if noise.happens(0.15):
            row["manager"] = country.words.pick_person()
        if noise.happens(0.3):
            row["capacity"] = str(int(row["capacity"]) + rng.randint(-9, 9))
        return row | {flag: str(rng.random() < 0.5) for flag in flags if noise.happens(0.08)}

    return build_table(
        country.words,
        size,
        _invent_branches(country, flags, size),
        write,
        Layout(["name"], [street], others),
        shares=(*DUPLICATE_SHARES, 0.5, 0.7),
        several_sources=0.65,
    )


def generate_chains(rng: Random, size: int) -> LabelledTable:
    """Shops and restaurants: one name at many addresses, and many names at one."""
    country = Country(rng)
    key, *where = country.choose_address_columns()
    if rng.random() < 0.2:
        key, *where = country.choose_coordinate_columns() + choose_columns(rng, town=0.5)
    elif rng.random() < 0.4:
        where += country.choose_coordinate_columns()
    others = choose_columns(rng, phone=0.6, category=0.6, website=0.35, hours=0.25, brand=0.15)
    others += choose_columns(rng, rating=0.25, reviews=0.2)

    def write(site: Site, noise: Noise) -> Row:
        row = _write_site(country, site, noise)
        if noise.happens(0.6):
            row["rating"] = f"{min(5, float(row['rating']) + rng.uniform(-0.3, 0.3)):.1f}"
            row["reviews"] = str(int(int(row["reviews"]) * rng.uniform(0.5, 1.5)))
        return row

    layout = Layout(["name"], [key], where + others)
    return build_table(country.words, size, _invent_shops(country, size), write, layout)


def _write_site(country: Country, site: Site, noise: Noise) -> Row:
    row = site.details | country.write_address(site.address, noise)
    name = noise.rng.choice(site.names) if noise.happens(0.5) else site.names[0]
    row["name"] = noise.respell(name)
    row["website"] = noise.vary_url(row["website"])
    if noise.happens(0.08):
        row["phone"] = country.invent_phone(site.address.town)
    if noise.happens(0.2):
        row["hours"] = country.words.pick("hours")
    return row


def _invent_agency(country: Country, name: str, office: Address, flags: list[str]) -> Row:
    rng, words, domain = country.rng, country.words, country.invent_domain(name)
    services = [words.pick("service") for _ in range(3)]
    return {flag: str(rng.random() < 0.4) for flag in flags} | {
        "agency": name,
        "director": words.pick_person(),
        "website": f"https://www.{domain}",
        "email": f"{rng.choice(['info', 'contact', 'office'])}@{domain}",
        "head_office_phone": country.invent_phone(office.town),
        "head_office_address": country.write_address(office, Noise(words, 0))["address"],
        "fax": country.invent_phone(office.town),
        "agency_number": draw_digits(rng, 6),
        "founded": str(rng.randint(1920, 2018)),
        "category": services[0],
        "hours": words.pick("hours"),
        "description": f"{'; '.join(dict.fromkeys(services))}. Run by {name}.",
    }


def _invent_branches(country: Country, flags: list[str], size: int) -> Iterator[Site]:
    rng, words = country.rng, country.words
    largest = min(rng.choice([4, 12, 40, 80]), max(3, size // 3))
    own_phones = rng.choice([0.2, 0.7, 1])
    address = country.invent_address()
    while True:
        # Now and then an organisation has its office in another's building.
        office = address if rng.random() < 0.08 else country.invent_address()
        brand = words.pick_brand()
        agency = words.pick("agency").format(brand)
        shared = _invent_agency(country, agency, office, flags)
        count = 1 + draw_rank(rng, largest, 0.6)
        naming = rng.randrange(5) if count > 1 else 0
        for number in range(count):
            address = country.invent_address(rng.choice([office.town, None])) if number else office
            if number == 1 and rng.random() < 0.15:
                address = country.invent_neighbour(office)
            label = rng.choice([words.pick_surname(), words.pick("town", tail=3000)])
            own = words.pick("site").format(label)
            names = [
                [agency, agency, f"{agency} - {label}"],
                [f"{agency} - {label}", f"{brand} {label}", f"{agency} ({own})", agency],
                [own, f"{agency} {own}", f"{own} ({brand})"],
                [f"{brand} {own}", own, f"{agency}, {label}"],
                [f"{agency} {number + 1}", f"{agency} #{number + 1}", agency],
            ][naming]
            own_phone = number and rng.random() < own_phones
            details = shared | {flag: str(rng.random() < 0.4) for flag in rng.sample(flags, 1)}
            details |= {
                "phone": country.invent_phone(address.town)
                if own_phone
                else shared["head_office_phone"],
                "manager": words.pick_person(),
                "capacity": str(rng.randrange(10, 200, 2)),
                "district": str(1 + sum(address.postcode.encode()) % 25),
                "licence": f"L-{shared['agency_number'][:4]}{number:02}",
            }
            yield Site(names, address, details)


def _invent_shops(country: Country, size: int) -> Iterator[Site]:
    rng, words = country.rng, country.words
    chained, in_malls = rng.choice([0.05, 0.2, 0.5, 1]), rng.choice([0, 0.1, 0.4])
    malls = [
        (words.pick("mall").format(words.invent_word()), country.invent_address())
        for _ in range(1 + size // 60)
    ]
    address = country.invent_address()
    while True:
        brand, kind = words.pick_brand(), words.pick("shop")
        if country.language == "en" and rng.random() < 0.25:
            brand = words.pick_given_names(rng.choice("MF"))[-1] + "'s"
        name = kind.format(brand)
        count = 2 + draw_rank(rng, min(60, size // 3), 2) if rng.random() < chained else 1
        website, hours = f"https://www.{country.invent_domain(name)}", words.pick("hours")
        hotline = f"800{draw_digits(rng, 7)}" if count > 1 and rng.random() < 0.2 else ""
        naming, own_pages = rng.choice([0, 0, 0, 1, 2]) if count > 1 else 0, rng.random() < 0.3
        for _ in range(count):
            nearby = rng.random() < 0.1
            address = country.invent_neighbour(address) if nearby else country.invent_address()
            place = rng.choice([address.town.name, address.road])
            if rng.random() < in_malls:
                place, building = rng.choice(malls)
                address = country.invent_unit(building)
            number = draw_digits(rng, rng.choice([3, 4]))
            usual = [name, f"{name} {place}", f"{name} #{number}"][naming]
            short = brand if len(brand) > 5 else name
            details = {
                "brand": name if count > 1 else "",
                "category": kind.format("").strip(),
                "phone": hotline or country.invent_phone(address.town),
                "website": f"{website}/{slugify(place)}-{number}" if own_pages else website,
                "hours": hours,
                "rating": f"{rng.uniform(3, 5):.1f}",
                "reviews": str(draw_rank(rng, 3000, 20)),
            }
            yield Site([usual, name, name, short, f"{name} - {place}"], address, details)
