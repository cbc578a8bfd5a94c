"""Records to clusters. Pure: it takes values and returns values."""
