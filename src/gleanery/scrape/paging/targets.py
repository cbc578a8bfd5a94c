"""Names a snapshot's elements in the form by which the browser finds them again."""

from collections import Counter
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from gleanery.fetch.browser.tab import Target
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_NUMBER, FRAME_URL


def locate_nodes(document: Document, nodes: Sequence[LexborNode]) -> list[Target]:
    if not nodes:
        return []
    sections = document.select(f"[{FRAME_URL}]") if document.mentions(FRAME_URL.encode()) else []
    frames: dict[int, int | None] = {}
    for section in sections:  # outer ones first, so that each element ends up with its own
        number = int(section.attributes.get(FRAME_NUMBER) or 0)
        frames |= {node.mem_id: number for node in section.css("*")}
        frames[section.mem_id] = None  # which the live page does not have
    places: dict[int, Target] = {}
    wanted = {node.mem_id for node in nodes}
    tags = {node.tag or "" for node in nodes}
    counts: Counter[tuple[str, int]] = Counter()
    for node in document.parser.css("*"):
        if (tag := node.tag or "") in tags and (frame := frames.get(node.mem_id, 0)) is not None:
            if node.mem_id in wanted:
                places[node.mem_id] = Target(tag, counts[tag, frame], frame)
            counts[tag, frame] += 1
    return [places[node.mem_id] for node in nodes if node.mem_id in places]
