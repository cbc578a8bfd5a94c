"""Drop-down lists of page numbers."""

from selectolax.lexbor import LexborNode

from gleanery.extract.pagination.pager_words import PAGE
from gleanery.html.document import Document
from gleanery.html.regions import PAGER_NAME, words_of

_NAMES = ("name", "id", "class", "aria-label", "title", "onchange")


def next_option(document: Document) -> LexborNode | None:
    """The option after the chosen one, in a menu that is called a page's and counts from 1."""
    for menu in document.select("select:not([disabled])") if document.mentions(b"<select") else ():
        options = menu.css("option")
        numbers = [PAGE.sub("", option.text()).split()[:1] for option in options]
        if len(options) < 2 or numbers != [[str(n + 1)] for n in range(len(options))]:
            continue
        holder = menu.parent or menu
        names = [node.attributes.get(name) for node in (menu, holder) for name in _NAMES]
        nearby = holder.text(deep=False) + options[0].text()
        said = " ".join((*words_of(" ".join(filter(None, names))), nearby))
        if PAGE.search(said) or PAGER_NAME.search(said):
            at = next((n for n, one in enumerate(options) if "selected" in one.attributes), 0)
            return options[at + 1] if at + 1 < len(options) else None
    return None
