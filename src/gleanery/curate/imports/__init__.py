"""Tables sent to review, and the entity types that users add."""
