"""Sources, recipes and the runs that make datasets of them."""
