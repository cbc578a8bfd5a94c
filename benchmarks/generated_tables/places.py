"""Towns, addresses and telephone numbers that agree with each other."""

from dataclasses import dataclass, replace
from random import Random

from .noise import Noise, draw_digits, slugify
from .vocabulary import LANGUAGES, Vocabulary, draw_rank

CENTRES = {"en": (39.0, -92.0), "de": (51.0, 10.0), "fr": (47.0, 2.5), "es": (40.0, -3.5)}


@dataclass(frozen=True)
class Town:
    name: str
    region: str
    postcode: int
    area_code: str
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Address:
    town: Town
    road: str
    house: int
    unit: str
    postcode: str
    latitude: float
    longitude: float


class Country:
    """Where one table's things are: a single city, a district or a whole country."""

    def __init__(self, rng: Random, town_count: int = 0, language: str = "") -> None:
        self.rng = rng
        self.language = language or rng.choices(LANGUAGES, [7, 1, 1, 1])[0]
        self.words = Vocabulary(rng, self.language)
        self.town_count = town_count or rng.choice([1, 4, 20, 100, 600])
        self._towns: dict[int, Town] = {}
        self._decimals = rng.choice([4, 5, 6])
        self._lettered_postcodes = self.language == "en" and rng.random() < 0.3

    def pick_town(self) -> Town:
        rank = draw_rank(self.rng, self.town_count, 1.5)
        if rank not in self._towns:
            self._towns[rank] = self.invent_town()
        return self._towns[rank]

    def invent_town(self) -> Town:
        rng, wide = self.rng, self.town_count > 20
        latitude, longitude = (x + rng.gauss(0, 2 if wide else 0.3) for x in CENTRES[self.language])
        region = self.words.pick("region") if wide else self.words.lists["region"][0]
        name = self.words.pick("town", tail=50_000, flatness=30)
        postcode = rng.randrange(1000, 98000)
        return Town(name, region, postcode, str(rng.randrange(201, 990)), latitude, longitude)

    def invent_address(self, town: Town | None = None) -> Address:
        rng, town = self.rng, town or self.pick_town()
        road = self.words.pick("street", flatness=1.5).format(self.words.pick("landmark", 600))
        # Seeded by the road, so that its houses share a postcode and lie close together.
        along = Random(town.name + road)
        postcode = f"{town.postcode + along.randrange(30 if self.town_count < 5 else 4):05}"
        if self._lettered_postcodes:
            letters = "".join(along.choices("ABDEFGHJLNPRSTUWXY", k=2))
            postcode = f"{slugify(town.name)[:2].upper()}{postcode[-1]} {rng.randrange(9)}{letters}"
        house = 1 + draw_rank(rng, 9000 if self.language == "en" else 200, 40)
        unit = self.words.pick("unit").format(rng.randint(1, 40)) if rng.random() < 0.15 else ""
        latitude = town.latitude + along.gauss(0, 0.03) + rng.gauss(0, 0.003)
        longitude = town.longitude + along.gauss(0, 0.04) + rng.gauss(0, 0.003)
        return Address(town, road, house, unit, postcode, latitude, longitude)

    def invent_neighbour(self, address: Address) -> Address:
        """Another building, some way along the same road."""
        steps = self.rng.randint(12, 300)
        latitude = address.latitude + 0.002 + steps / 50_000
        return replace(address, house=address.house + steps, unit="", latitude=latitude)

    def invent_unit(self, building: Address) -> Address:
        return replace(building, unit=self.words.pick("unit").format(self.rng.randint(1, 240)))

    def invent_phone(self, town: Town) -> str:
        return town.area_code + draw_digits(self.rng, 7)

    def invent_domain(self, name: str) -> str:
        endings = ["com", "org", "com", "net"] if self.language == "en" else [self.language]
        return f"{slugify(name)[:22]}.{self.rng.choice(endings)}"

    def choose_address_columns(self) -> list[str]:
        """One layout of an address. The first column is the one that holds the street."""
        layouts = [["street"], ["street", "unit"], ["road", "house"], ["address"]]
        columns = self.rng.choices(layouts, [6, 2, 1, 3])[0]
        if columns == ["address"]:
            return columns
        chances = {"town": 0.85, "region": 0.4, "postcode": 0.7}
        return columns + [name for name, chance in chances.items() if self.rng.random() < chance]

    def choose_coordinate_columns(self) -> list[str]:
        return ["latitude", "longitude"] if self.rng.random() < 0.8 else ["coordinates"]

    def write_address(self, address: Address, noise: Noise) -> dict[str, str]:
        """The address in every layout; a table keeps the columns of one."""
        road, house = noise.respell(address.road), str(address.house)
        town = noise.mistype(noise.abbreviate(address.town.name), 0.05)
        postcode, region = noise.mistype_digits(address.postcode), address.town.region
        unit = "" if noise.happens(0.3) else address.unit
        street = f"{house} {road}" if self.language in ("en", "fr") else f"{road} {house}"
        last = f"{town}, {region} {postcode}" if self.language == "en" else f"{postcode} {town}"
        line = [street, unit, town if noise.happens(0.25) else last]
        error = 0.0002 if noise.happens(0.8) else 0
        decimals = self.rng.choice([3, 4, 6]) if noise.happens(0.3) else self._decimals
        latitude, longitude = (
            f"{x + self.rng.gauss(0, error):.{decimals}f}"
            for x in (address.latitude, address.longitude)
        )
        return {
            "street": f"{street} {unit}".strip() if noise.happens(0.2) else street,
            "road": road,
            "house": house,
            "unit": unit,
            "town": town,
            "region": region,
            "postcode": postcode,
            "address": ", ".join(filter(None, line)),
            "latitude": latitude,
            "longitude": longitude,
            "coordinates": f"{latitude}, {longitude}",
        }
