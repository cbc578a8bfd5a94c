"""Made-up tables with known duplicates, for fitting and testing the matcher.

Each family takes a seeded `Random` and a row count, and draws its own columns, language, noise and
share of duplicates. The labels follow the default reading: a branch, a variant of a product and a
member of a household are each a thing of their own.
"""

from collections.abc import Callable
from random import Random

from .events import generate_events
from .institutions import generate_institutions
from .lists import generate_list
from .payees import generate_payees
from .people import generate_households
from .products import generate_catalogue
from .registers import generate_register
from .sites import generate_branches, generate_chains
from .table import LabelledTable
from .texts import generate_texts
from .works import generate_works

__all__ = ["FAMILIES", "LabelledTable"]

FAMILIES: dict[str, Callable[[Random, int], LabelledTable]] = {
    "households": generate_households,
    "branches": generate_branches,
    "chains": generate_chains,
    "catalogue": generate_catalogue,
    "institutions": generate_institutions,
    "registers": generate_register,
    "works": generate_works,
    "payees": generate_payees,
    "texts": generate_texts,
    "events": generate_events,
    "lists": generate_list,
}
