"""The one Fetcher, its policy and its engines."""
