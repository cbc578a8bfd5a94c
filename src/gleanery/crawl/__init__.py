"""Crawls a site, breadth first, into stored pages."""
