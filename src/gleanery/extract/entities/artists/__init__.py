"""The artists of a page: those billed at its events, on its roster, or whose page or site it is.

`titles`, `lineups`, `prose` and `profiles` each find candidates, and say how they are presented.
`names` and `setting` add what a name's words and its surroundings say. `selection` weighs all that
by `weights.toml`, which `benchmarks/artists.py` fits.
"""

from gleanery.extract.entities.artists.selection import (
    SURE_VENUE,
    ArtistNames,
    Candidates,
    PageArtists,
)
from gleanery.extract.entities.artists.titles import find_performers

__all__ = ["SURE_VENUE", "ArtistNames", "Candidates", "PageArtists", "find_performers"]
