"""The pairs of entities that may be one thing."""
