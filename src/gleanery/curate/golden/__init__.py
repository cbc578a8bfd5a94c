"""Golden records, derived from entities and the decisions on them."""
