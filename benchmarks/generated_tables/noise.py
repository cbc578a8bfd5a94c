"""The ways in which two people write one value differently."""

import re
import unicodedata
from random import Random

from .vocabulary import Vocabulary

KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"


def strip_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def slugify(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", strip_accents(text.casefold()))


def draw_digits(rng: Random, count: int) -> str:
    return str(rng.randrange(10 ** (count - 1), 10**count))


class Noise:
    """Changes to the values of one row. At `level` 0 there are none; 1 is a messy export."""

    def __init__(self, words: Vocabulary, level: float) -> None:
        self.words = words
        self.rng = words.rng
        self.level = level

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance * self.level

    def mistype(self, text: str, chance: float = 0.15) -> str:
        """One slip inside a longer word. Numbers and short words tell things apart, so stay."""
        spots = [
            at
            for word in re.finditer(r"\b[^\W\d]{5,}\b", text)
            for at in range(word.start() + 1, word.end() - 1)
        ]
        if not spots or not self.happens(chance):
            return text
        at = self.rng.choice(spots)
        letter, following = text[at], text[at + 1]
        neighbour = KEYBOARD[KEYBOARD.find(letter) - 1].strip() or "e"
        slips = [following, following + letter, letter * 2 + following, neighbour + following]
        return text[:at] + self.rng.choice(slips) + text[at + 2 :]

    def mistype_digits(self, text: str, chance: float = 0.04) -> str:
        spots = [found.start() for found in re.finditer(r"\d(?=\d)", text)]
        if not spots or not self.happens(chance):
            return text
        at = self.rng.choice(spots)
        return text[:at] + text[at + 1] + text[at] + text[at + 2 :]

    def abbreviate(self, text: str, chance: float = 0.5) -> str:
        if not self.happens(chance):
            return text
        for entry in self.words.lists["short"]:
            full, *short = entry.split("/")
            if full in text and self.rng.random() < 0.8:
                # A German street's kind is the end of a longer word.
                start = "" if self.words.language == "de" and len(full) > 4 else r"\b"
                text = re.sub(rf"{start}{full}\b", self.rng.choice(short), text)
        return text

    def respell(self, text: str) -> str:
        """The text with any of: abbreviations, a slip, lost accents, lost punctuation."""
        text = self.mistype(self.abbreviate(text))
        if self.happens(0.2):
            text = strip_accents(text)
        if self.happens(0.15):
            text = re.sub(r"[',]|\.(?!\d)", "", text).replace("-", " ")
        return text

    def drop_word(self, text: str, chance: float = 0.15) -> str:
        """A long text without one of its middle words. Its ending may be what marks a sequel."""
        words = text.split()
        if len(words) > 4 and self.happens(chance):
            del words[self.rng.randrange(2, len(words) - 2)]
        return " ".join(words)

    def add_legal_form(self, name: str, forms: str) -> str:
        """The name with its legal form, which may be spelt another way or left off."""
        if not forms or self.happens(0.3):
            return name
        spellings = forms.split("/")
        if self.happens(0.5):
            return name + self.rng.choice([" ", " ", ", "]) + self.rng.choice(spellings)
        return f"{name} {spellings[0]}"

    def move_article(self, title: str, chance: float = 0.35) -> str:
        article, _, rest = title.partition(" ")
        if article in ("The", "A") and self.happens(chance):
            return self.rng.choice([rest, f"{rest}, {article}"])
        return title

    def vary_url(self, url: str) -> str:
        if not url or not self.happens(0.5):
            return url
        bare = url.removeprefix("https://").removeprefix("www.")
        return self.rng.choice([bare, f"www.{bare}", f"http://{bare}/", f"http://www.{bare}"])
