"""Finds a page's venues: the site's owner if it is one, and the hosts of its events and shows.

`site_name` and `owner` judge whose site it is. `event_places` and `page_places` propose the places
that the text names, `hosts` judges them, and `selection` gives each event its venue. The three
`*_weights.toml` are fitted by `benchmarks/venues.py`.
"""

from gleanery.extract.entities.venues.contacts import find_contacts
from gleanery.extract.entities.venues.event_places import find_event_venue
from gleanery.extract.entities.venues.selection import find_venues

__all__ = ["find_contacts", "find_event_venue", "find_venues"]
