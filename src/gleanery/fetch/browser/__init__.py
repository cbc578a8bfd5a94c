"""The browser engine: Chromium, driven by Playwright, under the Fetcher's policy."""
