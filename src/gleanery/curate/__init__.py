"""From pages and tables to one trusted record for each real thing."""
