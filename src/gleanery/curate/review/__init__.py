"""What curators decide, each decision logged and reversible."""
