"""One page as clean Markdown."""

from fastapi import APIRouter

from gleanery.core.options import with_option_fields
from gleanery.reading.options import PageOptions
from gleanery.reading.schemas import PageInfo, describe_page
from gleanery.server.api.dependencies import Body
from gleanery.server.guard import Caller

router = APIRouter(tags=["Reading"])


@with_option_fields(PageOptions)
class ReadBody(Body):
    """The flags of `gleanery read`."""

    url: str


@router.post("/read")
def read_page(workspace: Caller, body: ReadBody) -> PageInfo:
    """Fetch a page or a PDF, and give its main content as Markdown. Nothing is stored."""
    return describe_page(workspace.read(body.url, **body.arguments("url")))
