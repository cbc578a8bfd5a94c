"""Finds the events of a page.

In the text, `dates` and `titles` give candidates, `records` pairs them, and `detection` keeps the
records that `evidence` takes for events. Both judgements weigh named features, by files that
`benchmarks/events.py` fits. `showings` gives a record its days and times. `marked` merges the
result with the events of the structured data. `notices` finds where the page says that something is
cancelled or postponed, and `status` tells which event that is.
"""
