"""Dates and times, in the languages that Unicode's CLDR knows.

There are two readers. `cells` is strict: the whole of a short text must be one date. `text` and
`clocks` find the dates and times that running text mentions. Both take their names from `words`,
and build their results from `calendars`.
"""
