"""How well links are scored on topics other than the default."""
