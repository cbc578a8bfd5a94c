from gleanery.server.demo.workspace import demo_workspace  # noqa: F401 moved
