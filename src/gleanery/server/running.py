from gleanery.server.startup import run_server as serving  # noqa: F401 moved
