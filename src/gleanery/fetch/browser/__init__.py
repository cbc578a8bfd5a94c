"""The browser engine: Chromium, driven by Playwright, under the Fetcher's policy."""

from gleanery.fetch.browser.tab import THOROUGH_WAIT as THOROUGH  # noqa: F401 moved
from gleanery.fetch.browser.tab import (
    Browser,  # noqa: F401 moved
    Target,  # noqa: F401 moved
)
# mypy: implicit-reexport
