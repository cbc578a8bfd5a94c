"""Getting, clicking and scrolling a listing through Firecrawl."""
