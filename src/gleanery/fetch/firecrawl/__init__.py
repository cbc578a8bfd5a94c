"""The Firecrawl engine: an outside service fetches and renders the page."""
