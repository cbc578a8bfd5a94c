"""Turns hub pages into a ranked reading list, in two phases.

`collect` reads each source (a hub page) and scores its links. Links that score enough are promoted
to candidates, which `classify` fetches and describes. Both phases run as the same `job`.
"""
