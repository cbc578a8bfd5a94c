"""What can be said of a source with no model: how good it is, and a few plain facts."""

import math
from collections import Counter
from collections.abc import Sequence

from gleanery.collect.sightings import Scored
from gleanery.core.text import counted
from gleanery.core.urls import origin

_PLENTY = 5.0
_KINDS = {
    "conference": "a conference's page",
    "newsletter": "a newsletter",
    "blog_aggregator": "a blog or a feed",
    "resource_list": "a list of resources",
    "workshop": "a workshop's page",
    "summer_school": "a summer school's page",
    "reading_list": "a reading list",
    "organization_page": "an organisation's page",
}


def quality_of(links: Sequence[Scored]) -> float:
    """High where there are many relevant links, and few others to read past."""
    relevant = sum(score for _, score in links)
    return round(math.sqrt(relevant / max(len(links), 1)) * (1 - math.exp(-relevant / _PLENTY)), 2)


def remarks_on(kind: str, links: Sequence[Scored], threshold: float) -> str:
    if kind == "paper_page":
        return (
            "This is the page of a single paper, so no links were taken. "
            "To have it on the reading list, add it to the classify phase."
        )
    what = f"This is {_KINDS.get(kind, 'a page')} with {counted(len(links), 'link')}."
    if not links:
        return f"{what} Menus, share buttons and subscription links do not count."
    sites = Counter(origin(link.url).host.removeprefix("www.") for link, _ in links)
    commonest = sorted(sites, key=lambda site: (-sites[site], site))[:3]
    relevant = sum(score >= threshold for _, score in links)
    return (
        f"{what} Of those, {relevant:,} scored {threshold:g} or more for the topic. "
        f"Links go most often to {', '.join(f'{site} ({sites[site]:,})' for site in commonest)}."
    )
