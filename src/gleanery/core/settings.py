"""Settings: from arguments, then GLEANERY_* variables, then a TOML file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gleanery.core.errors import UsageError
from gleanery.core.paths import expand_path
from gleanery.core.text import suggest
from gleanery.core.toml_files import read_toml


def _parse_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _parse_prices(value: object) -> object:
    """Parse prices from an environment variable: `name=3/15,other=0/0`."""
    if not isinstance(value, str):
        return value
    pairs = [entry.rpartition("=") for entry in value.replace(",", " ").split()]
    if not all(name and prices.count("/") == 1 for name, _, prices in pairs):
        raise ValueError("write each price as NAME=INPUT/OUTPUT")
    return {name: prices.split("/") for name, _, prices in pairs}


Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_IN_MILLISECONDS = ("delay", "backoff", "timeout", "model_timeout")


class Settings(BaseModel):
    """The reference page on settings describes each."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    db: str = Field(default_factory=lambda: str(_data_folder() / "gleanery.db"))
    delay: int = Field(1000, ge=0, le=86_400_000)
    concurrency: int = Field(1, ge=1, le=256)
    attempts: int = Field(3, ge=1, le=100)
    backoff: int = Field(2000, ge=0, le=86_400_000)
    timeout: int = Field(30_000, ge=1, le=86_400_000)
    proxy: str | None = None
    allow_hosts: Annotated[tuple[str, ...], BeforeValidator(_parse_list)] = ()
    browser: str | None = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, BeforeValidator(_lower)] = None
    merge_votes: int = Field(1, ge=1, le=100)
    topic: str | None = None
    firecrawl_key: str | None = Field(None, repr=False)
    firecrawl_url: str | None = None
    model: str | None = None
    model_url: str | None = Field(None, repr=False)
    model_key: str | None = Field(None, repr=False)
    model_budget: Dollars = 5.0
    model_prices: Annotated[dict[str, tuple[Dollars, Dollars]], BeforeValidator(_parse_prices)] = {}
    model_rate: int = Field(120, ge=0, le=1_000_000)
    model_timeout: int = Field(180_000, ge=1, le=86_400_000)
    model_max_tokens: int | None = Field(None, ge=1, le=1_000_000)
    embedder: str = "local"
    embedder_url: str | None = Field(None, repr=False)
    embedder_key: str | None = Field(None, repr=False)

    def overridden(self, **given: object) -> "Settings":
        """A copy in which each argument that is not None replaces its setting."""
        return _validate(self.model_dump(), {n: (v, n) for n, v in given.items() if v is not None})


def load_settings() -> Settings:
    path = settings_file()
    is_expected = os.environ.get("GLEANERY_CONFIG") or path.exists()
    written = read_toml(path, "settings file") if is_expected else {}
    chosen = {name: (value, f"{name} in {path}") for name, value in written.items()}
    for name in Settings.model_fields:
        variable = f"GLEANERY_{name.upper()}"
        if value := os.environ.get(variable, "").strip():
            chosen[name] = (value, variable)
    return _validate({}, chosen)


def _data_folder() -> Path:
    return platformdirs.user_data_path("gleanery", appauthor=False)


def settings_file() -> Path:
    if named := os.environ.get("GLEANERY_CONFIG"):
        return expand_path(named)
    return platformdirs.user_config_path("gleanery", appauthor=False) / "settings.toml"


def _validate(base: dict[str, Any], chosen: dict[str, tuple[object, str]]) -> Settings:
    """`chosen` holds each value with the place where it was given, for error messages."""
    try:
        return Settings.model_validate(base | {name: value for name, (value, _) in chosen.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        value, place = chosen[name]
        if problem["type"] == "extra_forbidden":
            hint = suggest(name, Settings.model_fields)
            raise UsageError(f"{place} is not a setting. {hint}") from error
        shown = repr(value) if Settings.model_fields[name].repr else "wrong"  # hides secrets
        reason = problem["msg"].removeprefix("Value error, ")
        reason = reason.removesuffix(", unable to parse string as an integer")
        message = f"{place} is {shown}: {reason[0].lower()}{reason[1:]}."
        if name in _IN_MILLISECONDS:
            message += " It is in milliseconds: 500 is half a second."
        raise UsageError(message) from error
