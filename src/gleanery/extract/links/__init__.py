"""Reads a hub, which is a page, feed or PDF that is collected for its links. Start at `hub`."""
