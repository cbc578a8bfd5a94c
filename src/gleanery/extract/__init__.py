"""Pages to listings, details, entities, links and works. Nothing here fetches or stores."""
