"""The HTTP status that each kind of error is answered with."""

from gleanery.core import errors

_STATUSES: dict[type[errors.GleaneryError], int] = {
    errors.NotFoundError: 404,
    errors.UsageError: 422,
    errors.MissingPartError: 422,
    errors.LimitError: 422,
    errors.WorkspaceError: 503,
}


def status_of(error: errors.GleaneryError) -> int:
    """Any other says that things are not in the state that the request needs."""
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 409)
