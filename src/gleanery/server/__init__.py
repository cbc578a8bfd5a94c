"""One process that serves the REST API, MCP and the web app, and runs a worker."""
