"""The page layer: a page's tree, text, structured data and status. Nothing here fetches."""
