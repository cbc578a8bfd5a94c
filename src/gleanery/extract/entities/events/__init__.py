"""Finds the events of a page.

In the text, `dates` and `titles` give candidates, `records` joins them, and `detection` decides
which records are events. `marked` merges those with the events of the structured data, and `status`
tells which are cancelled or postponed.
"""
