"""Finds and reads the feeds in which sites publish their events.

`discovery` finds them on a page. `reader` tells the format, and `calendars`, `rss` or `platforms`
turns it into the `events` that all formats share. `entities` makes those into entities of a type.
"""
