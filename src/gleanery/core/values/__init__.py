"""Field types: displayed text in, typed values out."""
