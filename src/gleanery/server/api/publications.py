"""Making, listing and revoking secret links. `server/published.py` serves them."""

from fastapi import APIRouter, Request

from gleanery.core.options import with_option_fields
from gleanery.core.verb_options import PublishOptions
from gleanery.publishing.links import NewPublication, PublicationInfo
from gleanery.server.api.dependencies import Body, Window
from gleanery.server.api.responses import Paged
from gleanery.server.guard import Caller

router = APIRouter(prefix="/publications", tags=["Secret links"])


@with_option_fields(PublishOptions)
class PublicationBody(Body):
    """Give `dataset_id` or `golden`. A recipe's name or id stands for its current dataset."""

    dataset_id: str | None = None


@router.post("", status_code=201)
def create_publication(
    request: Request, workspace: Caller, body: PublicationBody
) -> NewPublication:
    """Whoever has the `url` can read those rows. It is not shown again."""
    arguments = body.arguments("dataset_id")
    return workspace.create_publication(body.dataset_id, **arguments, server=str(request.base_url))


@router.get("")
def list_publications(workspace: Caller, window: Window) -> Paged[PublicationInfo]:
    return window.reply(workspace.publications())


@router.delete("/{publication_id}", status_code=204)
def revoke_publication(workspace: Caller, publication_id: str) -> None:
    workspace.revoke_publication(publication_id)
