"""How long to wait after a failure, for sites and models alike."""

_MAX_BACKOFF_SECONDS = 60


def backoff_seconds(base: float, failures: int) -> float:
    return min(base * 2.0 ** min(failures - 1, 20), max(base, _MAX_BACKOFF_SECONDS))
