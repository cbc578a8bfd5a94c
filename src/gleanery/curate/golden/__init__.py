"""Golden records: one for each cluster of approved entities, with the origin of every value."""
