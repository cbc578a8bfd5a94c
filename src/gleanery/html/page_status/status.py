"""What a page can be, other than the one that was asked for."""

from dataclasses import dataclass
from typing import Literal

Status = Literal[
    "ok",
    "not_found",
    "redirected",
    "blocked",
    "login",
    "rate_limited",
    "maintenance",
    "error",
    "cut_off",
    "blank",
]


@dataclass(frozen=True, slots=True)
class Judgement:
    status: Status = "ok"
    reason: str = ""
    """For the user. It follows the page's address, as in "URL: it is blank"."""
    look_alikes: tuple[str, ...] = ()
    """The addresses of pages that passed as ok, and that this one shows to be the same notice."""

    @property
    def is_ok(self) -> bool:
        return self.status == "ok"
