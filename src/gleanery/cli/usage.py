from gleanery.cli.jobs import print_usage  # noqa: F401 moved
