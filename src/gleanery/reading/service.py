"""The workspace's operation that reads one page. It stores nothing."""

from typing import TYPE_CHECKING

from gleanery.context import WorkspaceContext
from gleanery.reading.options import PageOptions

if TYPE_CHECKING:
    from gleanery.extract.content.reader import Page


def read(context: WorkspaceContext, options: PageOptions) -> "Page":
    """The main content of a page, a PDF or a saved file as Markdown, with title, authors and date.

    A page that is not found, blocked or behind a login raises. Nothing is stored.
    """
    from gleanery.reading.local import find_file, read_file  # the readers are slow to import
    from gleanery.reading.remote import read_url

    path = find_file(options.source) if context.is_local else None
    return read_file(path, options.encoding) if path else read_url(context, options)
