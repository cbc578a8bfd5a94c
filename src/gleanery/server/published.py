"""Serves secret links. The secret is the request's only authority, and is never logged."""

import hashlib
import logging
from functools import partial

from fastapi import APIRouter, Request, Response

from gleanery.core.errors import GleaneryError
from gleanery.files.exporters.formats import FORMATS
from gleanery.publishing.links import PATH, PublicationInfo
from gleanery.server.errors import error_response
from gleanery.server.guard import Caller
from gleanery.server.temporary_files import (
    TemporaryFileResponse,
    discard,
    file_name_for,
    write_temporary,
)

_RETRY_SECONDS = "60"

router = APIRouter(include_in_schema=False)
_log = logging.getLogger("gleanery")


@router.api_route(PATH + "{file_name:path}", methods=["GET", "HEAD"])
def serve_publication(request: Request, workspace: Caller, file_name: str) -> Response:
    """The query is ignored: apps add one to get past caches, and it must not change the rows."""
    publication = None
    try:
        if publication := workspace.find_publication(file_name):
            return _send(workspace, publication, request.headers.get("if-none-match", ""))
    except GleaneryError as error:
        # Subscribers keep what they have. The cause names fields and databases, so it is not sent.
        _log.warning("Cannot serve %s: %s", publication["id"] if publication else "a link", error)
        detail = "This cannot be served at present. The server's log says why."
        return error_response(503, detail, {"Retry-After": _RETRY_SECONDS})
    return error_response(404, "There is no such link.")


def _send(workspace: Caller, publication: PublicationInfo, known_tags: str) -> Response:
    """The tag is a hash of the content, so a change to rows that are filtered out does not show."""
    format = publication["format"]
    path, _ = write_temporary(format, partial(workspace.write_publication, publication))
    with path.open("rb") as file:
        tag = f'"{hashlib.file_digest(file, "sha256").hexdigest()[:32]}"'
    if {tag, "*"} & {one.strip().removeprefix("W/") for one in known_tags.split(",")}:
        discard(path)
        return Response(status_code=304, headers={"ETag": tag})
    return TemporaryFileResponse(
        path,
        headers={"ETag": tag},
        media_type=FORMATS[format].media_type,
        filename=file_name_for(publication["name"] or "", format),  # not the secret, if it is saved
        content_disposition_type="inline",
    )
