"""Shows what a long-running command does, on standard error."""

import logging

from gleanery.core.text import storable
from gleanery.core.urls.secrets import without_secrets


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(storable(super().format(record)))


def show_log() -> None:
    handler, log = logging.StreamHandler(), logging.getLogger("gleanery")
    handler.setFormatter(_Lines("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
