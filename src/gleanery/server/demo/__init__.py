"""A few made-up sites on loopback, and a workspace that has really scraped them."""
