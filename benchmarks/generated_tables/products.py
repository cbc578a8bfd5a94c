"""Catalogues and offers. A variant in size, colour, tier or model number is another product."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product as combine
from random import Random

from .noise import Noise, draw_digits, slugify
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import LANGUAGES, Vocabulary, draw_rank


@dataclass(frozen=True)
class Product:
    brand: str
    line: str
    kinds: list[str]
    size: str
    colour: str
    model: str
    # The model number is all that tells this product from its neighbours.
    known_by_model: bool
    features: list[str]
    price: float
    barcode: str
    accessory: str = ""


def generate_catalogue(rng: Random, size: int) -> LabelledTable:
    words = Vocabulary(rng, rng.choices(LANGUAGES, [12, 1, 1, 1])[0])
    # Options are in the title, in columns of their own, or in both.
    options = rng.choice(["title", "title", "title", "columns", "both"])
    keys = [] if options == "title" else ["size", "colour"]
    others = choose_columns(rng, brand=0.6, price=0.85, category=0.4, model=0.35, barcode=0.2)
    others += choose_columns(rng, description=0.3, sku=0.25, stock=0.15, url=0.15)
    titles_have_models, wordy = rng.random() < 0.35, rng.choice([0, 0, 1, 3])
    comma, shop = rng.choice([" ", " ", ", ", " - "]), slugify(words.invent_word())

    def write(item: Product, noise: Noise) -> Row:
        model = item.model.replace("-", rng.choice(["", " "])) if noise.happens(0.4) else item.model
        measure = item.size
        if measure[:1].isdigit() and noise.happens(0.6):
            measure = measure.replace(" inch", rng.choice(['"', "in", "-Inch"])).replace(" ", "")
        kind = item.kinds[noise.happens(0.35)]
        brand = "" if item.line and noise.happens(0.1) else item.brand
        shows_model = item.known_by_model or titles_have_models != noise.happens(0.25)
        head = [brand, item.line, model * shows_model]
        features = item.features[:wordy]
        if noise.happens(0.5):
            features = rng.sample(item.features, rng.randint(0, 3))
        parts = [" ".join([*features, kind]), *([measure, item.colour] * (options != "columns"))]
        if noise.happens(0.5):
            rng.shuffle(parts)
        title = " ".join(filter(None, [*head, comma.join(filter(None, parts))]))
        if item.accessory:
            title = f"{item.accessory} for {title}"
        if noise.happens(0.25):
            title += rng.choice([" - {}", " ({})", " | {}"]).format(words.pick("pitch"))
        price = item.price * (rng.uniform(0.82, 1.2) if noise.happens(0.9) else 1)
        claims = rng.sample(item.features, 3) if noise.happens(0.7) else item.features
        sku = draw_digits(rng, 6)
        return {
            "product": noise.mistype(title, 0.06),
            "brand": item.accessory.split()[0] if item.accessory else item.brand,
            "size": measure,
            "colour": item.colour,
            "model": "" if item.accessory else model,
            "barcode": item.barcode,
            "category": "Accessories" if item.accessory else kind,
            "price": f"{int(price)}.99",
            "description": f"{', '.join(claims).capitalize()}. From the {item.brand} "
            f"{item.line or kind} range.",
            "sku": f"{item.brand[:3].upper()}-{sku}",
            "stock": str(draw_rank(rng, 300)),
            "url": f"https://{shop}.com/p/{sku}",
        }

    return build_table(
        words,
        size,
        _invent_products(words, size),
        write,
        Layout(["product"], keys, others),
        shares=(0, 0, 0, 0.02, 0.05, 0.15, 0.4, 0.7, 0.9),
        several_sources=0.55,
    )


def _invent_products(words: Vocabulary, size: int) -> Iterator[Product]:
    rng = words.rng
    aisles = rng.sample(
        ["device", rng.choice(["device", "clothing"]), "grocery"], rng.randint(1, 2)
    )
    brands = [words.invent_word() for _ in range(rng.choice([2, 10, 30]) + size // 100)]
    varied, accessories = rng.choice([0.2, 0.5, 0.9]), rng.choice([0, 0.1, 0.3])
    while True:
        aisle, brand = rng.choice(aisles), brands[draw_rank(rng, len(brands))]
        kind, synonym, *sizes = words.pick(aisle).split("/")
        name = rng.choice([words.invent_word(), words.pick("noun"), words.pick("brand_word")])
        known_by_model = aisle == "device" and rng.random() < 0.4
        lines = _invent_lines(words, name, aisle, known_by_model)
        shades = [words.pick("flavour" if aisle == "grocery" else "colour") for _ in range(4)]
        colours = [""] if aisle == "device" and rng.random() < 0.4 else list(dict.fromkeys(shades))
        lines, sizes, colours = (
            rng.sample(axis, min(len(axis), rng.randint(2, 3) if rng.random() < varied else 1))
            for axis in (lines, sizes, colours)
        )
        features = rng.sample(words.lists["feature"], 4)
        base = rng.lognormvariate({"device": 5, "clothing": 3.7, "grocery": 1.5}[aisle], 0.6)
        prices = {key: base * rng.uniform(1, 1.6) for key in combine(lines, sizes)}
        prefix, maker = "".join(rng.choices("ABCDEFGHKMNPRSTVWX", k=2)), draw_digits(rng, 9)
        series, step = rng.randrange(100, 5000, 10), rng.choice([1, 5, 10, 100])
        variants = list(combine(lines, sizes, colours))
        for number, (line, measure, colour) in enumerate(variants[: max(3, size // 3)]):
            model = f"{prefix}-{series + step * lines.index(line)}"
            model += f"{'ACEG'[sizes.index(measure)]}{colour[:2].upper()}" * (len(variants) > 3)
            yield Product(
                brand,
                name * (len(name) % 2) if known_by_model else line,
                [kind, synonym],
                measure,
                colour,
                model,
                known_by_model,
                features,
                prices[line, measure],
                f"{maker}{number:03}{rng.randrange(10)}",
            )
        if aisle == "device" and not known_by_model and rng.random() < accessories:
            for line in lines:
                accessory = f"{brands[-1]} {words.pick('accessory')}"
                kinds, barcode = [kind, synonym], draw_digits(rng, 13)
                yield Product(
                    brand, line, kinds, "", "", "", False, features, base / 9, barcode, accessory
                )


def _invent_lines(words: Vocabulary, name: str, aisle: str, known_by_model: bool) -> list[str]:
    """The names of a range's members: generations and tiers."""
    if aisle != "device" and words.rng.random() < 0.7:
        return [name]
    number = words.rng.randint(2, 12)
    if known_by_model or words.rng.random() < 0.4:
        return [f"{name} {number + step}" for step in range(3)]
    stem = words.rng.choice([name, f"{name} {number}"])
    if words.rng.random() < 0.4:  # a maker's own marks, which no word list holds
        marks = ("".join(words.rng.choices("ACDEGHNRSVX", k=length)) for length in (1, 3))
        return [stem, *(f"{stem} {mark}" for mark in marks)]
    return [stem, *(f"{stem} {tier}" for tier in words.rng.sample(words.lists["tier"], 2))]
