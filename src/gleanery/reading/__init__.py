"""HTML to listings and pagers. Pure: nothing here fetches or stores."""
